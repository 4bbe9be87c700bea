/* Inside a running job: a model core, its queues, and the tiles that it takes. */
#ifndef KERNELS_MODEL_CORE_H
#define KERNELS_MODEL_CORE_H

#include <stdatomic.h>
#include <stddef.h>

#include "kernels/model/job.h"
#include "kernels/simd/step.h"
#include "tilebench/rows.h"

/* Where a queue's buffers, or a temporary's one, lie in the UB. */
typedef struct {
    int64_t offset, bytes; /* of the first buffer; a second follows it */
    int depth;
    tb_dtype dtype;
} tb_placed_buffer;

struct tb_job {
    const tb_call *call;
    const tb_op *op;            /* for the instruction set */
    struct tb_lowered *lowered; /* holds those two, or is NULL */
    const tb_loops *loops;
    tb_path path;
    bool pipelined;   /* its queues have two buffers */
    bool joins_tiles; /* see tb_may_join_tiles() */
    int threads;
    tb_access access; /* to the output */
    tb_footprint footprint;
    tb_plan plan;
    tb_placed_buffer buffers[TB_MAX_BUFFERS]; /* footprint.slot_count of them */
    int64_t ub_bytes;
    int64_t spare_bytes; /* see tb_core */
    tb_view *inputs, *out;
    int block_bytes; /* the target's */
    bool fetches;    /* a prefetch pays: from memory, or from L3 while there is much to compute */
    /* What cores hand each other. A job that has any runs in two phases, one after the other. */
    int64_t workspace_bytes;
};

/* A queue has two buffers at most. Its counters only rise, and are taken modulo 2. */
typedef struct {
    unsigned busy; /* a bit for each buffer */
    unsigned enqueued, dequeued;
    /* The local tensors that wait. Copied whole, one would stall on the stores that just made it.
     */
    void *data[2];
    int64_t count[2];
    tb_dtype dtype[2];
} tb_queue;

typedef enum {
    TB_CORE_BEGIN,
    TB_STAGE_COPY_IN,
    TB_STAGE_COMPUTE,
    TB_STAGE_COPY_OUT,
    TB_STAGE_END,
    TB_CORE_END
} tb_event;

struct tb_turn;

/* Watches a run, for checked execution and traces. Its functions are called on the core's thread.
 * Runs without one go through a build of the pipeline that has no trace of it. */
typedef struct tb_observer {
    /* A stage begins or ends on core->tile, or the core itself does. The direct path has only
     * Compute. */
    void (*event)(struct tb_observer *self, tb_core *core, tb_event event);
    /* Stands in for every step, the pipeline's own included, and calls tb_core_step() to carry it
     * out. May be NULL. */
    tb_local (*step)(struct tb_observer *self, tb_core *core, const tb_step *step);
    /* Sees each copy of a row operator's tile, before it is made. May be NULL. */
    void (*copied)(struct tb_observer *self, const struct tb_turn *turn, int operand,
                   tb_matrix in_ub);
} tb_observer;

/* One run of a job, which its cores share. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the counter has its own line */
typedef struct {
    const tb_job *job;
    tb_observer *observer;
    char *workspace;
    atomic_bool failed;
    tb_error *error;
    _Alignas(64) _Atomic int64_t shared_next; /* the start of the next tile under a dynamic plan */
} tb_run;

/* What tb_job_observe() is made of. Every core of phase 0 runs before any of phase 1. */
bool tb_run_start(tb_run *run, const tb_job *job, tb_observer *observer, tb_error *error);
void tb_run_cores(tb_run *run, int phase, int first, int end);

struct tb_core {
    tb_run *run;
    const tb_job *job;
    tb_observer *observer;
    int index;
    int phase;    /* 0, or 1 */
    tb_tile tile; /* of the stage that is running */
    char *ub;
    tb_queue queues[TB_MAX_BUFFERS];

    /* Beside the UB, for the model's own use. */
    char *spare;      /* a tile that must be both gathered and cast passes through here */
    tb_piece *pieces; /* these two have room for every input */
    tb_local *inputs;

    /* A chip overlaps the copies of a double-buffered queue with other work. The host's nearest
     * match is to prefetch, during CopyIn, what a later one will read. */
    bool prefetches;
    tb_owed_fetches owed;

    tb_share rest; /* of the core's share, from its next tile on */
    int64_t tiles_taken;
};

typedef struct {
    int64_t index, start, count; /* the count is 0 when there are no tiles left */
} tb_tile_place;

static inline tb_tile_place tb_next_tile(tb_core *core) {
    tb_share *rest = &core->rest;
    tb_tile_place span = {core->tiles_taken++, rest->start, tb_min(rest->tile, rest->length)};
    if (core->job->plan.dynamic) {
        span.start =
            atomic_fetch_add_explicit(&core->run->shared_next, rest->tile, memory_order_relaxed);
        const tb_footprint *footprint = &core->job->footprint;
        int64_t end = footprint->rows.columns ? footprint->rows.count : footprint->elements;
        span.count = tb_max(tb_min(rest->tile, end - span.start), 0);
    } else {
        rest->length -= span.count;
        rest->start += rest->length ? rest->step : 0;
    }
    return span;
}

static inline void tb_enter_tile(tb_core *core, tb_tile_place span) {
    core->tile.index = span.index;
    core->tile.start = span.start;
    core->tile.count = span.count;
}

/* For a gathering operator: lists the pieces of core->tile in core->pieces, and counts them. */
static inline int tb_list_pieces(tb_core *core) {
    const tb_job *job = core->job;
    return job->op->pieces(job->call, core->tile.start, core->tile.count, core->pieces);
}

/* Whether the direct path can transpose straight from the input to the output. */
static inline bool tb_only_transposes(const tb_job *job) {
    tb_dtype dtype = job->call->inputs[0].dtype;
    return job->footprint.transposes && job->op->flags & TB_OP_COPIES && tb_is_dense(job->out) &&
           dtype == job->call->out.dtype;
}

static inline void tb_notify(tb_core *core, tb_event event) {
    if (core->observer)
        core->observer->event(core->observer, core, event);
}

/* For kinds: each runs all of the core's tiles. */
void tb_stage_tiles(tb_core *core);
void tb_direct_elementwise(tb_core *core);
void tb_direct_pieces(tb_core *core);

/* Makes the run fail once it has ended, with the first such message. */
void tb_fail_run(tb_core *core, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Carries a step out, with no observer. One that does not exist for its dtype fails the run. */
tb_local tb_core_step(tb_core *core, const tb_step *step);

#endif
