/* Asks a policy for a plan, and checks it. */
#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/front.h"
#include "kernels/steps/estimate.h"

enum { MOST_HANGS = 2, ESTIMATE_SECONDS = 10 };

trial_verdict trial_check(trial *t, const tb_footprint *footprint, const tb_tiling *tiling) {
    t->fault_count =
        tb_plan_faults(footprint, tiling->target, tiling->buffers, &t->plan, t->faults);
    return t->verdict = t->fault_count ? TRIAL_FAULTY : TRIAL_SOUND;
}

uint64_t plan_hash(const tb_plan *plan) {
    size_t bytes = plan->cores * sizeof *plan->shares;
    uint64_t hash = 2 * plan->excess + plan->dynamic + ((uint64_t)plan->order << 60);
    for (int side = 0; side < tb_plan_rank(plan); side++)
        hash = hash_bytes(hash, tb_plan_side(plan, side), bytes);
    return hash;
}

trial_verdict fail_planning(trial *t) {
    const tb_diagnostic *d = &t->diagnostic;
    if (d->could_not_run)
        return conclude(t, false);
    t->plan = (tb_plan){.shares = t->shares};
    t->faults[0] = d->fault;
    t->fault_count = 1;
    if (!strcmp(d->fault.name, "endless-loop"))
        t->faults->name = "hang";
    if (d->site.file)
        tb_fail(&t->faults->detail, "%s:%d: %s", d->site.file, d->site.line,
                d->fault.detail.message);
    return t->verdict = TRIAL_FAULTY;
}

bool fail_as_impure(trial *t, const tb_policy *policy) {
    return tb_fail(found_fault(t, "impure", NULL),
                   "%s gave another answer when asked again, and must be a pure function",
                   policy->name);
}

/* The pointers are NULL for the trial's own, since only those reach its twin. */
typedef struct {
    const tb_footprint *footprint;
    const tb_tiling *tiling;
    bool is_feasible;
} question;

static bool ask_twice(trial *t, void *state) {
    question *q = state;
    const tb_footprint *footprint = q->footprint ? q->footprint : &t->footprint;
    const tb_tiling *tiling = q->tiling ? q->tiling : &t->configuration.job.tiling;
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        q->is_feasible = tb_plan_make(footprint, tiling, &t->plan, &t->why_not);
        hashes[i] = q->is_feasible ? plan_hash(&t->plan) : 0;
    }
    return hashes[0] == hashes[1] || fail_as_impure(t, tiling->policy);
}

/* Each hang takes a second to find, and a sweep asks often. */
static bool ask_plugin(trial *t, const tb_policy *policy, question *q) {
    int *hangs = plugin_hangs(policy);
    if (*hangs >= MOST_HANGS)
        return tb_fail(found_fault(t, "hang", NULL), "%s hung %d times, and is not asked again",
                       policy->name, MOST_HANGS);
    const task about = {policy->name, .state = q, sizeof *q, PLANNING_SECONDS};
    if (trial_call_for_plan(t, about, ask_twice))
        return true;
    *hangs += !strcmp(t->diagnostic.fault.name, "endless-loop");
    return false;
}

static trial_verdict plan(trial *t, const tb_footprint *footprint, const tb_tiling *tiling,
                          question q) {
    t->plan.shares = t->shares;
    t->fault_count = 0;
    if (!is_from_plugin(tiling->policy))
        q.is_feasible = tb_plan_make(footprint, tiling, &t->plan, &t->why_not);
    else if (!ask_plugin(t, tiling->policy, &q))
        return fail_planning(t);
    return t->verdict = q.is_feasible ? trial_check(t, footprint, tiling) : TRIAL_INFEASIBLE;
}

trial_verdict trial_plan_for(trial *t, const tb_footprint *footprint, const tb_tiling *tiling) {
    if (is_in_worker(t->worker) || !is_from_plugin(tiling->policy))
        return plan(t, footprint, tiling, (question){footprint, tiling});
    tb_footprint usual = t->footprint;
    t->footprint = *footprint;
    t->configuration.job.tiling = *tiling;
    plan(t, footprint, tiling, (question){0});
    t->footprint = usual;
    return t->verdict;
}

trial_verdict plan_by_policy(trial *t) {
    t->is_isolated |= is_from_plugin(t->configuration.job.tiling.policy);
    return plan(t, &t->footprint, &t->configuration.job.tiling, (question){0});
}

tb_estimate trial_estimate(const trial *t) {
    return t->has_estimate
               ? t->estimate
               : tb_call_estimate(&t->call, &t->footprint, &t->configuration.job.tiling, &t->plan);
}

static bool estimate_here(trial *t, void *estimate) {
    if (t->spans)
        tb_call_spans(&t->call, &t->configuration.job.tiling, &t->plan, t->most_spans, t->spans);
    *(tb_estimate *)estimate = trial_estimate(t);
    return true;
}

trial_verdict trial_make_estimate(trial *t) {
    const task about = {"the kernel", .state = &t->estimate, sizeof t->estimate, ESTIMATE_SECONDS,
                        .may_spoil = true};
    t->has_estimate =
        t->has_estimate || trial_call(t, is_from_plugin(t->call.op), about, estimate_here);
    return t->has_estimate ? (t->verdict = TRIAL_SOUND) : fail_planning(t);
}
