/* Proves the plans of one case, or runs its kernels. */
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/search/state.h"

/* NULL if the workload cannot exist at these sizes. */
static const tb_footprint *footprint_at(search *s, const workload *w, const extents *at) {
    known_footprint *known = &s->known[at->sizes[0] % KNOWN_FOOTPRINTS];
    if (known->workload == w && !compare_sizes(&known->at, at))
        return &known->footprint;
    pool storage = {0};
    workload sized = with_sizes(w, &s->letters, at, &storage);
    tb_error ignored, *why_not = *s->result.why_not.message ? &ignored : &s->result.why_not;
    known->workload = workload_footprint(&sized, &known->footprint, why_not) ? w : NULL;
    known->at = *at;
    pool_free(&storage);
    return known->workload ? &known->footprint : NULL;
}

/* Gives the configuration that fails, or NULL, as run_kernels() does. */
static const configuration *prove_plans(search *s, const workload *w, const extents *at,
                                        configuration_range range) {
    search_result *r = &s->result;
    const tb_footprint *footprint = footprint_at(s, w, at);
    for (const configuration *c = range.first; footprint && c < range.end; c++) {
        trial_verdict verdict = trial_plan_for(s->prover, footprint, &c->job.tiling);
        if (verdict != TRIAL_INFEASIBLE)
            r->checked++;
        else if (!r->infeasible++)
            r->why_not = s->prover->why_not;
        if (verdict == TRIAL_FAULTY) {
            s->latest.diagnostic = (tb_diagnostic){.fault = s->prover->faults[0]};
            return c;
        }
    }
    return NULL;
}

typedef struct {
    planned_job job;
    uint64_t work;
} run;

/* A kernel cannot tell targets apart, so runs with the same plan and the same rules are alike. */
static uint64_t work_of(const trial *t, const planned_job *job) {
    const tb_config *config = &job->configuration->job;
    const tb_target *target = config->tiling.target;
    const int64_t rules[] = {target->partial_blocks,
                             target->block_bytes,
                             config->tiling.buffers,
                             config->tiling.path,
                             tb_may_join_tiles(&t->footprint, &config->tiling),
                             (intptr_t)config->isa,
                             job->store,
                             tb_min(config->threads, t->plan.cores)};
    return hash_bytes(job->plan_hash, rules, sizeof rules);
}

static bool is_asked_for(const search_request *request, const trial *t, const tb_tiling *tiling) {
    const tb_row_shape *rows = &t->footprint.rows;
    bool can_split = (tb_is_matmul(&t->footprint) || (rows->columns && rows->state_bytes)) &&
                     tiling->split <= tiling->cores;
    return (request->path_chosen || tiling->path != TB_PATH_DIRECT || !t->call.op->copy_in) &&
           (request->split_chosen || tiling->split <= 1 || can_split);
}

/* Of the reasons, too many buffers is the one that lies with the operator. */
static void count_infeasible(search_result *r, const trial *t, const tb_tiling *tiling) {
    if (tb_fits_queues(&t->footprint, tiling->target, tiling->buffers, &r->why_not) &&
        !r->infeasible)
        r->why_not = t->why_not;
    r->infeasible++;
}

static bool is_at_fault(const trial *t) {
    return t->verdict >= TRIAL_FAULTY;
}

/* Plans them all first, to leave out runs that are alike and to change the data least often. */
static const configuration *run_jobs(search *s, trial *t, configuration_range range) {
    run *runs = allocate(range.end - range.first, sizeof *runs);
    size_t count = 0;
    const configuration *latest = NULL;
    for (const configuration *c = range.first; c < range.end && !is_at_fault(t); c++) {
        if (!is_asked_for(&s->request, t, &c->job.tiling))
            continue;
        latest = c;
        planned_job job = {.configuration = c};
        if (trial_plan(t, c) == TRIAL_SOUND)
            trial_job(t, c, plan_hash(&t->plan), &job);
        if (t->verdict == TRIAL_INFEASIBLE)
            count_infeasible(&s->result, t, &c->job.tiling);
        if (t->verdict != TRIAL_SOUND)
            continue;
        runs[count] = (run){job, work_of(t, &job)};
        size_t same = 0;
        while (runs[same].work != runs[count].work)
            same++;
        count += same == count;
    }
    for (int pass = 0; pass < trial_passes(t); pass++) {
        for (size_t i = 0; i < count && !is_at_fault(t); i++) {
            latest = runs[i].job.configuration;
            trial_pass(t, &runs[i].job, pass);
        }
    }
    free(runs);
    s->result.checked += (int64_t)count;
    if (t->verdict == TRIAL_UNABLE)
        s->error = t->why_not;
    return is_at_fault(t) && t->verdict != TRIAL_UNABLE ? latest : NULL;
}

/* A small one needs no look at the free memory. */
static bool has_room(search *s, const trial *t) {
    tb_error why_not;
    return trial_fits(t, 16 * UB_FILLING_BYTES, &why_not) ||
           trial_fits(t, free_memory(), &why_not) ||
           tb_fail(&s->error, "cannot run %s at this shape: %s", t->call.op->name, why_not.message);
}

static const configuration *run_kernels(search *s, const workload *w, const search_case *c,
                                        configuration_range range) {
    const configuration *failing = NULL;
    pool storage = {0};
    workload sized = with_sizes(w, &s->letters, &c->at, &storage);
    trial *t = trial_open(&sized, s->request.criteria);
    if (!t->exists && !*s->result.why_not.message)
        s->result.why_not = t->why_not;
    if (t->exists && t->footprint.elements > s->request.most_elements)
        s->result.too_large++;
    else if (t->exists && has_room(s, t))
        failing = run_jobs(s, t, range);
    if (failing) {
        free(s->latest.reason);
        s->latest.reason = trial_reason(t, "\n  ");
        s->latest.diagnostic =
            t->verdict == TRIAL_FAULTY ? (tb_diagnostic){.fault = t->faults[0]} : t->diagnostic;
    }
    trial_close(t);
    pool_free(&storage);
    return failing;
}

case_verdict attempt(search *s, const search_case *c) {
    const search_request *all = &s->request;
    const workload *w = c->workload ? c->workload : all->workloads;
    const workload *end = w + (c->workload ? 1 : all->workload_count);
    int64_t checked = s->result.checked;
    for (; w < end && !*s->error.message; w++) {
        if (!c->workload && !is_in_hand(s, w))
            continue;
        configuration_range range =
            c->configuration ? configurations_for(c->configuration, 1, w)
                             : configurations_for(all->configurations, all->configuration_count, w);
        const configuration *failing =
            all->runs_kernels ? run_kernels(s, w, c, range) : prove_plans(s, w, &c->at, range);
        if (failing) {
            s->latest.where = (search_case){c->at, w, failing, c->passes_to};
            const char *fault = s->latest.diagnostic.fault.name;
            bool hangs = !strcmp(fault, "hang") || !strcmp(fault, "endless-loop");
            return hangs ? CASE_HANGS : CASE_FAULTY;
        }
    }
    return s->result.checked > checked ? CASE_SOUND : CASE_INFEASIBLE;
}
