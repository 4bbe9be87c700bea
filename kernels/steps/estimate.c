#include "kernels/steps/estimate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A long share is timed at this many tiles and at twice as many, and the rest is like those. */
enum { SAMPLE_TILES = 16, REPEAT_BYTES = 256 };

typedef struct {
    tb_observer observer;
    tb_timeline timeline;
    tb_span_sink *sink;
    const tb_target *target;
    int core;
    tb_signal ready[TB_MAX_BUFFERS][2];
    bool owes_compute; /* this tile's Compute has taken no vector step */
} layout;

bool tb_is_timed_by_steps(const tb_op *op) {
    for (int i = 0; tb_isa_at(i); i++)
        for (const tb_op *const *own = tb_isa_at(i)->loops->ops; *own; own++)
            if (*own == op)
                return false;
    return tb_kind_of(op) == &tb_elementwise_kind || tb_kind_of(op) == &tb_gathering_kind;
}

static void spend_on_vector(layout *l, tb_pipe_span span, int cycles) {
    span.pipe = TB_PIPE_V;
    tb_issue(&l->timeline, TB_PIPE_V);
    tb_spend_on_vector(&l->timeline, span, cycles * tb_ceil_div(span.bytes, REPEAT_BYTES));
    l->owes_compute = false;
}

/* A Compute that works through pointers shows no steps, and declares how many it stands for. */
static void settle_compute(layout *l, const tb_core *core) {
    const tb_footprint *footprint = &core->job->footprint;
    if (l->owes_compute)
        spend_on_vector(
            l, (tb_pipe_span){.name = "Compute", .bytes = core->tile.count * footprint->widest},
            footprint->vector_steps);
}

static tb_local queue_step(layout *l, tb_core *core, const tb_step *step) {
    tb_local local = tb_core_step(core, step);
    int buffer = step->index & (TB_MAX_BUFFERS - 1);
    if (step->kind == TB_TEMP || buffer >= core->job->footprint.slot_count)
        return local;
    const tb_placed_buffer *placed = &core->job->buffers[buffer];
    bool second = (char *)local.data >= core->ub + placed->offset + placed->bytes;
    bool in = core->job->footprint.slots[buffer].kind == TB_SLOT_IN;
    tb_pipe fills = in ? TB_PIPE_MTE2 : TB_PIPE_V, takes = in ? TB_PIPE_V : TB_PIPE_MTE3;
    tb_pipe pipe = step->kind == TB_ALLOC || step->kind == TB_ENQUEUE ? fills : takes;
    if (step->kind == TB_ALLOC || step->kind == TB_DEQUEUE) {
        tb_wait_for(&l->timeline, pipe, &l->ready[buffer][second]);
        return local;
    }
    if (pipe == TB_PIPE_V)
        settle_compute(l, core);
    l->ready[buffer][second] = tb_signal_after(&l->timeline, pipe);
    return local;
}

static int64_t bytes_of(tb_local local) {
    return local.data && local.count > 0 ? local.count * tb_dtype_bits(local.dtype) / 8 : 0;
}

static tb_local on_step(tb_observer *observer, tb_core *core, const tb_step *step) {
    layout *l = (layout *)observer;
    if (!tb_is_known_step(step))
        return step->to;
    if (step->kind < TB_COPY_IN)
        return queue_step(l, core, step);
    tb_pipe_span span = {.name = tb_step_forms[step->kind].name,
                         .site = {step->file, step->line},
                         .bytes = tb_max(bytes_of(step->to), bytes_of(step->a))};
    if (step->kind <= TB_COPY_OUT) {
        span.pipe = step->kind == TB_COPY_IN ? TB_PIPE_MTE2 : TB_PIPE_MTE3;
        uint64_t start = (uint64_t)step->number * tb_dtype_size(step->to.dtype);
        tb_issue(&l->timeline, span.pipe);
        tb_spend_on_copy(&l->timeline, span, start % l->target->burst_bytes == 0);
        return step->to;
    }
    /* As the same calls in the table of kernels/ascendc. */
    bool slow = step->kind == TB_DIV || step->kind == TB_EXP || step->kind == TB_LOG ||
                step->kind == TB_SQRT || step->result;
    spend_on_vector(l, span, step->kind == TB_TANH ? 10 : slow ? 2 : 1);
    if (step->result) {
        tb_signal made = tb_signal_after(&l->timeline, TB_PIPE_V);
        tb_wait_for(&l->timeline, TB_PIPE_S, &made);
        *step->result = tb_real(0);
    }
    return step->to;
}

static void on_event(tb_observer *observer, tb_core *core, tb_event event) {
    layout *l = (layout *)observer;
    if (event == TB_CORE_BEGIN) {
        memset(core->ub, 0, core->job->ub_bytes);
        memset(l->ready, 0, sizeof l->ready);
        tb_timeline_begin(&l->timeline, l->target, l->core, l->sink);
    }
    settle_compute(l, core);
    l->owes_compute = event == TB_STAGE_COMPUTE;
}

