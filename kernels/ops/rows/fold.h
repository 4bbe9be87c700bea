/* The one loop that sums up rows. A kernel gives the step that takes a vector into its running
 * results; this adds the unrolling, the ragged end and the reduction across lanes. The order of the
 * terms follows from the length of the row alone. */
#ifndef KERNELS_OPS_ROWS_FOLD_H
#define KERNELS_OPS_ROWS_FOLD_H

#include "kernels/ops/rows/write.h"

/* One or two running results. Vectors of other dtypes travel as f32v too. */
typedef struct {
    f32v a, b;
} folded;

/* `k` is the row's constant. A step may replace *x with what is to be kept. */
typedef folded fold_step(tb_dtype dtype, folded so_far, f32v *x, f32v k);
typedef f32v fold_join(tb_dtype dtype, f32v a, f32v b);

typedef struct {
    f32v start; /* changes nothing that it is joined with */
    fold_step *step;
    fold_join *join;
    bool two, keeps;
    bool is_maximum; /* which a NaN may decide */
    bool in_turns; /* under TB_READS_IN_PARTS, long rows are read side by side; it has one result */
    bool fetches_x,
        fetches_y; /* meanwhile: the input that comes next, and these rows of the output */
    writing late;  /* and how it writes the rows that write_later() has left, if any */
} folding;

INLINE folded join_both(tb_dtype dtype, folding f, folded p, folded q) {
    return (folded){f.join(dtype, p.a, q.a), f.two ? f.join(dtype, p.b, q.b) : p.b};
}

INLINE folded join_four(tb_dtype dtype, folding f, const folded *p) {
    return join_both(dtype, f, join_both(dtype, f, p[0], p[1]), join_both(dtype, f, p[2], p[3]));
}

INLINE folded fold_vector(tb_dtype dtype, folding f, folded sums, vec v, f32v k, float *kept) {
    f32v2 x = widen(dtype, v);
    sums = f.step(dtype, sums, &x.low, k);
    if (is_half(dtype))
        sums = f.step(dtype, sums, &x.high, k);
    if (f.keeps)
        vec_store(kept, (vec)x.low);
    if (f.keeps && is_half(dtype))
        vec_store(kept + F32_LANES, (vec)x.high);
    return sums;
}

typedef struct {
    row_places places; /* without `y` if there is none */
    factors k;
} late_row;

INLINE late_row late_row_of(folding f, const row_group *g, int r, const float *kept) {
    if (!f.late.step || !g->late.y)
        return (late_row){0};
    return (late_row){{g->late.x + r * g->x_pitch, g->weights[0], g->weights[1], kept,
                       g->late.y + r * g->y_pitch},
                      factors_of_row(f.late, g->late.factors, r)};
}

/* Writes `count` vectors of the late row from byte `at` on, before `kept` is filled again. */
INLINE void write_late(tb_dtype dtype, folding f, late_row late, int64_t at, int count) {
    late.places.streaming = true;
    if (f.late.step && late.places.y)
        write_at(dtype, f.late, late.places, late.k, at, count);
}

/* Which lanes of this half of load_tail()'s vector hold elements that no whole vector had. */
INLINE i32v tail_lanes(tb_dtype dtype, int64_t columns, int half) {
    i32v lane = (i32v)vec_indices();
    i32v element = dtype == TB_BF16            ? 2 * lane + half
                   : tb_dtype_size(dtype) == 8 ? lane >> 1
                                               : lane + half * F32_LANES;
    int32_t count = (int32_t)(columns & (per_vec(dtype) - 1));
    return columns < per_vec(dtype) ? element < count : element >= (int32_t)per_vec(dtype) - count;
}

INLINE folded fold_lanes(tb_dtype dtype, folding f, folded sums, f32v *x, f32v k, i32v lanes) {
    folded next = f.step(dtype, sums, x, k);
    return (folded){vec_where(lanes, next.a, sums.a),
                    f.two ? vec_where(lanes, next.b, sums.b) : sums.b};
}

/* A sum takes few terms before it joins the total, so that its rounding errors stay small. */
enum { BLOCK_BYTES = 32 * UNROLL_BYTES, ROWS_IN_TURN = 4 };

/* A fold that is the first to read its rows prefetches so far ahead in them. */
enum { NEAR_BYTES = 1024 };

/* 16-bit floats need no widening to be compared. As integers, the signed maximum is the largest
 * that is positive, the unsigned minimum the largest if all are negative, and the unsigned maximum
 * any NaN with a sign. */
