/* What the reductions share. The source that includes this defines fold_group() and combine(), and
 * gets the functions of its tb_row_op. */
#ifndef KERNELS_OPS_ROWS_REDUCE_H
#define KERNELS_OPS_ROWS_REDUCE_H

#include "kernels/ops/rows/fold.h"

enum { REDUCED_DTYPES = TB_FLOATS | TB_SET(TB_F64) | TB_SET(TB_I32) | TB_SET(TB_I64) };

/* Floats are carried from part to part as doubles. */
typedef struct {
    union {
        int64_t i;
        double re;
    };
    bool started;
} state;

/* Sets element r of the result to row r's. `dtype` is a constant, as for fold_rows(). */
INLINE void fold_group(tb_dtype dtype, const row_group *g, f32v *result);
static void combine(bool whole, state *into, const state *from);

INLINE tb_dtype folded_dtype(tb_dtype dtype) {
    return is_half(dtype) ? TB_F32 : dtype;
}

static f32v reduce(const row_group *g) {
    f32v result = {0};
    SPECIALISE_DTYPE(folded_dtype(g->dtype), REDUCED_DTYPES & ~(TB_SET(TB_F16) | TB_SET(TB_BF16)),
                     fold_group, g, &result)
    return result;
}

static void join(const tb_call *call, void *into, const void *from) {
    if (((state *)into)->started)
        combine(tb_dtype_kind(call->dtype) == TB_KIND_INTEGER, into, from);
    else
        *(state *)into = *(const state *)from;
}

static void scan_into(const row_group *g, state *states) {
    for (int64_t first = 0; first < g->columns; first += 4 * GROUP_ELEMENTS) {
        row_group part = part_of(g, first, 4 * GROUP_ELEMENTS);
        f32v v = reduce(&part);
        for (int r = 0; r < g->rows; r++) {
            state own = {.started = true};
            if (tb_dtype_size(g->dtype) == 8)
                own.i = ((i64v)v)[r];
            else if (g->dtype == TB_I32)
                own.i = ((i32v)v)[r];
            else
                own.re = v[r];
            join(g->tile->call, &states[r], &own);
        }
    }
}

static void finish_from(const row_group *g, const state *states) {
    i64v wide = {0};
    i32v narrow = {0};
    f32v singles = {0};
    for (int r = 0; r < g->rows; r++) {
        if (tb_dtype_size(g->dtype) == 8)
            wide[r] = states[r].i;
        else if (g->dtype == TB_I32)
            narrow[r] = (int32_t)states[r].i;
        else
            singles[r] = (float)states[r].re;
    }
    store_values(g, 0, folded_dtype(g->dtype), (f32v)((vec)wide | (vec)narrow | (vec)singles));
}

static void compute_group(row_group *g) {
    if (g->columns <= GROUP_ELEMENTS) {
        store_values(g, 0, folded_dtype(g->dtype), reduce(g));
        return;
    }
    state alone = {0};
    scan_into(g, &alone);
    finish_from(g, &alone);
}

static void scan_group(row_group *g) {
    scan_into(g, STATES(state, g));
}

static void finish_group(row_group *g) {
    finish_from(g, STATES(state, g));
}

BY_GROUPS(compute, compute_group)
BY_GROUPS(scan, scan_group)
BY_GROUPS(finish, finish_group)

#endif
