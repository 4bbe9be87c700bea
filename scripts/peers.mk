# What scripts/peers.sh runs. Our side calls the shared library, as a user's program would.

.PHONY: peers
peers: $(BUILD)/tilebench $(BUILD)/peers/ours $(BUILD)/peers/ours-avx2

$(BUILD)/peers/ours: $(BUILD)/obj/scripts/peers/ours.o $(BUILD)/libtilebench.so
	@mkdir -p $(@D)
	$(CC) $(LINK_OPTIONS) -o $@ $< -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -ltilebench -ljansson

$(BUILD)/peers/ours-avx2: $(call objects,scripts/peers/ours.c scripts/peers/held_to_avx2.c) $(BUILD)/libtilebench.a
	@mkdir -p $(@D)
	$(CC) $(LINK_OPTIONS) -Wl,--wrap=tb_isa_best -o $@ $^ -ljansson $(LIB_LIBS)
