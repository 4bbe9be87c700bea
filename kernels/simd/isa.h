/* The instruction sets that this build has, and the choice among them at run time. */
#ifndef KERNELS_SIMD_ISA_H
#define KERNELS_SIMD_ISA_H

#include "tilebench/op.h"

typedef struct tb_isa {
    const char *name;
    bool (*supported)(void); /* by this CPU */
    const struct tb_loops *loops;
} tb_isa;

/* In rising order, supported or not; NULL past the last. */
const tb_isa *tb_isa_at(int index);

/* The highest that this CPU supports. */
const tb_isa *tb_isa_best(void);

/* Whether this CPU multiplies pairs of bf16 as fast as it does single f32s. Only on x86. */
bool tb_has_fast_bf16_dot(void);

#endif
