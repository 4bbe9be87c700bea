#include "kernels/tensor/tensor.h"

#include <inttypes.h>
#include <stdio.h>

#include "tiling/footprint.h"

int64_t tb_count_elements(const int64_t *shape, int rank) {
    int64_t count = 1;
    bool empty = false;
    for (int d = 0; d < rank; d++) {
        empty |= !shape[d];
        /* An empty tensor's other sizes are held to the limit too, since its strides use them. */
        if (shape[d] < 0 || __builtin_mul_overflow(count, tb_max(shape[d], 1), &count) ||
            count > TB_MAX_ELEMENTS)
            return -1;
    }
    return empty ? 0 : count;
}

int64_t tb_distinct_elements(const tb_tensor *tensor) {
    int64_t count = 1;
    for (int d = 0; d < tensor->rank; d++)
        count *= tensor->strides[d] ? tensor->shape[d] : tb_min(tensor->shape[d], 1);
    return count;
}

void tb_make_contiguous(tb_tensor *tensor) {
    uint64_t stride = 1; /* unsigned, so that a shape too large to be accepted only wraps */
    for (int d = tensor->rank - 1; d >= 0; d--) {
        tensor->strides[d] = (int64_t)stride;
        stride *= tb_max(tensor->shape[d], 1);
    }
}

bool tb_broadcasts_to(const tb_tensor *input, const tb_tensor *over) {
    int added = over->rank - input->rank;
    bool fits = added >= 0;
    for (int d = 0; fits && d < input->rank; d++)
        fits = input->shape[d] == 1 || input->shape[d] == over->shape[added + d];
    return fits;
}

bool tb_same_shape(const tb_tensor *a, const tb_tensor *b) {
    bool same = a->rank == b->rank;
    for (int d = 0; same && d < a->rank; d++)
        same = a->shape[d] == b->shape[d];
    return same;
}

tb_shape_text tb_show_shape(const tb_tensor *tensor) {
    tb_shape_text shape = {"["};
    int used = 1;
    for (int d = 0; d < tensor->rank; d++)
        used += snprintf(shape.text + used, sizeof shape.text - used, "%s%" PRId64, d ? ", " : "",
                         tensor->shape[d]);
    shape.text[used] = ']';
    return shape;
}
