/* What the reductions share. The source that includes this defines folding_for() and combine(), and
 * gets the functions of its tb_row_op. */
#ifndef KERNELS_OPS_ROWS_REDUCE_H
#define KERNELS_OPS_ROWS_REDUCE_H

#include "kernels/ops/rows/crossed.h"

enum { REDUCED_DTYPES = TB_FLOATS | TB_SET(TB_F64) | TB_SET(TB_I32) | TB_SET(TB_I64) };

/* Floats are carried from part to part as doubles. */
typedef struct {
    union {
        int64_t i;
        double re;
    };
    bool started;
} state;

/* `dtype` is a constant, and no 16-bit one. */
INLINE folding folding_for(tb_dtype dtype);
static void combine(bool whole, state *into, const state *from);

INLINE tb_dtype folded_dtype(tb_dtype dtype) {
    return is_half(dtype) ? TB_F32 : dtype;
}

INLINE void fold_group(tb_dtype dtype, const row_group *g, f32v *result) {
    *result = fold_rows(dtype, folding_for(dtype), g, (f32v){0}).a;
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

/* Element r of `v` is what some of a row came to, whose state is states[r * step]. */
static void add_to_states(const row_group *g, f32v v, int64_t step) {
    for (int r = 0; r < g->rows; r++) {
        state own = {.started = true};
        if (tb_dtype_size(g->dtype) == 8)
            own.i = ((i64v)v)[r];
        else if (g->dtype == TB_I32)
            own.i = ((i32v)v)[r];
        else
            own.re = v[r];
        join(g->tile->call, (state *)g->states + r * step, &own);
    }
}

/* The whole parts of a row that is alone in its group stand in for other rows. */
static void scan_group(row_group *g) {
    for (int64_t first = 0, parts; first < g->columns; first += parts * GROUP_ELEMENTS) {
        row_group part = part_of(g, first, GROUP_ELEMENTS);
        parts = g->rows > 1 ? 1 : tb_max((g->columns - first) / GROUP_ELEMENTS, 1);
        if (parts > 1) {
            parts = part.rows = (int)tb_min(parts, most_rows(g->dtype));
            part.x_pitch = GROUP_ELEMENTS * tb_dtype_size(g->dtype);
        }
        add_to_states(&part, reduce(&part), g->rows > 1);
    }
}

static void finish_group(row_group *g) {
    const state *states = g->states;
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
    row_group whole = *g;
    whole.states = (state[F32_LANES]){0};
    scan_group(&whole);
    finish_group(&whole);
}

INLINE void fold_band(tb_dtype dtype, const band *b, f32v *results) {
    fold_crossed(dtype, folding_for(folded_dtype(dtype)), b, results);
}

/* For a tile that is given column by column. */
static void take_crossed(const tb_row_tile *tile) {
    tb_dtype dtype = tile->call->dtype;
    int64_t size = tb_dtype_size(dtype), lanes = per_vec(folded_dtype(dtype));
    bool at_once = !tile->states && tile->columns <= BAND_COLUMNS;
    f32v results[BAND_ROWS * 8 / VEC_BYTES];
    state own[BAND_ROWS];
    for (int64_t row = 0; row < tile->rows; row += BAND_ROWS) {
        band b = {.pitch = tile->in[0].pitch * size, tb_min(BAND_ROWS, tile->rows - row)};
        state *states = tile->states ? (state *)tile->states + row : own;
        if (!tile->states && !at_once)
            memset(own, 0, b.rows * sizeof *own);
        for (int64_t column = 0; column < tile->columns; column += BAND_COLUMNS) {
            b.x = (const char *)tile->in[0].first.data + row * size + column * b.pitch;
            b.columns = tb_min(BAND_COLUMNS, tile->columns - column);
            b.fetches = tile->upcoming;
            SPECIALISE_DTYPE(dtype, REDUCED_DTYPES, fold_band, &b, results)
            for (int64_t r = 0, v = 0; r < b.rows; r += lanes, v++) {
                row_group g = {.tile = tile,
                               row + r,
                               (int)tb_min(lanes, b.rows - r),
                               .dtype = dtype,
                               .states = states + r};
                if (at_once)
                    store_values(&g, 0, folded_dtype(dtype), results[v]);
                else
                    add_to_states(&g, results[v], 1);
                if (!at_once && !tile->states && column + b.columns == tile->columns)
                    finish_group(&g);
            }
        }
    }
}

static void compute(tb_core *core, const tb_row_tile *tile) {
    if (tile->access & TB_CROSSED)
        take_crossed(tile);
    else
        PER_ISA(tb_each_group)(core, tile, compute_group, NULL);
}

static void scan(tb_core *core, const tb_row_tile *tile) {
    if (tile->access & TB_CROSSED)
        take_crossed(tile);
    else
        PER_ISA(tb_each_group)(core, tile, scan_group, NULL);
}

BY_GROUPS(finish, finish_group)

#endif
