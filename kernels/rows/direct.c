/* The direct path for rows: Compute works straight on global memory. Only what needs a gather, a
 * scatter or a cast passes through the UB. */
#include <assert.h>

#include "kernels/model/transfer.h"
#include "kernels/rows/rows.h"

static bool has_one_pitch(const tb_view *across, const tb_turn *turn) {
    return across->rank == 1 || turn->row % across->shape[0] + turn->rows <= across->shape[0];
}

/* Whether the operand's part in this turn is rows of its own dtype, at one pitch. */
static bool is_matrix(const tb_job *job, const tb_turn *turn, int operand) {
    const tb_view *along = tb_along(job, operand), *across = tb_across(job, operand);
    const tb_slot *slot = &job->footprint.slots[operand];
    if (slot->kind == TB_SLOT_OUT && !tb_turn_stores(job, turn, operand))
        return false;
    if (along->tensor->dtype != job->buffers[operand].dtype || !tb_is_dense(along))
        return false;
    if (slot->spans == TB_EACH_ROW)
        return tb_is_dense(across);
    /* An operator that cannot stream leaves that to CopyOut. */
    if (slot->kind == TB_SLOT_OUT && job->access & TB_STREAMING &&
        !(job->op->flags & TB_OP_STREAMS))
        return false;
    return has_one_pitch(across, turn);
}

/* The same with rows and columns changed round, for an operator that takes its input so. */
static bool is_crossed_matrix(const tb_job *job, const tb_turn *turn) {
    const tb_view *along = tb_along(job, 0);
    return job->op->flags & TB_OP_CROSSES && job->footprint.rows.side_by_side > 1 &&
           along->rank == 1 && along->tensor->dtype == job->buffers[0].dtype &&
           has_one_pitch(tb_across(job, 0), turn);
}

static tb_matrix in_place(const tb_job *job, const tb_turn *turn, int operand) {
    const tb_view *across = tb_across(job, operand);
    tb_slot_span span = job->footprint.slots[operand].spans;
    tb_local first = {tb_address_of(job, operand, turn->row, turn->column),
                      span == TB_EACH_ROW ? 1 : turn->columns, job->buffers[operand].dtype, 0};
    return (tb_matrix){first, span == TB_EACH_COLUMN ? 0 : across->strides[0] / across->size};
}

/* A plan cuts rows so that they fit the UB. Where none of them goes there, an operator that would
 * repeat its arithmetic in a second pass takes them whole, unless a tile was asked for. */
static bool needs_no_cuts(const tb_turns *turns, int operands) {
    const tb_job *job = turns->core->job;
    bool whole = turns->cuts && !turns->shared && job->joins_tiles &&
                 job->footprint.slot_count == operands && !(job->access & TB_STREAMING);
    const tb_turn all = {TB_WHOLE, .rows = job->footprint.rows.count};
    for (int i = 0; whole && i < operands; i++)
        whole = is_matrix(job, &all, i);
    return whole;
}

void tb_direct_rows(tb_core *core) {
    const tb_job *job = core->job;
    int inputs = job->call->input_count, operands = inputs + tb_op_outputs(job->op);
    assert(inputs >= 1 && operands > inputs);
    int64_t weights_at[TB_MAX_INPUTS] = {-1, -1, -1, -1}; /* the first column that the UB holds */
    tb_turns turns;
    if (!tb_start_turns(&turns, core))
        return;
    const int64_t columns = job->footprint.rows.columns;
    const tb_share whole = {0, columns, columns, columns};
    if (needs_no_cuts(&turns, operands)) {
        turns.share = &whole;
        turns.cuts = false;
    }
    for (tb_turn turn; (turn = tb_next_turn(&turns)).rows;) {
        tb_enter_turn(core, &turn, TB_STAGE_COMPUTE);
        tb_row_tile tile;
        tile.in[0] = (tb_matrix){0};
        unsigned copied = 0;
        tb_access crossed = 0;
        for (int i = 0; i < operands; i++) {
            tb_matrix *m = tb_tile_operand(&tile, job->call, i);
            if (!tb_turn_uses(job, &turn, i)) {
                *m = (tb_matrix){0};
            } else if (is_matrix(job, &turn, i)) {
                *m = in_place(job, &turn, i);
            } else if (!i && is_crossed_matrix(job, &turn)) {
                *m = in_place(job, &turn, i);
                m->first.count = turn.rows;
                m->pitch = tb_along(job, i)->strides[0] / tb_along(job, i)->size;
                crossed = TB_CROSSED;
            } else {
                *m = tb_in_ub(job, &turn, i, tb_buffer_local(core, i, 0, 0));
                copied |= 1U << i;
                if (i < inputs && weights_at[i] != turn.column)
                    tb_copy_rows(core, &turn, i, *m);
                if (job->footprint.slots[i].spans == TB_EACH_COLUMN)
                    weights_at[i] = turn.column;
            }
        }
        tile.access = crossed | (copied >> inputs & 1 ? job->access & TB_FAR : job->access);
        tile.upcoming = job->fetches && !(copied & 1) ? tile.in[0].first.data : NULL;
        tb_compute_turn(&turns, &turn, &tile);
        for (int i = inputs; i < operands; i++)
            if (copied >> i & 1 && tb_turn_stores(job, &turn, i))
                tb_copy_rows(core, &turn, i, tile.out[i - inputs]);
        tb_notify(core, TB_STAGE_END);
    }
}
