/* The scalar reference: slow and plain, and sharing no code with the kernels that it checks. */
#ifndef KERNELS_TENSOR_REFERENCE_H
#define KERNELS_TENSOR_REFERENCE_H

#include "kernels/tensor/dtype.h"

tb_value tb_decode(tb_dtype dtype, const void *element);

/* Stores a value that has the dtype `from` as `to`, the way PyTorch casts: integers wrap, and
 * f16 and bf16 round to nearest even by way of f32. Floating values truncate and saturate to
 * integers, with NaN as 0. */
void tb_encode(tb_value value, tb_dtype from, tb_dtype to, void *element);

/* The same for many, whose real parts are doubles. */
void tb_decode_reals(tb_dtype dtype, const void *elements, int64_t count, double *values);
void tb_encode_reals(const double *values, int64_t count, tb_dtype to, void *elements);

/* The value that tb_encode() stores. */
static inline tb_value tb_convert(tb_value value, tb_dtype from, tb_dtype to) {
    uint64_t element[2] = {0};
    tb_encode(value, from, to, element);
    return tb_decode(to, element);
}

/* The index of the first element that differs, or -1. Bits must match, except between NaNs. */
int64_t tb_first_difference(tb_dtype dtype, const void *a, const void *b, int64_t count);

typedef struct {
    char text[64];
} tb_element_text;
tb_element_text tb_show_element(tb_dtype dtype, const void *element);

#endif