INLINE folded fold_extremes(tb_dtype dtype, folding f, const char *x, int64_t bytes,
                            int64_t ahead) {
    enum { HALVES = VEC_BYTES / 2 };
    typedef uint16_t half_bits __attribute__((aligned(1), may_alias));
    int16_t positive[HALVES];
    uint16_t negative[HALVES], signed_nan[HALVES];
    vec_store(positive, vec_load(x));
    vec_store(negative, vec_load(x));
    vec_store(signed_nan, vec_load(x));
    for (int64_t at = 0; at < bytes; at += UNROLL_BYTES) {
        if (f.fetches_x && ahead)
            prefetch(x + at + ahead, UNROLL_BYTES);
        const half_bits *next = (const half_bits *)(x + at);
#pragma omp simd /* in this form, compilers find the instructions for extremes */
        for (int i = 0; i < HALVES; i++) {
            UNROLLED_FOR (int v = 0; v < UNROLL; v++) {
                uint16_t bits = next[v * HALVES + i];
                positive[i] = (int16_t)bits > positive[i] ? (int16_t)bits : positive[i];
                negative[i] = bits < negative[i] ? bits : negative[i];
                signed_nan[i] = bits > signed_nan[i] ? bits : signed_nan[i];
            }
        }
    }
    folded most = fold_vector(dtype, f, (folded){f.start}, vec_load(positive), (f32v){0}, NULL);
    most = fold_vector(dtype, f, most, vec_load(negative), (f32v){0}, NULL);
    return fold_vector(dtype, f, most, vec_load(signed_nan), (f32v){0}, NULL);
}

INLINE folded fold_long(tb_dtype dtype, folding f, const char *x, int64_t bytes, f32v k,
                        float *kept, int64_t ahead, int64_t to_y, late_row late) {
    const folded start = {f.start, f.start};
    folded total = start;
    for (int64_t at = 0; at < bytes;) {
        folded sums[UNROLL] = {start, start, start, start};
        for (int64_t end = tb_min(at + BLOCK_BYTES, bytes); at < end; at += UNROLL_BYTES) {
            if (f.fetches_x && ahead)
                prefetch(x + at + ahead, UNROLL_BYTES);
            if (f.fetches_y && to_y)
                prefetch(x + at + to_y, UNROLL_BYTES);
            write_late(dtype, f, late, at, UNROLL);
            UNROLLED_FOR (int v = 0; v < UNROLL; v++)
                sums[v] = fold_vector(dtype, f, sums[v], vec_load(x + at + v * VEC_BYTES), k,
                                      f.keeps ? kept + v * per_vec(dtype) : NULL);
            kept = f.keeps ? kept + UNROLL * per_vec(dtype) : NULL;
        }
        total = join_both(dtype, f, total, join_four(dtype, f, sums));
    }
    return total;
}

/* The same terms in the same order, for rows that take turns. */
INLINE void fold_in_turns(tb_dtype dtype, folding f, const row_group *g, int first, int64_t bytes,
                          const float *ks, f32v *a) {
    const int rows = (int)tb_min(g->rows - first, ROWS_IN_TURN);
    const int64_t pitch = g->x_pitch;
    for (int64_t at = 0; at < bytes;) {
        folded sums[ROWS_IN_TURN][UNROLL];
        for (int i = 0; i < ROWS_IN_TURN * UNROLL; i++)
            sums[i / UNROLL][i % UNROLL].a = f.start;
        const bool opens = !at;
        for (int64_t end = tb_min(at + BLOCK_BYTES, bytes); at < end; at += UNROLL_BYTES) {
            const char *x = g->x + first * pitch + at;
            for (int r = 0; r < rows; r++, x += pitch)
                UNROLLED_FOR (int v = 0; v < UNROLL; v++)
                    sums[r][v].a =
                        fold_vector(dtype, f, (folded){sums[r][v].a}, vec_load(x + v * VEC_BYTES),
                                    vec_f32(ks[first + r]), NULL)
                            .a;
        }
        for (int r = 0; r < rows; r++)
            a[first + r] =
                f.join(dtype, opens ? f.start : a[first + r], join_four(dtype, f, sums[r]).a);
    }
}

_Static_assert(2 * UNROLL_BYTES <= SHORT_ROW_BYTES, "fold_few() writes only kept rows late");

