#include "bench/trial/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/axes/domain.h"
#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/plugins/binding.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/front.h"

bool workload_footprint(const workload *w, tb_footprint *footprint, tb_error *why_not) {
    tb_diagnostic found;
    if (is_from_plugin(w->op) && !survives_binding(main_worker(), w, &found))
        return tb_fail(why_not, "%s", found.fault.detail.message);
    tb_call call;
    if (!workload_call(w, &call, why_not))
        return false;
    tb_call_footprint(&call, footprint);
    call_free(&call);
    return true;
}

/* A dtype that the operator does not take is the least telling reason. */
bool has_a_workload(const axes *a, tb_error *why_not) {
    bool dtype_was_taken = false, exists = false;
    *why_not = (tb_error){""};
    for (size_t i = 0; i < a->workload_count && !exists; i++) {
        trial *t = trial_open(&a->workloads[i], USUAL_CRITERIA);
        bool taken = t->workload.op->dtypes & TB_SET(t->workload.dtype);
        if (!i || (taken && !dtype_was_taken))
            *why_not = t->why_not;
        dtype_was_taken |= taken;
        exists = t->exists;
        trial_close(t);
    }
    return exists;
}

/* A call that the operator fails to bind is taken to give its first input's shape. */
static void bind_call(trial *t) {
    if (!survives_binding(t->worker, &t->workload, &t->diagnostic)) {
        t->unbound = memcpy(allocate(1, sizeof *t->unbound), &t->diagnostic, sizeof *t->unbound);
        workload_start_call(&t->workload, &t->call);
        t->call.out = t->call.inputs[0];
        t->exists = true;
    } else if ((t->exists = workload_call(&t->workload, &t->call, &t->why_not))) {
        tb_call_footprint(&t->call, &t->footprint);
    }
}

trial *trial_open(const workload *w, criteria c) {
    trial *t = allocate(1, sizeof *t);
    t->front = has_tiling_function(w->op) ? &ascendc_trial_front : &policy_trial_front;
    size_t bytes = tb_round_up(t->front->state_bytes, 64);
    t->state = memset(or_die(aligned_alloc(64, bytes)), 0, bytes);
    t->worker = main_worker();
    t->workload = *w;
    t->criteria = c;
    t->threads = usual_threads(TB_MAX_CORES);
    t->plan.shares = t->shares;
    t->is_isolated = is_from_plugin(w->op);
    bind_call(t);
    if (t->front->open)
        t->front->open(t);
    return t;
}

void trial_close(trial *t) {
    operands_free(&t->operands);
    trial_end_timing(t);
    if (t->front->close)
        t->front->close(t);
    call_free(&t->call);
    free(t->unbound);
    free(t->explanation);
    free(t->state);
    free(t);
}

tb_error *found_fault(trial *t, const char *name, const char *hint) {
    t->further_count = 0;
    t->diagnostic = (tb_diagnostic){.fault = {name, .core = -1, .tile = -1}, .hint = hint};
    return &t->diagnostic.fault.detail;
}

tb_error *found_obstacle(trial *t) {
    found_fault(t, "unable", NULL);
    t->diagnostic.could_not_run = true;
    return &t->diagnostic.fault.detail;
}

trial_verdict conclude(trial *t, bool right) {
    const tb_diagnostic *d = &t->diagnostic;
    t->verdict = right ? TRIAL_SOUND : d->could_not_run ? TRIAL_UNABLE : TRIAL_WRONG;
    if (t->verdict == TRIAL_UNABLE && is_outside_domain(&d->fault.detail)) {
        t->why_not = d->fault.detail;
        return t->verdict = TRIAL_INFEASIBLE;
    }
    t->has_hung |= !right && !strcmp(d->fault.name, "endless-loop");
    if (t->verdict == TRIAL_WRONG && t->is_isolated)
        worker_stop(t->worker);
    if (t->verdict == TRIAL_UNABLE && d->site.file)
        tb_fail(&t->why_not, "%s:%d: %s", d->site.file, d->site.line, d->fault.detail.message);
    else if (t->verdict == TRIAL_UNABLE)
        t->why_not = d->fault.detail;
    return t->verdict;
}

trial_verdict trial_plan(trial *t, const configuration *c) {
    t->configuration = *c;
    t->mismatches.count = 0;
    t->has_estimate = false;
    if (t->unbound) {
        t->diagnostic = *t->unbound;
        return fail_planning(t);
    }
    t->verdict = t->exists ? t->front->plan(t) : TRIAL_INFEASIBLE;
    bool estimates = t->verdict == TRIAL_SOUND && t->estimates && c->job.tiling.target->timing;
    return estimates ? trial_make_estimate(t) : t->verdict;
}

tb_counts trial_counts(const trial *t) {
    return t->front->counts(t);
}

bool trial_take(trial *t, const planned_job *j, task *kernel) {
    t->configuration = *j->configuration;
    t->plan_hash = j->plan_hash;
    return !kernel || !t->front->load || t->front->load(t, kernel);
}

trial_verdict trial_job(trial *t, const configuration *c, uint64_t hash, planned_job *j) {
    *j = (planned_job){c, hash};
    trial_take(t, j, NULL);
    return t->front->make_job(t, j);
}

int trial_passes(const trial *t) {
    return t->front->passes(t);
}

trial_verdict trial_pass(trial *t, const planned_job *j, int pass) {
    trial_take(t, j, NULL);
    return t->front->pass(t, pass);
}

trial_verdict trial_passes_of(trial *t, const planned_job *j) {
    for (int pass = 0; pass < trial_passes(t) && trial_pass(t, j, pass) == TRIAL_SOUND;)
        pass++;
    return t->verdict;
}

trial_verdict trial_run(trial *t, const configuration *c) {
    planned_job j;
    if (trial_plan(t, c) == TRIAL_SOUND && trial_job(t, c, plan_hash(&t->plan), &j) == TRIAL_SOUND)
        trial_passes_of(t, &j);
    return t->verdict;
}

bool is_compared(const trial *t, int output) {
    bool golden = t->criteria.golden;
    for (int i = 0; golden && i <= output; i++)
        golden = t->criteria.golden[i];
    return golden || t->criteria.reference || !t->front->has_reference ||
           t->front->has_reference(&t->call, output);
}

bool is_fully_compared(const trial *t) {
    for (int i = 0; t->exists && i < tb_output_count(&t->call); i++)
        if (!is_compared(t, i))
            return false;
    return true;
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
    if (t->verdict == TRIAL_INFEASIBLE || t->verdict == TRIAL_UNABLE)
        return format_text("%s", t->why_not.message);
    if (t->verdict == TRIAL_FAULTY)
        return format_text("faulty plan, %s: %s", t->faults->name, t->faults->detail.message);
    if (t->criteria.checked || t->diagnostic.site.file)
        return diagnostic_text(&t->diagnostic, t->call.op, separator);
    return format_text("%s", t->diagnostic.fault.detail.message);
}
