#include "bench/trial/kernel_search.h"

#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/sources/plugins/guard.h"

enum {
    SMALL_SIZES = 130,       /* every size up to this, which is past one repeat of f16 */
    LAST_BOUNDARY = 1 << 12, /* then around each power of two up to this, and around 3 times it */
    SCAN_SIZES = 1024,
};

typedef struct {
    const configuration *configuration;
    tb_job *job;
    uint64_t work;
} run;

/* A kernel cannot tell targets apart, so runs with the same plan and the same rules are alike. */
static uint64_t work_of(const tb_job *job, const tb_config *config) {
    const tb_target *target = config->tiling.target;
    const int64_t rules[] = {target->partial_blocks,
                             target->block_bytes,
                             config->tiling.buffers,
                             config->tiling.path,
                             tb_may_join_tiles(tb_job_footprint(job), &config->tiling),
                             (intptr_t)config->isa,
                             tb_job_store(job),
                             tb_min(config->threads, tb_job_plan(job)->cores)};
    return hash_bytes(plan_hash(tb_job_plan(job)), rules, sizeof rules);
}

/* Of the reasons, too many buffers is the one that lies with the operator. */
static void count_infeasible(kernel_search *s, const trial *t, const tb_tiling *tiling) {
    if ((t->own || tb_fits_queues(&t->footprint, tiling->target, tiling->buffers, &s->why_not)) &&
        !s->infeasible)
        s->why_not = t->why_not;
    s->infeasible++;
}

/* Lists the distinct runs, up to a plan that is faulty. */
static size_t plan_runs(kernel_search *s, trial *t, run *runs) {
    size_t count = 0;
    for (size_t i = 0; i < s->configuration_count && t->verdict < TRIAL_FAULTY; i++) {
        const configuration *c = &s->configurations[i];
        if (!s->path_chosen && c->job.tiling.path == TB_PATH_DIRECT && t->call.op->copy_in)
            continue;
        const tb_row_shape *rows = &t->footprint.rows;
        if (!s->split_chosen && c->job.tiling.split > 1 &&
            (!rows->columns || !rows->state_bytes || c->job.tiling.split > c->job.tiling.cores))
            continue;
        tb_job *job = trial_plan(t, c) == TRIAL_SOUND ? trial_job(t, c, plan_hash(&t->plan)) : NULL;
        if (t->verdict == TRIAL_INFEASIBLE)
            count_infeasible(s, t, &c->job.tiling);
        if (!job)
            continue;
        runs[count] = (run){c, job, work_of(job, &c->job)};
        size_t same = 0;
        while (runs[same].work != runs[count].work)
            same++;
        if (same == count)
            count++;
        else
            tb_job_destroy(job);
    }
    return count;
}

static bool has_failed(const trial *t) {
    return t->verdict == TRIAL_FAULTY || t->verdict == TRIAL_WRONG;
}

static void run_all(kernel_search *s, trial *t) {
    tb_error why_not;
    if (!t->own && !trial_fits(t, 16 * UB_FILLING_BYTES, &why_not) &&
        !trial_fits(t, free_memory(), &why_not))
        die("cannot run %s at this shape: %s", t->call.op->name, why_not.message);
    run *runs = allocate(s->configuration_count, sizeof *runs);
    size_t count = plan_runs(s, t, runs);
    for (int pass = 0; pass < trial_passes(t); pass++) {
        for (size_t i = 0; i < count && !has_failed(t); i++) {
            guard_note_point("checking", &t->workload, runs[i].configuration);
            trial_pass(t, runs[i].configuration, runs[i].job, pass);
        }
    }
    for (size_t i = 0; i < count; i++)
        tb_job_destroy(runs[i].job);
    s->runs += (int64_t)count;
    free(runs);
}

static bool fails(kernel_search *s, const workload *w) {
    trial *t = trial_open(w, s->criteria);
    if (!t->exists && !s->why_not.message[0])
        s->why_not = t->why_not;
    if (t->exists && t->footprint.elements > s->most_elements)
        s->too_large++;
    else if (t->exists)
        run_all(s, t);
    bool failed = has_failed(t);
    if (!failed || s->failing)
        trial_close(failed ? s->failing : t);
    if (failed)
        s->failing = t;
    return failed;
}

static bool fails_at(kernel_search *s, workload w, int64_t size) {
    w.shape = (extents){1, {size}};
    return fails(s, &w);
}

/* Every small size, then one below, at and one above each boundary; 0 after the last. */
static int64_t next_size(int64_t size) {
    if (size < SMALL_SIZES)
        return size + 1;
    for (int64_t power = 128; power <= LAST_BOUNDARY; power *= 2)
        for (int64_t boundary = 2 * power; boundary <= 3 * power; boundary += power)
            if (size <= boundary)
                return tb_max(size + 1, boundary - 1);
    return 0;
}

/* A failure may have begun anywhere above the last size that passed. */
static void shrink(kernel_search *s, int64_t passes) {
    configuration failing = s->failing->configuration;
    s->configurations = &failing;
    s->configuration_count = 1;
    for (int64_t gap; (gap = s->failing->workload.shape.sizes[0] - passes) > 1;) {
        int64_t size = passes + (gap > SCAN_SIZES || passes > 4 * LAST_BOUNDARY ? gap / 2 : 1);
        if (!fails_at(s, s->failing->workload, size))
            passes = size;
    }
    s->configurations = NULL;
}

void search_all_sizes(kernel_search *s, const workload *first, const workload *end) {
    int64_t passes = 0;
    for (int64_t size = 1; size && !s->failing; size = next_size(size)) {
        for (const workload *w = first; w < end && !fails_at(s, *w, size);)
            w++;
        passes = s->failing ? passes : size;
    }
    for (const workload *w = first; w < end && !s->failing; w++)
        fails_at(s, *w, UB_FILLING_BYTES / tb_dtype_size(w->dtype) + 1);
    if (s->failing)
        shrink(s, passes);
}

void search_shapes(kernel_search *s, const workload *first, const workload *end) {
    for (const workload *w = first; w < end && !fails(s, w);)
        w++;
}