/* For rows of `count` whole vectors, on which a loop would spend as long as on the work. */
INLINE void fold_few(int count, tb_dtype dtype, folding f, const row_group *g, const float *ks,
                     f32v *a, f32v *b) {
    const char *x = g->x;
    const int64_t pitch = g->x_pitch, ahead = f.fetches_x ? g->ahead : 0;
    const int64_t to_y = f.fetches_y ? g->to_y : 0;
    float *const all_kept = g->kept;
    for (int r = 0, rows = g->rows; r < rows; r++, x += pitch) {
        if (ahead)
            prefetch(x + ahead, count * VEC_BYTES);
        if (to_y)
            prefetch(x + to_y, count * VEC_BYTES);
        float *kept = f.keeps ? all_kept + r * count * per_vec(dtype) : NULL;
        if (f.keeps)
            write_late(dtype, f, late_row_of(f, g, r, kept), 0, count);
        folded sums = {f.start, f.start};
        const f32v k = vec_f32(ks[r]);
        UNROLLED_FOR (int v = 0; v < count; v++)
            sums = fold_vector(dtype, f, sums, vec_load(x + v * VEC_BYTES), k,
                               f.keeps ? kept + v * per_vec(dtype) : NULL);
        a[r] = sums.a;
        if (f.two)
            b[r] = sums.b;
    }
}

/* Leaves each row as one vector. */
INLINE void fold_each(tb_dtype dtype, folding f, const row_group *g, const float *ks, f32v *a,
                      f32v *b) {
    const int64_t size = tb_dtype_size(dtype), bytes = g->columns * size,
                  whole = bytes & -VEC_BYTES;
    const int few = f.keeps ? UNROLL : 2 * UNROLL;
    if (size <= 4 && bytes == whole && bytes <= few * VEC_BYTES && !(bytes & (bytes - 1))) {
        SPECIALISE_SIZE(bytes / VEC_BYTES, few, fold_few, dtype, f, g, ks, a, b)
        return;
    }
    const int64_t unrolled = bytes >= 2 * UNROLL_BYTES ? bytes & -UNROLL_BYTES : 0;
    const bool turns =
        f.in_turns && g->tile->access & TB_READS_IN_PARTS && bytes >= 2 * TB_PAGE_BYTES;
    for (int first = 0; turns && first < g->rows; first += ROWS_IN_TURN)
        fold_in_turns(dtype, f, g, first, unrolled, ks, a);
    const int64_t pitch = g->x_pitch, ahead = g->ahead;
    const int64_t to_y = !f.fetches_x && g->streaming && g->ahead ? NEAR_BYTES : g->to_y;
    const i32v low = tail_lanes(dtype, g->columns, 0), high = tail_lanes(dtype, g->columns, 1);
    const char *x = g->x;
    float *kept = g->kept;
    for (int r = 0, rows = g->rows; r < rows; r++, x += pitch) {
        f32v k = vec_f32(ks[r]);
        folded sums = {f.start, f.start};
        const late_row late = late_row_of(f, g, r, kept);
        if (turns) {
            sums.a = a[r];
        } else if (unrolled && f.is_maximum && is_half(dtype)) {
            sums = fold_extremes(dtype, f, x, unrolled, ahead);
        } else if (unrolled && f.two && !late.places.y) { /* two sums need the registers */
            sums = fold_long(dtype, f, x, unrolled, k, kept, ahead, to_y, (late_row){0});
        } else if (unrolled) {
            sums = fold_long(dtype, f, x, unrolled, k, kept, ahead, to_y, late);
            kept = f.keeps ? kept + unrolled / size : NULL;
        }
        for (int64_t at = unrolled; at < whole; at += VEC_BYTES) {
            if (f.fetches_x)
                __builtin_prefetch(x + at + ahead);
            if (f.fetches_y)
                __builtin_prefetch(x + at + to_y);
            write_late(dtype, f, late, at, 1);
            sums = fold_vector(dtype, f, sums, vec_load(x + at), k, kept);
            kept = f.keeps ? kept + per_vec(dtype) : NULL;
        }
        if (whole < bytes) {
            f32v2 tail = widen(dtype, load_tail(x, bytes));
            sums = fold_lanes(dtype, f, sums, &tail.low, k, low);
            if (is_half(dtype))
                sums = fold_lanes(dtype, f, sums, &tail.high, k, high);
            if (f.keeps)
                g->kept_tails[r] = tail;
        }
        a[r] = sums.a;
        if (f.two)
            b[r] = sums.b;
    }
}

