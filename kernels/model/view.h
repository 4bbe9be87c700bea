/* A tensor as tiles see it: one sequence of elements, with its dimensions merged wherever the
 * strides allow. Gathering and scattering copy any stretch of that sequence. */
#ifndef KERNELS_MODEL_VIEW_H
#define KERNELS_MODEL_VIEW_H

#include <stddef.h>

#include "kernels/simd/loops.h"
#include "kernels/tensor/tensor.h"

typedef struct {
    const tb_tensor *tensor; /* has the data and the dtype */
    int size;                /* bytes per element */
    int rank;                /* at least 1 */
    /* Innermost first, and strides in bytes. Dimension 0 runs along a row. */
    int64_t shape[TB_MAX_RANK], strides[TB_MAX_RANK];
} tb_view;

/* An order of a tensor's dimensions: a hexadecimal digit for each, from the innermost in the lowest
 * digit, and with 0 for the tensor's last dimension. */
typedef uint32_t tb_order;
#define TB_ROW_MAJOR 0x76543210

/* By rising stride, so that the tensor is walked as it lies in memory. */
tb_order tb_memory_order(const tb_tensor *tensor);

/* The view of `tensor` broadcast to the shape of `over`, and counted in that order. */
void tb_view_make(tb_view *view, const tb_tensor *tensor, const tb_tensor *over, tb_order order);

static inline bool tb_has_dense_rows(const tb_view *view) {
    return view->strides[0] == view->size;
}

static inline bool tb_is_dense(const tb_view *view) {
    return view->rank == 1 && tb_has_dense_rows(view);
}

/* Neighbours in memory lie in different rows. */
bool tb_is_transposed(const tb_view *view);

char *tb_view_at(const tb_view *view, int64_t index);

/* The address of these elements if they lie side by side, else NULL. */
static inline char *tb_view_run(const tb_view *view, int64_t start, int64_t count) {
    if (tb_is_dense(view))
        return (char *)view->tensor->data + start * view->size;
    return tb_has_dense_rows(view) && start % view->shape[0] + count <= view->shape[0]
               ? tb_view_at(view, start)
               : NULL;
}

/* Copy between the view and a dense array of its dtype. */
void tb_gather(tb_move_loop *move, const tb_view *view, int64_t start, int64_t count, void *dense);
void tb_scatter(tb_move_loop *move, const tb_view *view, int64_t start, int64_t count,
                const void *dense);

#endif
