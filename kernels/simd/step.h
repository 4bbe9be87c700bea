/* One step of steps.h, as data: what the loops carry out and an observer inspects. */
#ifndef KERNELS_SIMD_STEP_H
#define KERNELS_SIMD_STEP_H

#include "kernels/tensor/dtype.h"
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
    tb_value *result; /* of a reduction, which has no `to` */
} tb_step;

typedef struct {
    const char *name; /* of its macro */
    uint32_t dtypes;  /* that a vector step takes; 0 for the other steps */
    int sources;      /* of a and b */
} tb_step_form;

static const tb_step_form tb_step_forms[] = {
    [TB_ALLOC] = {"tb_alloc", 0, 0},
    [TB_ENQUEUE] = {"tb_enqueue", 0, 0},
    [TB_DEQUEUE] = {"tb_dequeue", 0, 0},
    [TB_FREE] = {"tb_free", 0, 0},
    [TB_TEMP] = {"tb_temp", 0, 0},
    [TB_COPY_IN] = {"tb_copy_in", 0, 0},
    [TB_COPY_OUT] = {"tb_copy_out", 0, 0},
    [TB_ADD] = {"tb_add", TB_ALL_DTYPES, 2},
    [TB_MUL] = {"tb_mul", TB_ALL_DTYPES, 2},
    [TB_ADDS] = {"tb_adds", TB_ALL_DTYPES, 1},
    [TB_MULS] = {"tb_muls", TB_ALL_DTYPES, 1},
    [TB_DUPLICATE] = {"tb_duplicate", TB_ALL_DTYPES, 0},
    [TB_CAST] = {"tb_cast", TB_ALL_DTYPES, 1},
    [TB_COMPARE] = {"tb_compare", TB_REALS, 2},
    [TB_SELECT] = {"tb_select", TB_REALS, 2},
    [TB_SELECTS] = {"tb_selects", TB_REALS, 1},
    [TB_MAXIMUM] = {"tb_maximum", TB_REALS, 2},
    [TB_MAXS] = {"tb_maxs", TB_REALS, 1},
    [TB_MINIMUM] = {"tb_minimum", TB_REALS, 2},
    [TB_MINS] = {"tb_mins", TB_REALS, 1},
    [TB_SUB] = {"tb_sub", TB_ALL_DTYPES & ~TB_SET(TB_BOOL), 2},
    [TB_SUBS] = {"tb_subs", TB_ALL_DTYPES & ~TB_SET(TB_BOOL), 1},
    [TB_DIV] = {"tb_div", TB_FLOATS | TB_SET(TB_F64), 2},
    [TB_DIVS] = {"tb_divs", TB_FLOATS | TB_SET(TB_F64), 1},
    [TB_EXP] = {"tb_exp", TB_FLOATS, 1},
    [TB_LOG] = {"tb_log", TB_FLOATS, 1},
    [TB_TANH] = {"tb_tanh", TB_FLOATS, 1},
    [TB_SQRT] = {"tb_sqrt", TB_FLOATS, 1},
    [TB_RECIPROCAL] = {"tb_reciprocal", TB_FLOATS, 1},
    [TB_SUM_OF] = {"tb_sum_of", TB_FLOATS, 1},
    [TB_MAX_OF] = {"tb_max_of", TB_FLOATS, 1},
};

/* The macros pass on whatever kind or relation they are given. */
static inline bool tb_is_known_step(const tb_step *step) {
    return (unsigned)step->kind < sizeof tb_step_forms / sizeof *tb_step_forms &&
           (step->kind == TB_SUM_OF || step->kind == TB_MAX_OF) == !!step->result &&
           (step->kind != TB_COMPARE || (unsigned)step->index <= TB_NE);
}

#endif
