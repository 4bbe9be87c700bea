/* Shapes and strides. */
#ifndef KERNELS_TENSOR_TENSOR_H
#define KERNELS_TENSOR_TENSOR_H

#include "kernels/tensor/dtype.h"

/* The number of elements, or -1 if a size is negative or there are more than TB_MAX_ELEMENTS. */
int64_t tb_count_elements(const int64_t *shape, int rank);

static inline int64_t tb_elements(const tb_tensor *tensor) {
    return tb_count_elements(tensor->shape, tensor->rank);
}

/* The elements that lie at different addresses: a broadcast dimension counts once. */
int64_t tb_distinct_elements(const tb_tensor *tensor);

/* The number of elements if they lie side by side in row-major order; else 0. */
static inline int64_t tb_dense_elements(const tb_tensor *tensor) {
    int64_t count = 1;
    for (int d = tensor->rank - 1; d >= 0; count *= tensor->shape[d--])
        if (tensor->strides[d] != count && tensor->shape[d] > 1)
            return 0;
    return count;
}

/* Sets row-major strides. */
void tb_make_contiguous(tb_tensor *tensor);

bool tb_same_shape(const tb_tensor *a, const tb_tensor *b);
bool tb_broadcasts_to(const tb_tensor *input, const tb_tensor *over);

/* A shape for messages, as "[8, 2048]". */
typedef struct {
    char text[TB_MAX_RANK * 22 + 3];
} tb_shape_text;
tb_shape_text tb_show_shape(const tb_tensor *tensor);

#endif
