/* The staged path for rows: every tile passes through the UB, by way of the queues. Weights stay
 * there for as long as the core's columns do not change. */
#include "kernels/model/transfer.h"
#include "kernels/rows/rows.h"

typedef struct {
    tb_turns turns;
    int operands;
    bool keeps_weights;
    unsigned fetched, held; /* the inputs that are kept: copied in, and dequeued too */
    tb_local locals[TB_MAX_OPERANDS];
} pipeline;

static inline __attribute__((always_inline)) tb_local
step(tb_core *core, tb_step_kind kind, int queue, int64_t count, tb_local local) {
    return core->observer ? tb_buffer_step(core, kind, queue, count, local, NULL, 0)
                          : tb_transfer_step(core, &(tb_step){kind, queue, count, .to = local});
}

static unsigned bit_if_kept(const pipeline *p, const tb_job *job, int input) {
    return (unsigned)(p->keeps_weights && job->footprint.slots[input].spans == TB_EACH_COLUMN)
           << input;
}

static void copy_in(pipeline *p, const tb_turn *turn) {
    tb_core *core = p->turns.core;
    const tb_job *job = core->job;
    for (int i = 0; i < job->call->input_count; i++) {
        if (!tb_turn_uses(job, turn, i) || p->fetched >> i & 1)
            continue;
        tb_local local = step(core, TB_ALLOC, i, tb_ub_count(job, turn, i), tb_none());
        tb_copy_rows(core, turn, i, tb_in_ub(job, turn, i, local));
        step(core, TB_ENQUEUE, i, 0, local);
        p->fetched |= bit_if_kept(p, job, i);
    }
}

/* A chip copies the next tile in during Compute. The host's nearest match is to prefetch it. */
static const void *upcoming(const tb_job *job, const tb_turn *next) {
    return job->fetches && next->rows && next->columns && !job->footprint.gathers
               ? tb_address_of(job, 0, next->row, next->column)
               : NULL;
}

static void compute(pipeline *p, const tb_turn *turn, const tb_turn *next) {
    tb_core *core = p->turns.core;
    const tb_job *job = core->job;
    int inputs = job->call->input_count;
    tb_row_tile tile = {.upcoming = upcoming(job, next)};
    for (int i = 0; i < p->operands; i++) {
        if (!tb_turn_uses(job, turn, i))
            continue;
        if (i >= inputs)
            p->locals[i] = step(core, TB_ALLOC, i, tb_ub_count(job, turn, i), tb_none());
        else if (!(p->held >> i & 1))
            p->locals[i] = step(core, TB_DEQUEUE, i, 0, tb_none());
        p->held |= bit_if_kept(p, job, i);
        *tb_tile_operand(&tile, job->call, i) = tb_in_ub(job, turn, i, p->locals[i]);
    }
    tb_compute_turn(&p->turns, turn, &tile);
    for (int i = 0; i < p->operands; i++)
        if (tb_turn_uses(job, turn, i) && !(p->held >> i & 1))
            step(core, i < inputs ? TB_FREE : TB_ENQUEUE, i, 0, p->locals[i]);
}

static void copy_out(const pipeline *p, const tb_turn *turn) {
    tb_core *core = p->turns.core;
    const tb_job *job = core->job;
    for (int i = job->call->input_count; i < p->operands; i++) {
        tb_local local = step(core, TB_DEQUEUE, i, 0, tb_none());
        if (tb_turn_stores(job, turn, i))
            tb_copy_rows(core, turn, i, tb_in_ub(job, turn, i, local));
        step(core, TB_FREE, i, 0, local);
    }
}

static void run_stage(pipeline *p, tb_event stage, const tb_turn *turn, const tb_turn *next) {
    if (!turn->rows || (stage == TB_STAGE_COPY_IN && !turn->columns) ||
        (stage == TB_STAGE_COPY_OUT && turn->pass == TB_SCAN))
        return;
    tb_enter_turn(p->turns.core, turn, stage);
    if (stage == TB_STAGE_COPY_IN)
        copy_in(p, turn);
    else if (stage == TB_STAGE_COMPUTE)
        compute(p, turn, next);
    else
        copy_out(p, turn);
    tb_notify(p->turns.core, TB_STAGE_END);
}

/* With two buffers the stages are a turn apart, as in model/staged.c. */
void tb_stage_rows(tb_core *core) {
    const tb_job *job = core->job;
    pipeline p = {.operands = job->call->input_count + tb_op_outputs(job->op)};
    if (!tb_start_turns(&p.turns, core))
        return;
    p.keeps_weights = p.turns.share->length <= p.turns.share->tile;
    for (int buffer = 0; buffer < job->footprint.slot_count; buffer++)
        core->queues[buffer] = (tb_queue){0};
    tb_turn next = tb_next_turn(&p.turns), in = {0}, computed = {0}, out;
    do {
        out = computed;
        computed = in;
        in = next;
        next = tb_next_turn(&p.turns);
        if (!job->pipelined)
            out = computed = in;
        run_stage(&p, TB_STAGE_COPY_IN, &in, &next);
        run_stage(&p, TB_STAGE_COMPUTE, &computed, &next);
        run_stage(&p, TB_STAGE_COPY_OUT, &out, &next);
    } while (in.rows || computed.rows);
    for (int i = 0; i < job->call->input_count; i++)
        if (p.held >> i & 1)
            step(core, TB_FREE, i, 0, p.locals[i]);
}
