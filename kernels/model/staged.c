/* The staged path: every tile passes through the UB, by way of the queues. */
#include <string.h>

#include "kernels/model/transfer.h"

#define STAGE static inline __attribute__((always_inline))

/* `observed` is a constant wherever this is used, so a timed run has the bare steps inlined. */
#define STEP(kind, index, number, local)                                                           \
    (observed ? tb_buffer_step(core, kind, index, number, local, NULL, 0)                          \
              : tb_transfer_step(core, &(tb_step){kind, index, number, .to = (local)}))

STAGE void copy_in(tb_core *core, bool observed, int input) {
    tb_local local = STEP(TB_ALLOC, input, core->tile.count, tb_none());
    STEP(TB_COPY_IN, input, core->tile.start, local);
    STEP(TB_ENQUEUE, input, 0, local);
}

STAGE void copy_pieces_in(tb_core *core, bool observed) {
    tb_local local = STEP(TB_ALLOC, 0, core->tile.count, tb_none());
    int64_t filled = 0;
    for (const tb_piece *p = core->pieces, *end = p + tb_list_pieces(core); p < end;
         filled += p++->count)
        STEP(TB_COPY_IN, p->input, p->start, tb_part_of(local, filled, p->count));
    STEP(TB_ENQUEUE, 0, 0, local);
}

STAGE void compute_into(tb_core *core, bool observed, int out_queue) {
    tb_local out = core->tile.out = STEP(TB_ALLOC, out_queue, core->tile.count, tb_none());
    core->job->op->compute(core, &core->tile);
    STEP(TB_ENQUEUE, out_queue, 0, out);
}

STAGE void compute(tb_core *core, bool observed, int inputs) {
    for (int input = 0; input < inputs; input++)
        core->inputs[input] = STEP(TB_DEQUEUE, input, 0, tb_none());
    compute_into(core, observed, inputs);
    for (int input = 0; input < inputs; input++)
        STEP(TB_FREE, input, 0, core->inputs[input]);
}

STAGE void cut_into_pieces(tb_core *core, tb_local all) {
    int64_t used = 0;
    for (int p = 0, count = tb_list_pieces(core); p < count; used += core->pieces[p++].count)
        core->inputs[p] = tb_part_of(all, used, core->pieces[p].count);
}

STAGE void compute_pieces(tb_core *core, bool observed) {
    tb_local local = STEP(TB_DEQUEUE, 0, 0, tb_none());
    cut_into_pieces(core, local);
    compute_into(core, observed, 1);
    STEP(TB_FREE, 0, 0, local);
}

STAGE void copy_out(tb_core *core, bool observed) {
    int queue = tb_input_queues(core->job->call);
    tb_local local = STEP(TB_DEQUEUE, queue, 0, tb_none());
    STEP(TB_COPY_OUT, 0, core->tile.start, local);
    STEP(TB_FREE, queue, 0, local);
}

