/* The one loop that writes rows. A kernel gives the step that makes a vector of output from one of
 * input, the row's factors and the columns' weights; this adds the unrolling, the ragged end and
 * the store kind. The output may be the input. */
#ifndef KERNELS_OPS_ROWS_WRITE_H
#define KERNELS_OPS_ROWS_WRITE_H

#include "kernels/ops/rows/group.h"

enum { SHORT_ROW_BYTES = 512 };

/* Lane r is row r's; a step gets its own row's in every lane. */
typedef struct {
    f32v v[MAX_FACTORS];
} factors;

typedef f32v write_step(f32v x, factors k, f32v weight, f32v bias);

typedef struct {
    write_step *step;
    int factors, weights; /* how many the step uses */
    bool from_kept;       /* x is what a fold kept */
} writing;

INLINE vec make_vector(tb_dtype dtype, writing w, f32v2 x, factors k, vec weight, vec bias) {
    f32v2 scale = widen(dtype, weight), shift = widen(dtype, bias);
    f32v low = w.step(x.low, k, scale.low, shift.low);
    return is_half(dtype)
               ? vec_narrow_inexact(dtype, (f32v2){low, w.step(x.high, k, scale.high, shift.high)})
               : (vec)low;
}

typedef struct {
    const char *x, *weight, *bias;
    const float *kept;
    char *y;
    bool streaming;
} row_places;

/* Makes `count` vectors from byte `at` of the row on. */
INLINE void write_at(tb_dtype dtype, writing w, row_places p, factors k, int64_t at, int count) {
    vec made[UNROLL];
    UNROLLED_FOR (int v = 0; v < count; v++) {
        int64_t own = at + v * VEC_BYTES;
        f32v2 x;
        if (w.from_kept) {
            const char *kept = (const char *)p.kept + own * halves_of(dtype);
            x = (f32v2){(f32v)vec_load(kept), (f32v)vec_load(kept + is_half(dtype) * VEC_BYTES)};
        } else {
            x = widen(dtype, vec_load(p.x + own));
        }
        made[v] = make_vector(dtype, w, x, k, w.weights > 0 ? vec_load(p.weight + own) : (vec){0},
                              w.weights > 1 ? vec_load(p.bias + own) : (vec){0});
    }
    if (p.streaming)
        UNROLLED_FOR (int v = 0; v < count; v++)
            vec_stream(p.y + at + v * VEC_BYTES, made[v]);
    else
        UNROLLED_FOR (int v = 0; v < count; v++)
            vec_store(p.y + at + v * VEC_BYTES, made[v]);
}

INLINE factors factors_of_row(writing w, const float *ks, int r) {
    factors k = {0};
    UNROLLED_FOR (int i = 0; i < w.factors; i++)
        k.v[i] = vec_f32(ks[i * F32_LANES + r]);
    return k;
}

INLINE void write_each(tb_dtype dtype, writing w, const row_group *g, const float *ks) {
    const int64_t size = tb_dtype_size(dtype), bytes = g->columns * size,
                  whole = bytes & -VEC_BYTES;
    const int64_t x_pitch = g->x_pitch, y_pitch = g->y_pitch, ahead = w.from_kept ? 0 : g->ahead;
    row_places p = {g->x, g->weights[0], g->weights[1], g->kept, g->y, g->streaming};
    vec last_weight = w.weights > 0 && whole < bytes ? load_tail(p.weight, bytes) : (vec){0};
    vec last_bias = w.weights > 1 && whole < bytes ? load_tail(p.bias, bytes) : (vec){0};
    for (int r = 0, rows = g->rows; r < rows; r++, p.x += x_pitch, p.y += y_pitch) {
        const factors k = factors_of_row(w, ks, r);
        vec tail = {0};
        if (whole < bytes) /* before anything is stored, so that it is right in place too */
            tail = make_vector(dtype, w,
                               w.from_kept ? g->kept_tails[r] : widen(dtype, load_tail(p.x, bytes)),
                               k, last_weight, last_bias);
        int64_t at = 0;
        for (; at + UNROLL_BYTES <= whole; at += UNROLL_BYTES) {
            if (ahead)
                prefetch(p.x + at + ahead, UNROLL_BYTES);
            write_at(dtype, w, p, k, at, UNROLL);
        }
        for (; at < whole; at += VEC_BYTES) {
            if (ahead)
                __builtin_prefetch(p.x + at + ahead);
            write_at(dtype, w, p, k, at, 1);
        }
        if (!whole)
            vec_store_part(p.y, bytes, tail);
        else if (whole < bytes)
            vec_store(p.y + bytes - VEC_BYTES, tail);
        p.kept = w.from_kept ? p.kept + whole / size : NULL;
    }
}

