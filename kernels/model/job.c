/* Plans a job, and lays its buffers out in the UB. run.c runs it. */
#include <pthread.h>
#include <stdlib.h>

#include "kernels/model/core.h"
#include "kernels/model/far.h"
#include "kernels/model/machine.h"
#include "tiling/matmul/matmul.h"
#include "tiling/rows/rows.h"

/* A job is too large for glibc's per-thread cache, and malloc's slow path would be an eighth of a
 * small aclnn call. So each thread keeps the memory of one finished job. */
enum { USUAL_JOB_BYTES = 4096 };
static pthread_key_t spare_job;

/* Early, so that a program's own constructors can run jobs. */
__attribute__((constructor(101))) static void make_key(void) {
    pthread_key_create(&spare_job, free);
}

static tb_job *allocate_job(size_t bytes) {
    tb_job *spare = bytes <= USUAL_JOB_BYTES ? pthread_getspecific(spare_job) : NULL;
    if (spare)
        pthread_setspecific(spare_job, NULL);
    return spare ? spare : malloc(tb_max(bytes, USUAL_JOB_BYTES));
}

/* The largest that any core needs. */
static int64_t buffer_bytes(const tb_job *job, const tb_slot *slot) {
    const tb_row_shape *shape = &job->footprint.rows;
    if (!shape->columns)
        return tb_slot_bytes(slot, tb_min(tb_plan_tile(&job->plan), TB_MAX_ELEMENTS),
                             job->block_bytes);
    int64_t bytes = 0;
    for (int core = 0; core < job->plan.cores; core++) {
        tb_area tile = tb_tile_area(&job->plan, core);
        tile = (tb_area){tb_min(tile.rows, shape->count), tb_min(tile.columns, shape->columns)};
        bytes = tb_max(bytes, tb_row_slot_bytes(slot, tile, job->block_bytes));
    }
    return bytes;
}

/* Those of rows start on cache lines, which the host's widest vectors need. */
static void place_buffers(tb_job *job, int depth) {
    tb_buffer buffers[TB_MAX_BUFFERS];
    tb_call_buffers(job->call, buffers);
    int64_t alignment = job->op->rows ? 64 : 1;
    job->ub_bytes = 0;
    for (int i = 0; i < job->footprint.slot_count; i++) {
        const tb_slot *slot = &job->footprint.slots[i];
        tb_placed_buffer *b = &job->buffers[i];
        *b = (tb_placed_buffer){job->ub_bytes, buffer_bytes(job, slot),
                                tb_slot_buffers(slot, depth), buffers[i].dtype};
        job->ub_bytes += (b->depth * b->bytes + alignment - 1) & -alignment;
    }
}

/* Rows that are cut keep their states beside the UB, and in the workspace if cores share them. */
static void size_spare_memory(tb_job *job) {
    const tb_footprint *footprint = &job->footprint;
    const tb_plan *plan = &job->plan;
    job->spare_bytes = job->workspace_bytes = 0;
    if (tb_is_matmul(footprint)) {
        job->workspace_bytes = tb_matmul_workspace_bytes(footprint, plan);
        return;
    }
    if (!plan->columns) {
        if (footprint->gathers || job->op->declare) /* which may give buffers other dtypes */
            job->spare_bytes = tb_min(tb_plan_tile(plan), TB_MAX_ELEMENTS) * footprint->widest;
        return;
    }
    int64_t split = tb_plan_split(plan), rows = footprint->rows.count;
    int64_t state = footprint->rows.state_bytes;
    for (int core = 0; core < plan->cores; core++)
        if (tb_cuts_rows(footprint, &plan->columns[core]))
            job->spare_bytes =
                tb_max(job->spare_bytes, tb_min(plan->shares[core].tile, rows) * state);
    job->workspace_bytes = split > 1 ? split * rows * state : 0;
}

/* Whether a transpose's stores go beyond L2, and lie so far apart as to share few cache sets. */
static bool crowds_cache_sets(const tb_job *job, const tb_target *host) {
    enum { CROWDED_STRIDE = 512 };
    return job->path == TB_PATH_DIRECT && tb_only_transposes(job) &&
           job->footprint.bytes_written > job->plan.cores * host->ub_bytes / 2 &&
           job->inputs->shape[0] * job->out->size % CROWDED_STRIDE == 0;
}

