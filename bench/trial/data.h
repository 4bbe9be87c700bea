/* Seeded tensor data. An element depends only on the seed, the input and its row-major index, so
 * any part can be made again at any time. */
#ifndef BENCH_TRIAL_DATA_H
#define BENCH_TRIAL_DATA_H

#include "kernels/tensor/tensor.h"

typedef enum {
    DATA_PLAIN,    /* for timing: normal numbers whose sums are normal too, or zero */
    DATA_FINITE,   /* magnitudes from 1/32 to 8, with ties between the inputs */
    DATA_POSITIVE, /* the same without signs */
    DATA_AWKWARD,  /* also NaN, infinities, zeros, denormals and extremes, at one place in four */
    DATA_SPARSE,   /* finite, but for a rare NaN or infinity, so that many rows have just one */
    DATA_PEAKED,   /* negative, with peaks that are the rarer the higher, so that parts of a row
                      differ */
} data_kind;

/* Writes `count` elements, densely, from index `first` on. */
void data_make(data_kind kind, uint64_t seed, int input, tb_dtype dtype, int64_t first,
               int64_t count, void *elements);

/* Makes one row of these elements stand out, if the tensor is of floats and has several. In
 * DATA_SPARSE the first is -inf up to its last quarter, as attention scores under a mask are. In
 * DATA_PEAKED the last has an element whose exponential overflows f32, and whose square f16. */
void data_mark_row(data_kind kind, uint64_t seed, const tb_tensor *tensor, int64_t first,
                   int64_t count, void *elements);

/* Copy between dense elements and a view, from row-major index `first` on. */
void view_read(const tb_tensor *view, int64_t first, int64_t count, void *elements);
void view_write(const tb_tensor *view, int64_t first, int64_t count, const void *elements);

#endif
