#include "kernels/model/demands.h"

#include <stdlib.h>

/* The cycles are for each repeat: TransDataTo5HD's are assumed, the others' measured. */
enum { REPEAT_BYTES = 256, ALIGNED_BYTES = 512 };
enum { BROADCAST_CYCLES = 1, TRANSPOSE_CYCLES = 4, GATHER_CYCLES = 14 };

static void add_cycles(tb_layout_cost *cost, int cycles, double bytes_per_element) {
    cost->cycles += (float)(cycles * bytes_per_element / REPEAT_BYTES);
}

/* Runs of so many bytes, each a burst of its own, that start `step` apart. */
static void add_bursts(tb_footprint *footprint, const tb_view *view, bool is_out, int64_t run,
                       int64_t step) {
    int64_t moved = tb_min(tb_round_up(run, TB_REQUEST_BYTES), tb_max(step, run));
    double waste = (double)(moved - run) / (double)run * view->size;
    tb_layout_cost *cost = &footprint->layout;
    cost->wasted_bytes[is_out] += (float)waste;
    cost->skipped_bytes[is_out] += (int64_t)(waste * (double)tb_distinct_elements(view->tensor));
    cost->unaligned[is_out] |= moved < step && step % ALIGNED_BYTES;
}

void tb_note_layout(tb_footprint *footprint, const tb_view *view, bool is_out) {
    tb_layout_cost *cost = &footprint->layout;
    int64_t step = llabs(view->strides[0]), row = view->shape[0] * view->size;
    if (!footprint->elements || tb_is_dense(view) || (!step && view->rank == 1))
        return;
    if (!step || (tb_has_dense_rows(view) && !view->strides[1])) {
        /* A repeat never spans two rows. */
        add_cycles(cost, BROADCAST_CYCLES,
                   (double)tb_round_up(row, REPEAT_BYTES) / (double)view->shape[0]);
    } else if (tb_has_dense_rows(view)) {
        add_bursts(footprint, view, is_out, row, llabs(view->strides[1]));
    } else if (tb_is_transposed(view)) {
        /* A good kernel copies rectangles, whose rows are whole requests but seldom aligned. */
        add_cycles(cost, TRANSPOSE_CYCLES, view->size);
        cost->unaligned[is_out] = true;
    } else {
        add_bursts(footprint, view, is_out, view->size, step);
        add_cycles(cost, GATHER_CYCLES, view->size);
    }
}