/* The call again, with addresses that read as zeros, for a kernel that looks at its tensors. */
typedef struct {
    tb_call call;
    tb_tensor *inputs;
    void *zeros;
    int64_t bytes;
    tb_job *job;
} stand_in;

static int64_t reach_of(const tb_tensor *t) {
    int64_t elements = 1;
    for (int d = 0; d < t->rank; d++)
        elements += tb_max(t->shape[d] - 1, 0) * llabs(t->strides[d]);
    return elements * tb_dtype_size(t->dtype);
}

static bool open_stand_in(stand_in *s, const tb_call *call, const tb_tiling *tiling) {
    *s = (stand_in){*call, calloc(call->input_count, sizeof *s->inputs), MAP_FAILED,
                    .bytes = reach_of(&call->out)};
    for (int i = 0; i < call->input_count; i++)
        s->bytes = tb_max(s->bytes, reach_of(&call->inputs[i]));
    s->zeros = mmap(NULL, 2 * s->bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!s->inputs)
        return false;
    s->call.inputs = s->inputs;
    s->call.out.data = s->zeros == MAP_FAILED ? NULL : (char *)s->zeros + s->bytes;
    for (int i = 0; i < call->input_count; i++) {
        s->inputs[i] = call->inputs[i];
        s->inputs[i].data = s->call.out.data;
    }
    tb_config config = {*tiling, .threads = 1, .isa = tb_isa_best()};
    config.tiling.path = TB_PATH_STAGED;
    tb_error why_not;
    s->job = tb_job_create(&s->call, &config, &why_not);
    return s->job;
}

static void close_stand_in(stand_in *s) {
    if (s->job)
        tb_job_destroy(s->job);
    if (s->zeros != MAP_FAILED)
        munmap(s->zeros, 2 * s->bytes);
    free(s->inputs);
}

/* Of a longer share, takes the last `tiles` whole tiles and the short one. */
static bool lay_out(layout *l, const tb_job *job, tb_share share, int64_t tiles) {
    int64_t skipped = tb_max(share.length / share.tile - tiles, 0);
    share.start += skipped * share.step;
    share.length -= skipped * share.tile;
    tb_job one = *job;
    one.plan = (tb_plan){.cores = 1, .shares = &share};
    tb_error error;
    return share.tile <= tb_plan_tile(&job->plan) && tb_job_observe(&one, &l->observer, &error);
}

static const tb_share *slowest_share(const tb_footprint *footprint, const tb_tiling *tiling,
                                     const tb_plan *plan) {
    const tb_share *slowest = plan->shares;
    double most = 0;
    for (const tb_share *share = plan->shares; share < plan->shares + plan->cores; share++) {
        double us = tb_share_estimate(footprint, tiling->target, tiling->buffers, 1, share).core_us;
        slowest = us > most ? share : slowest;
        most = us > most ? us : most;
    }
    return slowest;
}

static bool time_share(const tb_job *job, const tb_target *target, const tb_share *share,
                       tb_timeline *sum) {
    layout l = {{on_event, on_step}, .target = target};
    if (!lay_out(&l, job, *share, 2 * SAMPLE_TILES))
        return false;
    int64_t more_tiles = tb_max(share->length / share->tile - 2 * SAMPLE_TILES, 0);
    double more = (double)more_tiles / SAMPLE_TILES;
    tb_timeline_append(sum, &l.timeline, 1 + more);
    if (more_tiles && lay_out(&l, job, *share, SAMPLE_TILES))
        tb_timeline_append(sum, &l.timeline, -more);
    return true;
}

tb_estimate tb_call_estimate(const tb_call *call, const tb_footprint *footprint,
                             const tb_tiling *tiling, const tb_plan *plan) {
    if (!tb_is_timed_by_steps(call->op) || !plan->cores)
        return tb_plan_estimate(footprint, tiling, plan);
    stand_in s;
    tb_timeline slowest = {0};
    bool timed =
        open_stand_in(&s, call, tiling) &&
        time_share(s.job, tiling->target, slowest_share(footprint, tiling, plan), &slowest);
    close_stand_in(&s);
    return timed ? tb_timeline_estimate(&slowest, plan->cores, footprint)
                 : tb_plan_estimate(footprint, tiling, plan);
}

void tb_call_spans(const tb_call *call, const tb_tiling *tiling, const tb_plan *plan,
                   int64_t most_tiles, tb_span_sink *sink) {
    stand_in s;
    layout l = {{on_event, on_step}, .sink = sink, .target = tiling->target};
    bool laid = open_stand_in(&s, call, tiling);
    for (; laid && l.core < plan->cores; l.core++) {
        tb_share share = plan->shares[l.core];
        share.length =
            tb_min(share.length, tb_min(most_tiles, share.length / share.tile + 1) * share.tile);
        laid = lay_out(&l, s.job, share, most_tiles);
    }
    close_stand_in(&s);
}
