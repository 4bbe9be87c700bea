/* Folds rows that lie side by side in memory, as they do along any axis but the last. Each row has
 * a lane of its own, so nothing is reduced across lanes. */
#ifndef KERNELS_OPS_ROWS_CROSSED_H
#define KERNELS_OPS_ROWS_CROSSED_H

#include "kernels/ops/rows/fold.h"

/* A band's results stay in L1, and have few enough terms that a sum keeps its digits. */
enum { BAND_ROWS = 1024, BAND_COLUMNS = 256 };

typedef struct {
    const char *x;
    int64_t pitch; /* in bytes, from column to column */
    int64_t rows, columns;
    bool fetches;
} band;

/* Joins a vector of each of `count` columns to the results. Both are in the order of the rows. */
INLINE void join_columns(tb_dtype dtype, folding f, const char *x, int64_t pitch, int count,
                         int64_t bytes, f32v *results) {
    f32v2 all;
    UNROLLED_FOR (int c = 0; c < count; c++) {
        vec part = bytes == VEC_BYTES ? vec_load(x + c * pitch)
                                      : vec_load_part(x + c * pitch, bytes, (vec){0});
        const char *at = bytes == VEC_BYTES ? x + c * pitch : (const char *)&part;
        f32v2 own = dtype == TB_BF16 ? (f32v2){(f32v)vec_load_high_halves(at),
                                               (f32v)vec_load_high_halves(at + VEC_BYTES / 2)}
                                     : widen(dtype, part);
        all = c ? (f32v2){f.join(dtype, all.low, own.low), f.join(dtype, all.high, own.high)} : own;
    }
    results[0] = f.join(dtype, results[0], all.low);
    if (is_half(dtype))
        results[1] = f.join(dtype, results[1], all.high);
}

/* Element r of the results is row r's. They are written in whole vectors of the input. */
INLINE void fold_crossed(tb_dtype dtype, folding f, const band *b, f32v *results) {
    enum { TOGETHER = 8 };
    const int64_t bytes = b->rows * tb_dtype_size(dtype), whole = bytes & -VEC_BYTES,
                  pitch = b->pitch;
    const int64_t ahead = b->fetches ? tb_max(TOGETHER, (16 << 10) / bytes) * pitch : 0;
    for (int64_t v = 0; v < tb_ceil_div(bytes, VEC_BYTES) * halves_of(dtype); v++)
        results[v] = f.start;
    for (int64_t column = 0; column < b->columns; column += TOGETHER) {
        const char *x = b->x + column * pitch;
        int64_t count = tb_min(TOGETHER, b->columns - column), at = 0;
        for (; count == TOGETHER && at < whole; at += VEC_BYTES) {
            if (ahead && at % LINE_BYTES == 0)
                UNROLLED_FOR (int c = 0; c < TOGETHER; c++)
                    __builtin_prefetch(x + at + c * pitch + ahead);
            join_columns(dtype, f, x + at, pitch, TOGETHER, VEC_BYTES,
                         results + at / VEC_BYTES * halves_of(dtype));
        }
        for (; at < bytes; at += VEC_BYTES) {
            f32v part[] = {f.start, f.start}, *to = results + at / VEC_BYTES * halves_of(dtype);
            for (int64_t c = 0; c < count; c++)
                join_columns(dtype, f, x + at + c * pitch, 0, 1, tb_min(bytes - at, VEC_BYTES),
                             part);
            UNROLLED_FOR (int half = 0; half < halves_of(dtype); half++)
                to[half] = f.join(dtype, to[half], part[half]);
        }
    }
}

#endif