INLINE void fold_packed(folding f, const row_group *g, f32v k, f32v *a, f32v *b) {
    for (int v = 0, count = (int)g->columns; v < count; v++) {
        const char *x = g->x + v * VEC_BYTES;
        if (f.fetches_x)
            __builtin_prefetch(x + g->ahead);
        folded sums = fold_vector(TB_F32, f, (folded){f.start, f.start}, vec_load(x),
                                  spread(k, count, v), f.keeps ? g->kept + v * F32_LANES : NULL);
        a[v] = sums.a;
        if (f.two)
            b[v] = sums.b;
    }
}

/* Within each stretch of `span` lanes: every other element of p, and then of q. An element is
 * `width` lanes wide. */
INLINE f32v every_other(int width, int span, f32v p, f32v q, int odd) {
    u32v lane = vec_indices(), place = lane & (uint32_t)(span / 2 - 1);
    u32v from_q = (lane & (uint32_t)(span / 2)) * (uint32_t)(2 * F32_LANES / span);
    u32v index = from_q + (lane & (uint32_t)-span) + place + (place & (uint32_t)-width) +
                 (uint32_t)(odd * width);
#ifdef __clang__
    f32v picked = p;
    UNROLLED_FOR (int i = 0; i < F32_LANES; i++)
        picked[i] = index[i] < F32_LANES ? p[index[i]] : q[index[i] - F32_LANES];
    return picked;
#else
    return __builtin_shuffle(p, q, index);
#endif
}

INLINE f32v join_pairs(tb_dtype dtype, folding f, int width, int span, f32v p, f32v q) {
    return f.join(dtype, every_other(width, span, p, q, 0), every_other(width, span, p, q, 1));
}

INLINE f32v join_neighbours(tb_dtype dtype, folding f, f32v p, f32v q) {
    return join_pairs(dtype, f, tb_dtype_size(dtype) / 4, F32_LANES, p, q);
}

/* Rows lie one after another in `count` vectors, `span` elements each. Each stage joins neighbours
 * and so halves both, until row r is element r. A full group takes the same terms in the same
 * order, but with cheaper shuffles: first within 16 bytes, and then of whole 16 bytes. */
INLINE f32v join_lanes(tb_dtype dtype, folding f, f32v *v, int count, int span) {
    if (count == F32_LANES) {
        f32v tree[F32_LANES];
        UNROLLED_FOR (int i = 0; i < F32_LANES - 1; i++) {
            const f32v *pair = 2 * i < F32_LANES ? &v[2 * i] : &tree[2 * i - F32_LANES];
            tree[i] = i < F32_LANES * 3 / 4 ? join_pairs(dtype, f, 1, 4, pair[0], pair[1])
                                            : join_pairs(dtype, f, 4, F32_LANES, pair[0], pair[1]);
        }
        return tree[F32_LANES - 2];
    }
    for (; count > 1; span /= 2, count = (count + 1) / 2)
        for (int i = 0; i < count; i += 2)
            v[i / 2] = join_neighbours(dtype, f, v[i], v[i + (i + 1 < count)]);
    f32v last = v[0];
    for (; span > 1; span /= 2)
        last = join_neighbours(dtype, f, last, last);
    return last;
}

/* Element r of each result is row r's, and so is lane r of `k`. `dtype` is the constant f32 for all
 * that compute in f32, and otherwise the group's. */
INLINE folded fold_rows(tb_dtype dtype, folding f, const row_group *g, f32v k) {
    f32v a[F32_LANES], b[F32_LANES];
    float ks[F32_LANES];
    memcpy(ks, &k, sizeof k);
    a[0] = b[0] = f.start;
    int count = g->rows, span = (int)per_vec(dtype);
    if (dtype != TB_F32) {
        fold_each(dtype, f, g, ks, a, b);
    } else if (g->packed) {
        fold_packed(f, g, k, a, b);
        count = span = (int)g->columns;
    } else {
        SPECIALISE_DTYPE(g->dtype, TB_FLOATS, fold_each, f, g, ks, a, b)
    }
    f32v first = join_lanes(dtype, f, a, count, span);
    return (folded){first, f.two ? join_lanes(dtype, f, b, count, span) : first};
}

INLINE f32v add_f32(tb_dtype dtype, f32v a, f32v b) {
    (void)dtype;
    return a + b;
}

#endif
