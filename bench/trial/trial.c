#include "bench/trial/trial.h"

#include "bench/base/errors.h"
#include "bench/trial/guard.h"
#include "kernels/model/call.h"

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

trial_verdict trial_plan(trial *t, const tb_footprint *footprint, const tb_tiling *tiling) {
    t->plan.shares = t->shares;
    t->fault_count = 0;
    policy_outcome outcome = guarded_plan(footprint, tiling, &t->plan, &t->why_not);
    t->hung = outcome == POLICY_HUNG;
    if (outcome == POLICY_PLANNED)
        return trial_check(t, footprint, tiling);
    if (outcome == POLICY_REFUSED)
        return t->verdict = TRIAL_INFEASIBLE;
    t->faults[t->fault_count++] = (tb_fault){t->hung ? "hang" : "crash", -1, -1, t->why_not};
    return t->verdict = TRIAL_FAULTY;
}

trial_verdict trial_run(trial *t, const workload *w, const configuration *c) {
    t->workload = *w;
    t->configuration = *c;
    if (workload_footprint(w, &t->footprint, &t->why_not))
        return trial_plan(t, &t->footprint, &c->job.tiling);
    t->plan = (tb_plan){.shares = t->shares};
    t->fault_count = 0;
    return t->verdict = TRIAL_INFEASIBLE;
}