/* A streaming store saves reading the line that it overwrites, but leaves nothing in the cache.
 * That pays once the operands no longer fit there, and never in place, where the line is read
 * anyway. It also pays for a transpose that the caches cannot hold on to. */
static tb_access choose_access(const tb_job *job, const tb_config *config) {
    if (tb_is_matmul(&job->footprint)) /* it comes back to its sums, and does its own prefetching */
        return 0;
    const tb_machine *machine = tb_this_machine();
    bool far = config->cold || (machine && tb_exceeds_caches(&job->footprint, &machine->host));
    bool scattered = machine && crowds_cache_sets(job, &machine->host);
    bool streaming =
        config->store == TB_STORE_AUTO
            ? (far || scattered) && !job->footprint.in_place && tb_has_dense_rows(job->out)
            : config->store == TB_STORE_STREAMING;
    tb_access reading = !far               ? 0
                        : config->in_parts ? TB_FAR | TB_IN_PARTS | TB_READS_IN_PARTS
                                           : tb_far_access();
    return reading | (streaming ? TB_STREAMING : 0);
}

static bool outgrows_own_caches(const tb_job *job) {
    const tb_machine *machine = tb_this_machine();
    int64_t bytes = job->footprint.bytes_read + job->footprint.bytes_written;
    return machine && bytes > tb_min(job->threads, job->plan.cores) * machine->host.ub_bytes;
}

static bool can_run(const tb_op *op, const tb_config *config, tb_error *why_not) {
    if (config->tiling.path == TB_PATH_DIRECT && op->copy_in)
        return tb_fail(why_not, "%s has its own CopyIn and CopyOut, so it has no direct path",
                       op->name);
    if (config->tiling.buffers > 2)
        return tb_fail(why_not, "a queue has 1 or 2 buffers, not %d", config->tiling.buffers);
    return config->isa->supported() || tb_fail(why_not, "this CPU has no %s", config->isa->name);
}

tb_job *tb_job_create(const tb_call *call, const tb_config *config, tb_error *why_not) {
    if (!can_run(call->op, config, why_not))
        return NULL;
    const tb_op_kind *kind = tb_kind_of(call->op);
    bool lowers = kind->views_of;
    size_t views = tb_max((lowers ? TB_MAX_INPUTS : call->input_count) + 1, kind->views);
    size_t bytes = sizeof(tb_job) + views * sizeof(tb_view) +
                   TB_SHARES_PER_CORE * tb_max(config->tiling.cores, 0) * sizeof(tb_share);
    tb_job *job = allocate_job(bytes + lowers * sizeof(tb_lowered));
    if (!job) {
        tb_fail(why_not, "out of memory");
        return NULL;
    }
    job->op = tb_op_for_isa(call->op, config->isa);
    job->lowered = lowers ? (tb_lowered *)((char *)job + bytes) : NULL;
    if (lowers) {
        call = tb_lower(call, job->op, job->lowered);
        job->op = call->op;
    }
    job->inputs = (tb_view *)(job + 1);
    job->out = job->inputs + call->input_count;
    job->plan.shares = (tb_share *)(job->inputs + views);
    tb_kind_of(call->op)->footprint(call, &job->footprint, job->inputs);
    if (!tb_plan_make(&job->footprint, &config->tiling, &job->plan, why_not)) {
        free(job);
        return NULL;
    }

    job->call = call;
    job->loops = config->isa->loops;
    job->path = config->tiling.path;
    job->pipelined = config->tiling.buffers == 2;
    job->joins_tiles = tb_may_join_tiles(&job->footprint, &config->tiling);
    job->threads = config->threads;
    job->access = choose_access(job, config);
    job->fetches = job->access & TB_FAR || (job->footprint.laborious && outgrows_own_caches(job));
    job->block_bytes = config->tiling.target->block_bytes;
    place_buffers(job, config->tiling.buffers);
    size_spare_memory(job);
    return job;
}

void tb_job_destroy(tb_job *job) {
    if (pthread_getspecific(spare_job) || pthread_setspecific(spare_job, job))
        free(job);
}

const tb_plan *tb_job_plan(const tb_job *job) {
    return &job->plan;
}

const tb_footprint *tb_job_footprint(const tb_job *job) {
    return &job->footprint;
}

tb_store tb_job_store(const tb_job *job) {
    return job->access & TB_STREAMING ? TB_STORE_STREAMING : TB_STORE_CACHED;
}
