/* The order in which a core takes its tiles, and the states that carry a row from one to the next.
 *
 *     whole rows     compute
 *     passes         scan scan scan, finish finish finish
 *     split          scan scan, save | join, finish finish        | ends the first phase
 */
#include <string.h>

#include "kernels/rows/rows.h"

void tb_row_set(tb_matrix output, int64_t row, tb_value value) {
    tb_local to = tb_row(output, row);
    bool whole = tb_dtype_kind(to.dtype) <= TB_KIND_INTEGER && (value.i || value.re == 0);
    tb_isa_at(0)->loops->cast(to.data, to.dtype, whole ? (void *)&value.i : &value.re,
                              whole ? TB_I64 : TB_C128, 1);
}

bool tb_start_turns(tb_turns *turns, tb_core *core) {
    const tb_footprint *footprint = &core->job->footprint;
    const tb_share *share = &core->job->plan.columns[core->index];
    *turns = (tb_turns){core, share, .turn = {TB_WHOLE, .index = -1, .rows = 1},
                        tb_cuts_rows(footprint, share), tb_shares_rows(footprint, share)};
    if (core->phase) /* its turns count on from those of the first */
        turns->turn.index += tb_ceil_div(core->rest.length, core->rest.tile) *
                             tb_ceil_div(share->length, share->tile);
    return !core->phase || (turns->shared && (footprint->rows.element_bytes || !share->start));
}

static void start_pass(tb_turns *turns) {
    tb_turn *turn = &turns->turn;
    turns->rest = *turns->share;
    if (turn->pass == TB_SCAN && !turns->shared) {
        turn->pass = TB_FINISH;
    } else {
        tb_tile_place rows = tb_next_tile(turns->core);
        turn->row = rows.start;
        turn->rows = rows.count;
        turn->pass = !turns->cuts ? TB_WHOLE : turns->core->phase ? TB_FINISH : TB_SCAN;
    }
    if (turn->pass == TB_FINISH && !turns->core->job->footprint.rows.element_bytes)
        turns->rest.length = 0;
}

tb_turn tb_next_turn(tb_turns *turns) {
    tb_turn *turn = &turns->turn;
    tb_share *rest = &turns->rest;
    if (!turn->rows)
        return *turn;
    turn->opens = !rest->length;
    if (turn->opens)
        start_pass(turns);
    turn->index++;
    turn->column = rest->start;
    turn->columns = tb_min(rest->tile, rest->length);
    rest->length -= turn->columns;
    rest->start += rest->length ? rest->step : 0;
    turn->closes = !rest->length;
    return *turn;
}

void tb_enter_turn(tb_core *core, const tb_turn *turn, tb_event stage) {
    int64_t start = turn->row * core->job->footprint.rows.columns + turn->column;
    tb_enter_tile(core, (tb_tile_place){turn->index, start, turn->rows * turn->columns});
    tb_notify(core, stage);
}

/* How many cores before `end` have this core's rows. */
static int parts_before(const tb_core *core, int end) {
    const tb_share *shares = core->job->plan.shares;
    int parts = 0;
    for (int other = 0; other < end; other++)
        parts += tb_same_share(&shares[other], &shares[core->index]);
    return parts;
}

static char *saved_states(const tb_core *core, int part, int64_t row) {
    const tb_row_shape *shape = &core->job->footprint.rows;
    return core->run->workspace + (part * shape->count + row) * shape->state_bytes;
}

/* Parts join in the order of their cores, whichever threads ran those. */
static void join_parts(const tb_core *core, const tb_turn *turn) {
    const tb_job *job = core->job;
    int64_t bytes = job->footprint.rows.state_bytes;
    memcpy(core->spare, saved_states(core, 0, turn->row), turn->rows * bytes);
    for (int part = 1, parts = parts_before(core, job->plan.cores); part < parts; part++)
        for (int64_t r = 0; r < turn->rows; r++)
            job->op->rows->join(job->call, core->spare + r * bytes,
                                saved_states(core, part, turn->row + r));
}

void tb_compute_turn(const tb_turns *turns, const tb_turn *turn, tb_row_tile *tile) {
    tb_core *core = turns->core;
    const tb_job *job = core->job;
    const tb_row_op *op = job->op->rows;
    int64_t state_bytes = turn->rows * op->state_bytes;
    tile->call = job->call;
    tile->first_row = turn->row;
    tile->rows = turn->rows;
    tile->first_column = turn->column;
    tile->columns = turn->columns;
    tile->row_length = job->footprint.rows.columns;
    tile->states = turn->pass == TB_WHOLE ? NULL : core->spare;
    if (turn->pass == TB_WHOLE) {
        op->compute(core, tile);
    } else if (turn->pass == TB_SCAN) {
        if (turn->opens)
            memset(core->spare, 0, state_bytes);
        op->scan(core, tile);
        if (turn->closes && turns->shared)
            memcpy(saved_states(core, parts_before(core, core->index), turn->row), core->spare,
                   state_bytes);
    } else {
        if (turn->opens && turns->shared)
            join_parts(core, turn);
        op->finish(core, tile);
    }
}
