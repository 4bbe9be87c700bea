# What scripts/verdict-quality.sh runs: the command, with a known slowdown linked in.

$(BUILD)/verdicts/tilebench: $(BUILD)/obj/scripts/verdicts/handicap.o $(BENCH_OBJECTS) $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(CXX) $(LINK_OPTIONS) -Wl,--wrap=tb_job_create,--wrap=tb_job_run -o $@ $^ $(BENCH_LIBS)