/* For short rows of whole lines. Going down each line's columns, it widens their weights once. */
INLINE void write_down(tb_dtype dtype, writing w, const row_group *g, const float *ks) {
    const row_group own = *g; /* which no store can change */
    const int64_t bytes = own.columns * tb_dtype_size(dtype);
    for (int64_t at = 0; at < bytes; at += LINE_BYTES) {
        vec weights[2][LINE_VECS] = {0};
        UNROLLED_FOR (int i = 0; i < w.weights * LINE_VECS; i++)
            weights[i / LINE_VECS][i % LINE_VECS] =
                vec_load(own.weights[i / LINE_VECS] + at + i % LINE_VECS * VEC_BYTES);
        row_places p = {own.x + at, (char *)weights[0], (char *)weights[1],
                        NULL,       own.y + at,         own.streaming};
        for (int r = 0; r < own.rows; r++, p.x += own.x_pitch, p.y += own.y_pitch) {
            __builtin_prefetch(p.x + own.ahead);
            write_at(dtype, w, p, factors_of_row(w, ks, r), 0, LINE_VECS);
        }
    }
}

/* The weights are one vector each, which repeats. */
INLINE void write_packed(writing w, const row_group *g, factors of_rows) {
    for (int v = 0, count = (int)g->columns; v < count; v++) {
        int64_t at = v * VEC_BYTES;
        factors k = {0};
        UNROLLED_FOR (int i = 0; i < w.factors; i++)
            k.v[i] = spread(of_rows.v[i], count, v);
        row_places p = {g->x + at,     g->weights[0],
                        g->weights[1], w.from_kept ? g->kept + v * F32_LANES : NULL,
                        g->y + at,     g->streaming};
        if (!w.from_kept)
            __builtin_prefetch(p.x + g->ahead);
        write_at(TB_F32, w, p, k, 0, 1);
    }
}

INLINE void store_factors(writing w, float *ks, factors k) {
    UNROLLED_FOR (int i = 0; i < w.factors; i++)
        vec_store(ks + i * F32_LANES, (vec)k.v[i]);
}

/* True if it has left these rows to the next group, which is like this one. That group's first fold
 * must have `w` as its `late`. */
INLINE bool write_later(writing w, row_group *g, factors k) {
    bool may = g->streaming && !g->states && !g->packed && g->row + 2 * g->rows <= g->tile->rows &&
               (w.from_kept || g->columns * tb_dtype_size(g->dtype) > SHORT_ROW_BYTES);
    g->late.y = may ? g->y : NULL;
    g->late.x = g->x;
    if (may)
        store_factors(w, g->late.factors, k);
    return may;
}

INLINE void write_rows(writing w, const row_group *g, factors k) {
    float ks[MAX_FACTORS * F32_LANES];
    store_factors(w, ks, k);
    int64_t bytes = g->columns * tb_dtype_size(g->dtype);
    if (g->packed)
        write_packed(w, g, k);
    else if (w.weights && bytes <= SHORT_ROW_BYTES && bytes % LINE_BYTES == 0)
        SPECIALISE_DTYPE(g->dtype, TB_FLOATS, write_down, w, g, ks)
    else
        SPECIALISE_DTYPE(g->dtype, TB_FLOATS, write_each, w, g, ks)
}

#endif
