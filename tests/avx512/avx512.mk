# The vector tests with AVX-512 emulated on AVX2, for a machine that lacks it: correctness only.

EMULATED         := $(BUILD)/obj/emulated
EMULATED_OBJECTS := $(patsubst %.c,$(EMULATED)/%.o,$(ISA_SOURCES) kernels/simd/isa.c)

.PHONY: test-avx512

test-avx512: $(VECTOR_TESTS:%=$(BUILD)/emulated/%.run) ## run the vector tests for AVX-512 on a CPU with AVX2

$(EMULATED)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 -g0 -Wno-psabi $(filter-out -mavx512%,$(call isa_flags,avx512)) \
	    -include tests/avx512/intrinsics.h '-D__builtin_cpu_supports(feature)=1' -c -o $@ $<

# These objects come first, so the linker leaves out their twins in the library.
$(BUILD)/emulated/%: $(BUILD)/obj/tests/kernels/%.o $(EMULATED_OBJECTS) $(BUILD)/libsupport.a \
                     $(BUILD)/libtilebench.a
	@mkdir -p $(@D)
	$(CC) $(LINK_OPTIONS) -o $@ $^ -lcmocka $(LIB_LIBS)

lint: $(if $(filter avx512,$(ISAS)),$(BUILD)/tidy/avx512.ok)

$(BUILD)/tidy/avx512.ok: tests/avx512/intrinsics.h .clang-tidy
	$(TIDY) -x c $(C_OPTIONS) $(FLAGS_avx2) -Wno-psabi
	@mkdir -p $(@D) && touch $@
