/* The pipeline, and a policy's stages up to the job. execute.c has the rest. */
#include "bench/trial/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/plugins/guard.h"
#include "bench/trial/own.h"
#include "kernels/steps/estimate.h"

bool workload_footprint(const workload *w, tb_footprint *footprint, tb_error *why_not) {
    tb_call call;
    if (!workload_call(w, &call, why_not))
        return false;
    tb_call_footprint(&call, footprint);
    call_free(&call);
    return true;
}

/* A dtype that the operator does not take is the least telling reason. */
void require_a_workload(const axes *a) {
    tb_error why_not, telling = {""};
    tb_footprint footprint;
    bool dtype_was_taken = false;
    for (size_t i = 0; i < a->workload_count; i++) {
        const workload *w = &a->workloads[i];
        if (workload_footprint(w, &footprint, &why_not))
            return;
        bool taken = w->op->dtypes & TB_SET(w->dtype);
        if (!i || (taken && !dtype_was_taken))
            telling = why_not;
        dtype_was_taken |= taken;
    }
    die("%s", telling.message);
}

trial_verdict trial_check(trial *t, const tb_footprint *footprint, const tb_tiling *tiling) {
    t->fault_count =
        tb_plan_faults(footprint, tiling->target, tiling->buffers, &t->plan, t->faults);
    return t->verdict = t->fault_count ? TRIAL_FAULTY : TRIAL_SOUND;
}

uint64_t plan_hash(const tb_plan *plan) {
    size_t bytes = plan->cores * sizeof *plan->shares;
    uint64_t hash = hash_bytes(2 * plan->excess + plan->dynamic, plan->shares, bytes);
    return plan->columns ? hash_bytes(hash, plan->columns, bytes) : hash;
}

typedef struct {
    trial *trial;
    const tb_footprint *footprint;
    const tb_tiling *tiling;
    tb_job *job;
    uint64_t hash; /* of the plan, if plug-ins are about; 0 if there is none */
    bool feasible;
} request;

static void ask_for_plan(void *argument) {
    request *r = argument;
    r->feasible = tb_plan_make(r->footprint, r->tiling, &r->trial->plan, &r->trial->why_not);
    r->hash = r->feasible && is_guarding() ? plan_hash(&r->trial->plan) : 0;
}

static void ask_for_job(void *argument) {
    request *r = argument;
    r->job = tb_job_create(&r->trial->call, &r->trial->configuration.job, &r->trial->why_not);
}

static bool fail_policy(trial *t, const char *fault) {
    t->plan = (tb_plan){.shares = t->shares};
    t->faults[0] = (tb_fault){fault, -1, -1, t->why_not};
    t->fault_count = 1;
    t->verdict = TRIAL_FAULTY;
    return false;
}

static bool policy_returns(request *r, void (*ask)(void *)) {
    const char *fault = NULL;
    if (is_guarding())
        fault = guard_policy(r->tiling->policy, ask, r, &r->trial->why_not);
    else
        ask(r);
    return !fault || fail_policy(r->trial, fault);
}

static void fail_impure(trial *t, const tb_policy *policy) {
    tb_fail(&t->why_not, "%s gave another answer when asked again, and must be a pure function",
            policy->name);
    fail_policy(t, "impure");
}

trial_verdict trial_plan_for(trial *t, const tb_footprint *footprint, const tb_tiling *tiling) {
    request r = {.trial = t, footprint, tiling};
    t->plan.shares = t->shares;
    t->fault_count = 0;
    if (!policy_returns(&r, ask_for_plan))
        return t->verdict;
    uint64_t first = r.hash;
    if (is_guarding() && !policy_returns(&r, ask_for_plan))
        return t->verdict;
    if (r.hash != first)
        fail_impure(t, tiling->policy);
    else
        t->verdict = r.feasible ? trial_check(t, footprint, tiling) : TRIAL_INFEASIBLE;
    return t->verdict;
}

static trial_verdict plan_by_policy(trial *t) {
    return trial_plan_for(t, &t->footprint, &t->configuration.job.tiling);
}

static tb_counts count_plan(const trial *t) {
    return tb_plan_count(&t->footprint, &t->configuration.job.tiling, &t->plan);
}

static tb_estimate estimate_plan(const trial *t) {
    return tb_call_estimate(&t->call, &t->footprint, &t->configuration.job.tiling, &t->plan);
}

