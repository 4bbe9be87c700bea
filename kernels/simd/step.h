/* One step of steps.h, as data: what the loops carry out and an observer inspects. */
#ifndef KERNELS_SIMD_STEP_H
#define KERNELS_SIMD_STEP_H

#include "tilebench/steps.h"

typedef struct tb_step {
    tb_step_kind kind;
    int index;           /* the buffer; the input of TB_COPY_IN; the relation of TB_COMPARE */
    int64_t number;      /* the count of TB_ALLOC and TB_TEMP; the start of a copy */
    tb_local to;         /* also the one local tensor of a queue step or a copy */
    tb_local a, b, mask; /* without data where the step has no such operand */
    tb_value scalar;
    const char *file; /* NULL for a step of the pipeline's own */
    int line;
} tb_step;

#endif
