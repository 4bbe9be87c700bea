/* The steps that hand buffers out and move tiles between global memory and the UB. They are inline
 * because the staged path takes a dozen of them for every tile. */
#ifndef KERNELS_MODEL_TRANSFER_H
#define KERNELS_MODEL_TRANSFER_H

#include "kernels/model/core.h"

static inline tb_local tb_part_of(tb_local local, int64_t offset, int64_t count) {
    local.data = (char *)local.data + offset * tb_dtype_bits(local.dtype) / 8;
    local.count = count;
    return local;
}

/* For operands that need a gather, a scatter or a cast. */
void tb_convert_in(tb_core *core, const tb_view *view, int64_t start, tb_local to);
void tb_convert_out(tb_core *core, tb_local from, int64_t start);

/* In bytes of a dense input: how far on lies what this core will read a page later. */
static inline int64_t tb_distance_ahead(const tb_core *core, int size) {
    int64_t tile = core->rest.tile * size, step = core->rest.step * size;
    return step == tile ? TB_PAGE_BYTES : step * tb_ceil_div(TB_PAGE_BYTES, tile);
}

static inline __attribute__((always_inline)) void tb_transfer_in(tb_core *core, int input,
                                                                 int64_t start, tb_local to) {
    const tb_view *view = &core->job->inputs[input];
    if (!tb_is_dense(view) || view->tensor->dtype != to.dtype) {
        tb_convert_in(core, view, start, to);
        return;
    }
    char *from = tb_view_run(view, start, to.count);
    int64_t bytes = to.count * view->size;
    if (core->prefetches)
        core->job->loops->fetch(to.data, from, bytes, tb_distance_ahead(core, view->size),
                                &core->owed);
    else
        core->job->loops->copy(to.data, from, bytes, 0);
}

static inline __attribute__((always_inline)) void tb_transfer_out(tb_core *core, tb_local from,
                                                                  int64_t start) {
    const tb_job *job = core->job;
    char *run = tb_view_run(job->out, start, from.count);
    int64_t bytes = from.count * job->out->size;
    if (!run || job->out->tensor->dtype != from.dtype)
        tb_convert_out(core, from, start);
    else
        job->loops->deliver(run, from.data, bytes, job->access, &core->owed);
}

static inline tb_local tb_buffer_local(const tb_core *core, int buffer, int which, int64_t count) {
    const tb_placed_buffer *placed = &core->job->buffers[buffer];
    return (tb_local){core->ub + placed->offset + which * placed->bytes, count, placed->dtype, 0};
}

/* Misuse gives wrong data here, and never a hang. */
static inline __attribute__((always_inline)) tb_local tb_transfer_step(tb_core *core,
                                                                       const tb_step *step) {
    int buffer = step->index & (TB_MAX_BUFFERS - 1);
    tb_queue *queue = &core->queues[buffer];
    switch (step->kind) {
    case TB_ALLOC: {
        int which = core->job->buffers[buffer].depth == 2 && queue->busy & 1;
        queue->busy |= 1U << which;
        return tb_buffer_local(core, buffer, which, step->number);
    }
    case TB_ENQUEUE: {
        unsigned last = queue->enqueued++ % 2;
        queue->data[last] = step->to.data;
        queue->count[last] = step->to.count;
        queue->dtype[last] = step->to.dtype;
        return step->to;
    }
    case TB_DEQUEUE: {
        unsigned first = queue->dequeued++ % 2;
        return (tb_local){queue->data[first], queue->count[first], queue->dtype[first], 0};
    }
    case TB_FREE:
        queue->busy &=
            (char *)step->to.data < (char *)tb_buffer_local(core, buffer, 1, 0).data ? 2 : 1;
        return step->to;
    case TB_TEMP: return tb_buffer_local(core, buffer, 0, step->number);
    case TB_COPY_IN: tb_transfer_in(core, step->index, step->number, step->to); return step->to;
    default: tb_transfer_out(core, step->to, step->number); return step->to;
    }
}

#endif
