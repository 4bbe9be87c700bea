# Tests and lint. Each tests/*/test_*.c is a cmocka program; tests/e2e/*.bats drive the command.

UNIT_TESTS   := $(patsubst %.c,$(BUILD)/%,$(call sources,tests,test_*.c))
VECTOR_TESTS := $(basename $(notdir $(wildcard tests/kernels/test_simd_*.c)))
TEST_SUPPORT := $(call objects,$(call sources,tests/support,*.c))
E2E_TESTS    ?= $(wildcard tests/e2e/*.bats)

.PHONY: test test-unit test-e2e test-sanitize lint format

test: test-unit test-e2e ## run the unit and end-to-end tests

test-unit: $(UNIT_TESTS:%=%.run) ## run the unit and property tests

# A finding gets a status that tilebench never uses. Users' programs are built without sanitizers,
# and link the library that has them. Leaks are left to the unit tests, since a command that stops
# at an error frees nothing.
E2E_OPTIONS := $(if $(SANITIZE),SANITIZE=$(SANITIZE) UBSAN_OPTIONS=exitcode=99 \
                   ASAN_OPTIONS=exitcode=99:verify_asan_link_order=0:detect_leaks=0:quarantine_size_mb=32)

test-e2e: $(E2E_TESTS:%=%.run) ## run the command as a user would

%.bats.run: %.bats all
	OMP_WAIT_POLICY=passive $(E2E_OPTIONS) BUILD=$(abspath $(BUILD)) bats --timing $<

# Code that this CPU cannot run gains nothing from sanitizers.
test-sanitize: all ## run all those tests under ASan and UBSan
	$(MAKE) BUILD=$(BUILD)/sanitize SANITIZE=address,undefined CFLAGS='-O1 -g1' \
	    $(shell grep -qw avx512bw /proc/cpuinfo || echo BUILT_avx512=$(BUILD)) test

# Tests run side by side, so their idle threads must sleep and not spin.
%.run: %
	OMP_WAIT_POLICY=passive $<

$(BUILD)/libbench.a: $(filter-out %/main.o,$(BENCH_OBJECTS))
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/libsupport.a: $(TEST_SUPPORT)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/tests/bench/%: $(BUILD)/obj/tests/bench/%.o $(BUILD)/libsupport.a $(BUILD)/libbench.a \
                        $(BUILD)/libtilebench.a
	@mkdir -p $(@D)
	$(CXX) $(LINK_OPTIONS) -o $@ $^ -lcmocka $(BENCH_LIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libsupport.a $(BUILD)/libtilebench.a
	@mkdir -p $(@D)
	$(CC) $(LINK_OPTIONS) -o $@ $^ -lcmocka $(LIB_LIBS)

everywhere = $(sort $(shell find tiling kernels bench tests scripts -name '$1'))
C_FILES     := $(call everywhere,*.c) $(call everywhere,*.cc)
HEADERS     := $(call everywhere,*.h)
TORCH_FILES := $(wildcard bench/python/*/*.cpp)
SHELL_FILES := $(wildcard .ci/run) $(foreach e,sh bash bats,$(call everywhere,*.$e))
PYTHON      := $(call everywhere,*.py)
# The mutation benchmark's specs are written as users write theirs, without types.
TYPED_SCRIPTS := $(filter-out scripts/mutants/%,$(filter scripts/%,$(PYTHON)))

lint: $(C_FILES:%=$(BUILD)/tidy/%.ok) ## check the layers and the formatting, and lint C, shell and Python
	scripts/check-layers.sh
	clang-format --dry-run -Werror $(C_FILES) $(HEADERS) $(TORCH_FILES)
	$(if $(SHELL_FILES),shellcheck -x $(SHELL_FILES))
	$(if $(PYTHON),flake8 --max-line-length 100 $(PYTHON))
	$(if $(TYPED_SCRIPTS),mypy --strict --ignore-missing-imports \
	    --cache-dir $(BUILD)/mypy $(TYPED_SCRIPTS))
	MYPYPATH=bench/python mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy \
	    -p tilebench -p torch_npu
	mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy bench/spec/host.py

# The states that the analyzer explores in a function. Its own 225000 take four times as long.
TIDY_NODES ?= 20000
# These find nothing in C, but would still take time.
ONLY_FOR_CXX := --checks=-misc-unused-using-decls,-bugprone-dangling-handle
TIDY = clang-tidy --quiet $(if $(filter %.c,$<),$(ONLY_FOR_CXX)) $< -- -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

$(BUILD)/tidy/%.c.ok: %.c $(HEADERS) .clang-tidy
	$(TIDY) $(C_OPTIONS) $(call isa_flags,$(lastword $(ISAS)))
	@mkdir -p $(@D) && touch $@

$(BUILD)/tidy/%.cc.ok: %.cc $(HEADERS) .clang-tidy
	$(TIDY) $(CXX_OPTIONS)
	@mkdir -p $(@D) && touch $@

format: ## format all C and C++
	clang-format -i $(C_FILES) $(HEADERS) $(TORCH_FILES)
