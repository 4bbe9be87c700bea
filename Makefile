# `make help` lists the targets. Everything is built under $(BUILD).

VERSION := 2.0.0
SONAME  := libtilebench.so.1
BUILD   := build

CFLAGS   ?= -O2 -g
CXXFLAGS ?= -O2 -g
# gcc 9 and 10 see missing fields where a designated initializer holds a compound literal.
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wformat=2 $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

INCLUDES := -I. -Itiling/include -Ikernels/include -Ikernels/acl/include
DEFINES  := -D_GNU_SOURCE -DTB_VERSION='"$(VERSION)"'
# Results are bit-identical across instruction sets only if the compiler fuses nothing by itself.
C_OPTIONS := -std=gnu11 -fopenmp -ffp-contract=off -fPIC -fvisibility=hidden \
             -fno-semantic-interposition $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes \
             $(INCLUDES) $(DEFINES)
CXX_OPTIONS := -std=c++17 -fPIC -fvisibility=hidden $(WARNINGS) $(INCLUDES)
COMPILE = $(CC) $(C_OPTIONS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK_OPTIONS = -fopenmp $(SANITIZERS) -Wl,--as-needed $(LDFLAGS)

LIB_LIBS   := -lhwloc -linih -lm
BENCH_LIBS := -lbenchmark -ljansson -lcsv -lcminpack -ldl $(LIB_LIBS)

# The operators and the vector loops are compiled once per instruction set.
MACHINE      := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
ISAS_x86_64  := avx2 avx512
ISAS_aarch64 := neon
ISAS         := portable $(ISAS_$(MACHINE))
FLAGS_avx2   := -mavx2 -mf16c -mfma
FLAGS_avx512 := $(FLAGS_avx2) -mbmi2 -mavx512f -mavx512bw -mavx512dq -mavx512vl
# These checks take most of a sanitizer build's time, and the portable build of a source has them.
FEWER_CHECKS := $(if $(SANITIZE),$(addprefix -fno-sanitize=,null alignment object-size pointer-overflow))
isa_flags     = $(FLAGS_$1) $(if $(FLAGS_$1),$(FEWER_CHECKS)) -DTB_ISA=$1 -DTB_ISA_HEADER='"kernels/simd/isa/$1.h"'

sources = $(sort $(shell find $1 -name templates -prune -o -name '$2' -print 2>/dev/null))
ISA_SOURCES   := $(call sources,kernels/ops kernels/simd/loops kernels/matmul/loops,*.c)
LIB_SOURCES   := $(filter-out $(ISA_SOURCES),$(call sources,tiling kernels,*.c))
BENCH_SOURCES := $(call sources,bench,*.c) $(call sources,bench,*.cc)

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $1))
# BUILT_avx512=FOLDER takes that instruction set's objects from another build.
isa_objects = $(ISA_SOURCES:%.c=$(or $(BUILT_$1),$(BUILD))/obj/$1/%.o)
LIB_OBJECTS   := $(call objects,$(LIB_SOURCES)) $(foreach i,$(ISAS),$(call isa_objects,$i))
BENCH_OBJECTS := $(call objects,$(BENCH_SOURCES))

.PHONY: all clean help
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/tilebench $(BUILD)/libtilebench.so $(BUILD)/libtilebench.a ## build the command and the libraries

# The command holds the whole library and exports its public names, which plug-ins call.
$(BUILD)/tilebench: $(BENCH_OBJECTS) $(LIB_OBJECTS)
	$(CXX) $(LINK_OPTIONS) -rdynamic -o $@ $^ $(BENCH_LIBS)

# nodelete: threads keep their UB until they end, and its destructor lives in the library.
$(BUILD)/$(SONAME): $(LIB_OBJECTS)
	$(CC) $(LINK_OPTIONS) -shared -Wl,-soname,$(SONAME) -Wl,-z,nodelete -o $@ $^ $(LIB_LIBS)

$(BUILD)/libtilebench.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/libtilebench.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) $(CXX_OPTIONS) $(SANITIZERS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

# These loops wait for their own results, unless gcc interleaves the work on several vectors.
INTERLEAVING := $(if $(findstring clang,$(shell $(CC) --version)),,-fschedule-insns -fsched-pressure)
$(foreach o,exp gelu swiglu,%/kernels/ops/$o.o): C_OPTIONS += $(INTERLEAVING)

define isa_rule
$(BUILD)/obj/$1/%.o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$(call isa_flags,$1) -c -o $$@ $$<
endef
$(foreach i,$(ISAS),$(eval $(call isa_rule,$i)))

# An object also depends on the files that its source names in EMBED(symbol, "path").
$(foreach s,$(shell grep -l '^EMBED' $(BENCH_SOURCES)),$(eval \
    $(call objects,$s): $(shell sed -n 's/^EMBED.*"\(.*\)".*/\1/p' $s)))

clean: ## remove everything that was built
	$(RM) -r $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
	    awk -F'|' '{ printf "  %-14s %s\n", $$1, $$2 }'

include $(wildcard scripts/*.mk) tests/tests.mk $(wildcard tests/*/*.mk)
-include $(call sources,$(BUILD)/obj,*.d)
