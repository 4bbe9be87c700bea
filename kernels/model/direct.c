/* The direct path: Compute works straight on global memory. Only what needs a gather, a scatter or
 * a cast passes through the UB. */
#include "kernels/model/transfer.h"

/* From this length on, ending a tile's Compute with the row beats gathering across rows. */
enum { LONG_ROW_BYTES = 1024 };

static bool has_long_rows(const tb_view *view) {
    return view->rank > 1 && tb_has_dense_rows(view) &&
           view->shape[0] * view->size >= LONG_ROW_BYTES;
}

/* The rows that are worth working in place, or 0. Of two row lengths, one divides the other. */
static int64_t shortest_long_row(const tb_job *job) {
    int64_t row = 0;
    if (job->footprint.gathers && !job->footprint.transposes && !job->op->pieces)
        for (const tb_view *view = job->inputs; view <= job->out; view++)
            if (has_long_rows(view) && (!row || view->shape[0] < row))
                row = view->shape[0];
    return row;
}

/* An input that is one number is spread over its buffer once, and stays there. */
static bool stays_in_ub(const tb_job *job, int input) {
    return !job->op->pieces && tb_is_constant(&job->inputs[input]);
}

static void fetch_inputs(tb_core *core) {
    const tb_job *job = core->job;
    tb_dtype dtype = job->call->dtype;
    int64_t used = 0; /* of the one buffer that pieces share */
    for (int p = 0, count = tb_list_pieces(core); p < count; p++) {
        tb_piece piece = core->pieces[p];
        const tb_view *view = &job->inputs[piece.input];
        tb_local *local = &core->inputs[p];
        *local = (tb_local){tb_view_run(view, piece.start, piece.count), piece.count, dtype, 0};
        if (local->data && view->tensor->dtype == dtype)
            continue;
        *local = tb_buffer_local(core, job->op->pieces ? 0 : p, 0, piece.count);
        if (job->op->pieces) {
            *local = tb_slice(*local, used, piece.count);
            used += piece.count;
        }
        if (!stays_in_ub(job, piece.input))
            tb_convert_in(core, view, piece.start, *local);
    }
}

static void compute(tb_core *core) {
    const tb_job *job = core->job;
    tb_tile *tile = &core->tile;
    fetch_inputs(core);
    char *run = tb_view_run(job->out, tile->start, tile->count);
    bool straight = run && job->out->tensor->dtype == job->call->result_dtype &&
                    (!(job->access & TB_STREAMING) || job->op->flags & TB_OP_STREAMS);
    tile->access = straight ? job->access : job->access & TB_FAR;
    tile->out = straight ? (tb_local){run, tile->count, job->call->result_dtype, 0}
                         : tb_buffer_local(core, tb_input_queues(job->call), 0, tile->count);
    job->op->compute(core, tile);
    if (!straight)
        tb_transfer_out(core, tile->out, tile->start);
}

void tb_run_direct(tb_core *core) {
    const tb_job *job = core->job;
    int64_t row = shortest_long_row(job),
            longest = tb_min(core->rest.tile, job->footprint.elements);
    for (int input = 0; job->footprint.gathers && input < tb_input_queues(job->call); input++)
        if (stays_in_ub(job, input))
            tb_transfer_in(core, input, 0, tb_buffer_local(core, input, 0, longest));

    for (tb_span span; (span = tb_next_tile(core)).count;) {
        tb_enter_tile(core, span);
        tb_notify(core, TB_STAGE_COMPUTE);
        for (int64_t at = span.start, end = at + span.count; at < end; at += core->tile.count) {
            core->tile.start = at;
            core->tile.count = row ? tb_min(end - at, row - at % row) : span.count;
            compute(core);
        }
        tb_enter_tile(core, span);
        tb_notify(core, TB_STAGE_END);
    }
}