static tb_job *job_for_plan(trial *t, uint64_t hash) {
    request r = {.trial = t, .tiling = &t->configuration.job.tiling};
    if (!policy_returns(&r, ask_for_job))
        return NULL;
    t->verdict = r.job ? TRIAL_SOUND : TRIAL_INFEASIBLE;
    if (!r.job || plan_hash(tb_job_plan(r.job)) == hash)
        return r.job;
    tb_job_destroy(r.job);
    fail_impure(t, r.tiling->policy);
    return NULL;
}

static const trial_stages policy_stages = {
    .plan = plan_by_policy,
    .counts = count_plan,
    .estimate = estimate_plan,
    .job = job_for_plan,
    .passes = count_data_passes,
    .pass = run_data_pass,
};

trial *trial_open(const workload *w, criteria c) {
    trial *t = allocate(1, sizeof *t);
    t->workload = *w;
    t->criteria = c;
    t->threads = usual_threads(TB_MAX_CORES);
    t->plan.shares = t->shares;
    t->exists = workload_call(w, &t->call, &t->why_not);
    if (t->exists)
        tb_call_footprint(&t->call, &t->footprint);
    t->stages = has_tiling_function(w->op) ? &own_stages : &policy_stages;
    if (t->stages->open)
        t->stages->open(t);
    return t;
}

void trial_close(trial *t) {
    if (t->stages->close)
        t->stages->close(t);
    operands_free(&t->operands);
    call_free(&t->call);
    free(t);
}

trial_verdict trial_plan(trial *t, const configuration *c) {
    t->configuration = *c;
    t->mismatches.count = 0;
    return t->verdict = t->exists ? t->stages->plan(t) : TRIAL_INFEASIBLE;
}

tb_counts trial_counts(const trial *t) {
    return t->stages->counts(t);
}

tb_estimate trial_estimate(const trial *t) {
    return t->stages->estimate(t);
}

tb_job *trial_job(trial *t, const configuration *c, uint64_t hash) {
    t->configuration = *c;
    return t->stages->job(t, hash);
}

int trial_passes(const trial *t) {
    return t->stages->passes(t);
}

trial_verdict trial_pass(trial *t, const configuration *c, const tb_job *job, int pass) {
    t->configuration = *c;
    return t->stages->pass(t, job, pass);
}

trial_verdict trial_passes_of(trial *t, const configuration *c, const tb_job *job) {
    for (int pass = 0; pass < trial_passes(t) && trial_pass(t, c, job, pass) == TRIAL_SOUND;)
        pass++;
    return t->verdict;
}

trial_verdict trial_run(trial *t, const configuration *c) {
    tb_job *job = trial_plan(t, c) == TRIAL_SOUND ? trial_job(t, c, plan_hash(&t->plan)) : NULL;
    if (job) {
        trial_passes_of(t, c, job);
        tb_job_destroy(job);
    }
    return t->verdict;
}

/* "FILE:LINE: error[NAME]: core C, tile T, STAGE: DETAIL", with the operator's name where no line
 * is to blame. */
static char *diagnostic_text(const tb_diagnostic *d, const tb_op *op, const char *separator) {
    char *text = d->site.file ? format_text("%s:%d", d->site.file, d->site.line)
                              : format_text("%s", op->name);
    append_text(&text, ": ", "error[%s]", d->fault.name);
    if (d->fault.core >= 0)
        append_text(&text, ": ", "core %d", d->fault.core);
    if (d->fault.core >= 0 && d->fault.tile >= 0)
        append_text(&text, ", ", "tile %" PRId64, d->fault.tile);
    if (d->stage)
        append_text(&text, ", ", "%s", d->stage);
    append_text(&text, ": ", "%s", d->fault.detail.message);
    if (d->hint)
        append_text(&text, separator, "hint: %s", d->hint);
    return text;
}

char *trial_reason(const trial *t, const char *separator) {
    if (t->verdict == TRIAL_INFEASIBLE)
        return format_text("%s", t->why_not.message);
    if (t->verdict == TRIAL_FAULTY)
        return format_text("faulty plan, %s: %s", t->faults->name, t->faults->detail.message);
    if (t->criteria.checked)
        return diagnostic_text(&t->diagnostic, t->call.op, separator);
    return format_text("%s", t->diagnostic.fault.detail.message);
}
