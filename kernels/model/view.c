#include "kernels/model/view.h"

#include <stdlib.h>

tb_order tb_memory_order(const tb_tensor *tensor) {
    tb_order order = 0;
    for (int d = 0; d < tensor->rank; d++) {
        int place = 0;
        for (int other = 0; other < tensor->rank; other++) {
            int64_t its = llabs(tensor->strides[other]), own = llabs(tensor->strides[d]);
            place += its < own || (its == own && other > d);
        }
        order |= (tb_order)(tensor->rank - 1 - d) << 4 * place;
    }
    return order;
}

void tb_view_make(tb_view *view, const tb_tensor *tensor, const tb_tensor *over, tb_order order) {
    view->tensor = tensor;
    view->size = tb_dtype_size(tensor->dtype);
    view->shape[0] = 1;
    view->strides[0] = view->size;
    int rank = 0;
    for (int i = 0; i < over->rank; i++, order >>= 4) {
        int from_last = (int)(order & 15), own = tensor->rank - 1 - from_last;
        int64_t length = over->shape[over->rank - 1 - from_last];
        if (length <= 1)
            continue;
        int64_t stride = own >= 0 && tensor->shape[own] > 1 ? tensor->strides[own] * view->size : 0;
        if (rank && (uint64_t)stride == (uint64_t)view->strides[rank - 1] * view->shape[rank - 1]) {
            view->shape[rank - 1] *= length;
        } else {
            view->shape[rank] = length;
            view->strides[rank++] = stride;
        }
    }
    view->rank = rank ? rank : 1;
}

bool tb_is_transposed(const tb_view *view) {
    for (int d = 1; d < view->rank; d++)
        if (view->strides[d] && llabs(view->strides[d]) < llabs(view->strides[0]))
            return true;
    return false;
}

char *tb_view_at(const tb_view *view, int64_t index) {
    int64_t offset = 0;
    int d = 0;
    for (; d < view->rank - 1; index /= view->shape[d++])
        offset += index % view->shape[d] * view->strides[d];
    return (char *)view->tensor->data + (offset + index * view->strides[d]);
}

typedef struct {
    tb_move_loop *move;
    const tb_view *view;
    bool scatters;
} transfer;

static void move_rectangle(transfer t, int64_t start, char *dense, int64_t rows, int64_t columns) {
    const tb_view *view = t.view;
    tb_grid there = {tb_view_at(view, start), view->rank > 1 ? view->strides[1] : 0,
                     view->strides[0]};
    tb_grid here = {dense, view->shape[0] * view->size, view->size};
    t.move(t.scatters ? there : here, t.scatters ? here : there, rows, columns, view->size);
}

/* A stretch within one plane is three rectangles, each a band of columns. Unlike rows, bands let a
 * transpose visit each column once:
 *
 *     . . . . b b c c
 *     a a a a b b c c
 *     a a a a b b . .
 */
static void move_in_plane(transfer t, int64_t start, int64_t count, char *dense) {
    int64_t width = t.view->shape[0], first = start % width;
    int64_t last_row = (first + count) / width, end = (first + count) % width;
    int64_t edges[] = {0, tb_min(first, end), tb_max(first, end), width};
    for (int band = 0; band < 3; band++) {
        int64_t column = edges[band], top = column < first, bottom = last_row + (column < end);
        int64_t offset = top * width + column - first;
        if (bottom > top && edges[band + 1] > column)
            move_rectangle(t, start + offset, dense + offset * t.view->size, bottom - top,
                           edges[band + 1] - column);
    }
}

static void move_stretch(transfer t, int64_t start, int64_t count, char *dense) {
    if (t.view->rank == 1) {
        move_rectangle(t, start, dense, 1, count);
        return;
    }
    int64_t plane = t.view->shape[0] * t.view->shape[1];
    for (int64_t done = 0, n; done < count; done += n) {
        n = tb_min(count - done, plane - (start + done) % plane);
        move_in_plane(t, start + done, n, dense + done * t.view->size);
    }
}

void tb_gather(tb_move_loop *move, const tb_view *view, int64_t start, int64_t count, void *dense) {
    move_stretch((transfer){move, view, false}, start, count, dense);
}

void tb_scatter(tb_move_loop *move, const tb_view *view, int64_t start, int64_t count,
                const void *dense) {
    move_stretch((transfer){move, view, true}, start, count, (char *)dense);
}
