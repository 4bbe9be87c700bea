# Fuzzing needs clang and its libFuzzer. The unit tests replay the seeds with any compiler.
#     make -j fuzz READERS="plan cases" FUZZ_SECONDS=600
#     build/fuzz/fuzzer_plan build/fuzz/plan-crash-*      # repeat a finding
# Once a finding is fixed, keep it in seeds/READER; replay.c says how to name it. No harness opens a
# file that its input names.

READERS      ?= $(basename $(notdir $(wildcard tests/fuzz/readers/*.c)))
FUZZ_SECONDS ?= 45

HARNESS = $(BUILD)/obj/tests/fuzz/readers/%.o $(BUILD)/obj/tests/fuzz/harness.o \
          $(BUILD)/libbench.a $(BUILD)/libtilebench.a
LINK_HARNESS = $(CXX) $(LINK_OPTIONS) -Wl,--wrap=tb_target_read -o $@ $^ $(BENCH_LIBS)

.PHONY: fuzz

test-unit: $(READERS:%=replay-%)

replay-%: $(BUILD)/replay_%
	$< tests/fuzz/seeds/$*/* >/dev/null

$(BUILD)/replay_%: $(BUILD)/obj/tests/fuzz/replay.o $(HARNESS)
	$(LINK_HARNESS)

fuzz: ## fuzz each of READERS for FUZZ_SECONDS, under ASan and UBSan
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ CFLAGS='-O1 -g1' \
	    SANITIZE=address,undefined,fuzzer-no-link $(READERS:%=fuzz-%)

# The vector loops take minutes to compile with instrumentation; test-sanitize covers them.
ifneq ($(findstring fuzzer,$(SANITIZE)),)
$(foreach i,$(ISAS),$(BUILD)/obj/$i/%.o): SANITIZERS :=
endif

# New inputs gather in the build folder, and an input that fails is saved there as READER-crash-*.
fuzz-%: $(BUILD)/fuzzer_%
	@mkdir -p $(BUILD)/corpus/$*
	ASAN_OPTIONS=quarantine_size_mb=16:malloc_context_size=2 $< -max_total_time=$(FUZZ_SECONDS) \
	    -timeout=5 -max_len=4096 -close_fd_mask=1 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* tests/fuzz/seeds/$*/

$(BUILD)/fuzzer_%: $(BUILD)/obj/tests/fuzz/libfuzzer.o $(HARNESS)
	$(LINK_HARNESS) -fsanitize=fuzzer