STAGE void run_stage(tb_core *core, bool observed, bool pieces, tb_event stage,
                     tb_tile_place span) {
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
    else if (stage == TB_STAGE_COPY_OUT)
        copy_out(core, observed);
    else if (pieces && stage == TB_STAGE_COPY_IN)
        copy_pieces_in(core, observed);
    else if (pieces)
        compute_pieces(core, observed);
    else if (stage == TB_STAGE_COPY_IN)
        for (int input = 0; input < op->inputs; input++)
            copy_in(core, observed, input);
    else
        compute(core, observed, op->inputs);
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
STAGE void run_pipeline(tb_core *core, bool observed, bool pieces) {
    bool pipelined = core->job->pipelined;
    tb_tile_place in = {0}, computed = {0}, out;
    do {
        out = computed;
        computed = in;
        in = tb_next_tile(core);
        if (!pipelined)
            out = computed = in;
        run_stage(core, observed, pieces, TB_STAGE_COPY_IN, in);
        run_stage(core, observed, pieces, TB_STAGE_COMPUTE, computed);
        run_stage(core, observed, pieces, TB_STAGE_COPY_OUT, out);
    } while (in.count || computed.count);
}

STAGE void copy_dense_in(tb_core *core, const tb_loops *loops, char *to, const char *from,
                         int64_t bytes, int64_t ahead) {
    if (ahead)
        loops->fetch(to, from, bytes, ahead, &core->owed);
    else
        loops->copy(to, from, bytes, 0);
}

/* Returns how many pieces the tile has. */
STAGE int copy_dense_pieces_in(tb_core *core, tb_tile_place place, char *to, int size,
                               int64_t ahead) {
    const tb_job *job = core->job;
    int count = job->op->pieces(job->call, place.start, place.count, core->pieces);
    for (const tb_piece *p = core->pieces; p < core->pieces + count; to += p++->count * size)
        copy_dense_in(core, job->loops, to,
                      (char *)job->inputs[p->input].tensor->data + p->start * size, p->count * size,
                      ahead);
    return count;
}

/* The same copies between the same buffers, in the same order, for dense operands that need no
 * cast. A tile's buffer follows from its index, so the queues are left out: they would take as long
 * as a tile that suits L1. Pieces share one input buffer. */
STAGE void run_dense_pipeline(tb_core *core, int inputs, bool pieces) {
    const tb_job *job = core->job;
    const tb_loops *loops = job->loops;
    int size = tb_dtype_size(job->call->dtype), out_size = job->out->size, turn = job->pipelined;
    int64_t ahead = core->prefetches ? tb_distance_ahead(core, size) : 0;
    char *memory[TB_MAX_INPUTS + 1], *buffers[TB_MAX_INPUTS + 1][2];
    for (int i = 0; i <= inputs; i++) {
        tb_local *local = i < inputs ? &core->inputs[i] : &core->tile.out;
        *local = tb_buffer_local(core, i, 0, 0);
        buffers[i][0] = local->data;
        buffers[i][1] = tb_buffer_local(core, i, turn, 0).data;
        memory[i] = (i < inputs ? &job->inputs[i] : job->out)->tensor->data;
    }
    int piece_counts[2] = {0};
    tb_tile_place in = {0}, computed = {0}, out;
    do {
        out = computed;
        computed = in;
        in = tb_next_tile(core);
        if (!turn)
            out = computed = in;
        if (pieces && in.count)
            piece_counts[in.index & 1] =
                copy_dense_pieces_in(core, in, buffers[0][in.index & 1], size, ahead);
        for (int i = 0; !pieces && i < inputs && in.count; i++)
            copy_dense_in(core, loops, buffers[i][in.index & 1], memory[i] + in.start * size,
                          in.count * size, ahead);
        if (computed.count) {
            for (int i = 0; i <= inputs; i++) {
                tb_local *local = i < inputs ? &core->inputs[i] : &core->tile.out;
                local->data = buffers[i][computed.index & 1];
                local->count = computed.count;
            }
            tb_enter_tile(core, computed);
            if (pieces && piece_counts[computed.index & 1] > 1)
                cut_into_pieces(core, core->inputs[0]);
            job->op->compute(core, &core->tile);
        }
        if (out.count)
            loops->deliver(memory[inputs] + out.start * out_size, buffers[inputs][out.index & 1],
                           out.count * out_size, job->access, &core->owed);
    } while (in.count || computed.count);
}

void tb_stage_tiles(tb_core *core) {
    const tb_job *job = core->job;
    const tb_op *op = job->op;
    core->prefetches = job->pipelined && job->access & TB_FAR;
    memset(core->queues, 0, job->footprint.slot_count * sizeof *core->queues);
    bool dense = !op->copy_in && !op->declare && !job->footprint.gathers;
    if (core->observer)
        run_pipeline(core, true, op->pieces);
    else if (dense && op->pieces)
        run_dense_pipeline(core, 1, true);
    else if (op->pieces)
        run_pipeline(core, false, true);
    else if (dense && op->inputs == 1) /* as a constant, it unrolls the loops over operands */
        run_dense_pipeline(core, 1, false);
    else if (dense && op->inputs == 2)
        run_dense_pipeline(core, 2, false);
    else
        run_pipeline(core, false, false);
}
