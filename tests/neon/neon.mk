# The vector tests, cross-compiled for 64-bit Arm and run under qemu-user: correctness only.

NEON_TESTS   := $(VECTOR_TESTS:%=$(BUILD)/%.qemu)
NEEDS_LIBS   := $(shell grep -lE '<(hwloc|ini)\.h>' $(LIB_SOURCES))
NEON_OBJECTS := $(filter-out $(call objects,$(NEEDS_LIBS) $(filter kernels/acl/% kernels/ascendc/%,$(LIB_SOURCES))),$(LIB_OBJECTS)) \
                $(call objects,kernels/acl/allocations.c kernels/acl/order.c) \
                $(call objects,tests/support/guarded.c tests/support/rows.c tests/neon/machine.c)

.PHONY: test-neon neon-tests

test-neon: ## run the vector tests for NEON under qemu-user
	$(MAKE) BUILD=$(BUILD)/neon CC=aarch64-linux-gnu-gcc CPPFLAGS=-Itests/neon CFLAGS=-O2 neon-tests

neon-tests: $(NEON_TESTS)

$(BUILD)/%.qemu: $(BUILD)/obj/tests/kernels/%.o $(NEON_OBJECTS)
	$(CC) $(LINK_OPTIONS) -o $(basename $@) $^ -lm
	OMP_WAIT_POLICY=passive qemu-aarch64 -L /usr/aarch64-linux-gnu $(basename $@)
