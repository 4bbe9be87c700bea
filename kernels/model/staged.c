/* The staged path: every tile passes through the UB, by way of the queues. */
#include "kernels/model/transfer.h"

#define STAGE static inline __attribute__((always_inline))

/* `observed` is a constant wherever this is used, so a timed run has the bare steps inlined. */
#define STEP(kind, index, number, local)                                                           \
    (observed ? tb_buffer_step(core, kind, index, number, local, __FILE__, __LINE__)               \
              : tb_transfer_step(core, &(tb_step){kind, index, number, .to = (local)}))

STAGE void copy_in(tb_core *core, bool observed) {
    const tb_job *job = core->job;
    const tb_tile *tile = &core->tile;
    for (int queue = 0; queue < tb_input_queues(job->call); queue++) {
        tb_local local = STEP(TB_ALLOC, queue, tile->count, tb_none());
        if (job->op->pieces) {
            int64_t filled = 0;
            for (const tb_piece *p = core->pieces, *end = p + tb_list_pieces(core); p < end;
                 filled += p++->count)
                STEP(TB_COPY_IN, p->input, p->start, tb_slice(local, filled, p->count));
        } else {
            STEP(TB_COPY_IN, queue, tile->start, local);
        }
        STEP(TB_ENQUEUE, queue, 0, local);
    }
}

STAGE void compute(tb_core *core, bool observed) {
    const tb_job *job = core->job;
    tb_tile *tile = &core->tile;
    int out_queue = tb_input_queues(job->call);
    tb_local dequeued[TB_MAX_INPUTS] = {0};
    for (int queue = 0; queue < out_queue; queue++)
        core->inputs[queue] = dequeued[queue] = STEP(TB_DEQUEUE, queue, 0, tb_none());
    if (job->op->pieces) {
        int64_t used = 0;
        for (int p = 0, count = tb_list_pieces(core); p < count; used += core->pieces[p++].count)
            core->inputs[p] = tb_slice(dequeued[0], used, core->pieces[p].count);
    }
    tile->out = STEP(TB_ALLOC, out_queue, tile->count, tb_none());
    job->op->compute(core, tile);
    STEP(TB_ENQUEUE, out_queue, 0, tile->out);
    for (int queue = 0; queue < out_queue; queue++)
        STEP(TB_FREE, queue, 0, dequeued[queue]);
}

STAGE void copy_out(tb_core *core, bool observed) {
    int queue = tb_input_queues(core->job->call);
    tb_local local = STEP(TB_DEQUEUE, queue, 0, tb_none());
    STEP(TB_COPY_OUT, 0, core->tile.start, local);
    STEP(TB_FREE, queue, 0, local);
}

STAGE void run_stage(tb_core *core, bool observed, tb_event stage, tb_span span) {
    const tb_op *op = core->job->op;
    if (!span.count)
        return;
    tb_enter_tile(core, span);
    if (observed)
        tb_notify(core, stage);
    if (op->copy_in)
        (stage == TB_STAGE_COPY_IN   ? op->copy_in
         : stage == TB_STAGE_COMPUTE ? op->compute
                                     : op->copy_out)(core, &core->tile);
    else if (stage == TB_STAGE_COPY_IN)
        copy_in(core, observed);
    else if (stage == TB_STAGE_COMPUTE)
        compute(core, observed);
    else
        copy_out(core, observed);
    if (observed)
        tb_notify(core, TB_STAGE_END);
}

/* With two buffers per queue the stages are a tile apart, as they are on a chip, where they run at
 * the same time:
 *
 *     CopyIn   0 1 2 3
 *     Compute    0 1 2 3
 *     CopyOut      0 1 2 3
 */
STAGE void run_pipeline(tb_core *core, bool observed) {
    bool pipelined = core->job->buffers[0].depth == 2;
    tb_span in = {0}, computed = {0}, out;
    do {
        out = computed;
        computed = in;
        in = tb_next_tile(core);
        if (!pipelined)
            out = computed = in;
        run_stage(core, observed, TB_STAGE_COPY_IN, in);
        run_stage(core, observed, TB_STAGE_COMPUTE, computed);
        run_stage(core, observed, TB_STAGE_COPY_OUT, out);
    } while (in.count || computed.count);
}

void tb_run_staged(tb_core *core) {
    for (int buffer = 0; buffer < core->job->footprint.slot_count; buffer++)
        core->queues[buffer] = (tb_queue){0};
    if (core->observer)
        run_pipeline(core, true);
    else
        run_pipeline(core, false);
}
