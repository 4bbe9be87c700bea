/* The front for operators that a policy cuts into tiles: built-in ones, and those of plug-ins. */
#include <inttypes.h>

#include "bench/base/errors.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/front.h"
#include "bench/trial/interleave.h"
#include "bench/trial/statics.h"

enum { MOST_PASSES = 4 };

static tb_counts count_plan(const trial *t) {
    return tb_plan_count(&t->footprint, &t->configuration.job.tiling, &t->plan);
}

static bool start(trial *t) {
    const tb_policy *policy = t->configuration.job.tiling.policy;
    t->running = tb_job_create(&t->call, &t->configuration.job, &t->why_not);
    if (!t->running)
        return tb_fail(found_fault(t, "no-job", NULL), "%s", t->why_not.message);
    if (plan_hash(tb_job_plan(t->running)) == t->plan_hash)
        return true;
    tb_job_destroy(t->running);
    t->running = NULL;
    return fail_as_impure(t, policy);
}

static bool stop(trial *t, bool result) {
    tb_job_destroy(t->running);
    t->running = NULL;
    return result;
}

static bool call(trial *t) {
    return tb_job_run(t->running, &t->why_not) ||
           tb_fail(found_obstacle(t), "%s", t->why_not.message);
}

static bool find_store(trial *t, void *store) {
    if (!start(t))
        return false;
    *(tb_store *)store = tb_job_store(t->running);
    return stop(t, true);
}

static trial_verdict make_job(trial *t, planned_job *j) {
    const task about = {j->configuration->job.tiling.policy->name, .state = &j->store,
                        sizeof j->store, PLANNING_SECONDS};
    if (trial_call(t, t->is_isolated, about, find_store))
        return t->verdict = TRIAL_SOUND;
    if (strcmp(t->diagnostic.fault.name, "no-job") != 0)
        return fail_planning(t);
    t->why_not = t->diagnostic.fault.detail;
    return t->verdict = TRIAL_INFEASIBLE;
}

/* A run, and what is learnt where it happens. */
typedef struct {
    tb_checked_hooks hooks;
    trial *trial;
    run run;
    bool has_begun;
    mismatches mismatches;
    bool may_share_statics, changed_statics, can_interleave;
} launching;

static bool hand_over(trial *t, launching *l, trial_work *work, int runs) {
    int threads = (int)tb_max(t->threads, t->configuration.job.threads);
    const task about = {"the kernel", .state = l, sizeof *l,
                        runs * threads * run_seconds_at_most(t), .may_spoil = true};
    return trial_call(t, t->is_isolated, about, work);
}

/* A checked run may start over. */
static void prepare_again(tb_checked_hooks *hooks) {
    launching *l = (launching *)hooks;
    trial *t = l->trial;
    void *out = t->call.out.data, *spare = operands_spare(&t->operands);
    if (t->call.op->flags & TB_OP_IN_PLACE)
        memcpy(l->has_begun ? out : spare, l->has_begun ? spare : out, view_span(&t->call.out));
    if (l->has_begun)
        operands_poison(&t->operands, l->run.poison, 1);
    l->has_begun = true;
    if (hooks->watch)
        t->watcher->prepare(t->watcher);
}

static void watch(tb_checked_hooks *hooks, const tb_core *core, tb_event event,
                  const tb_ub_tensor *tensors, int count) {
    tb_checked_hooks *watcher = ((launching *)hooks)->trial->watcher;
    watcher->watch(watcher, core, event, tensors, count);
}

static bool run_unchecked(trial *t, launching *l) {
    const tb_job *j = t->running;
    if (l->run.mode == RUN_AS_TIMED)
        return call(t);
    uint64_t statics = hash_statics(t->call.op);
    bool ran = l->run.mode == RUN_POISONED ? tb_job_run_poisoned(j, l->run.poison, &t->why_not)
                                           : run_interleaved(j, &t->why_not);
    l->may_share_statics = statics && tb_job_plan(j)->cores > 1;
    l->changed_statics = statics != hash_statics(t->call.op);
    l->can_interleave = can_interleave(j);
    return ran || tb_fail(found_obstacle(t), "%s", t->why_not.message);
}

static bool launch_here(trial *t, void *state) {
    launching *l = state;
    l->hooks = (tb_checked_hooks){prepare_again, t->watcher ? watch : NULL};
    l->trial = t;
    return start(t) && stop(t, l->run.mode == RUN_CHECKED
                                   ? tb_job_check(t->running, &t->configuration.job.tiling,
                                                  &l->hooks, &t->diagnostic)
                                   : pin_job_team(t) && run_unchecked(t, l));
}

/* The trial's state is the latest launch. */
static bool launch(trial *t, const run *r) {
    launching *l = t->state;
    *l = (launching){.run = *r};
    return hand_over(t, l, launch_here, 1);
}

static bool blame_here(trial *t, void *state) {
    launching *l = state;
    l->hooks.prepare = prepare_again;
    l->trial = t;
    if (!start(t))
        return false;
    mismatch *first = l->mismatches.first;
    for (mismatch *m = first; m < first + tb_min(l->mismatches.count, SHOWN_MISMATCHES); m++)
        if (!m->output)
            tb_plan_owner(tb_job_footprint(t->running), tb_job_plan(t->running), m->index, &m->core,
                          &m->tile);
    if (l->run.mode == RUN_CHECKED)
        tb_job_blame(t->running, &t->configuration.job.tiling, &l->hooks, first->index,
                     &t->diagnostic);
    return stop(t, true);
}

static void explain_mismatch(trial *t, const run *r) {
    const mismatch *m = t->mismatches.first;
    bool checked = r->mode == RUN_CHECKED && !tb_is_matmul(&t->footprint);
    bool blames = checked && !m->output && !are_excused(&t->mismatches, &t->criteria);
    launching l = {.run = {blames ? RUN_CHECKED : RUN_AS_TIMED, r->data, r->poison},
                   .mismatches = t->mismatches};
    found_fault(
        t, "wrong-result",
        "it was right when staged on one thread; look for what cores share or paths change");
    if ((blames && !trial_prepare(t, r)) || !hand_over(t, &l, blame_here, 1))
        return;
    t->mismatches = l.mismatches;
    tb_error place = {""};
    if (m->output)
        tb_fail(&place, " of output %d", m->output);
    else if (!checked && m->core >= 0)
        tb_fail(&place, " (core %d, tile %" PRId64 ")", m->core, m->tile);
    tb_fail(&t->diagnostic.fault.detail, "element %" PRId64 "%s is %s, but the reference gives %s",
            m->index, place.message, m->unwritten ? "unwritten" : m->actual.text, m->expected.text);
}

static void explain_stray_write(trial *t, int operand, int64_t offset) {
    tb_fail(found_fault(t, "out-of-bounds", "write to the output only with tb_copy_out"),
            "wrote %s of %s", offset < 0 ? "before the start" : "past the end",
            operand < t->call.input_count ? "an input" : "the output");
}

static bool has_only_given_data(const trial *t) {
    bool all = t->workload.data;
    for (int i = 0; all && i < t->call.input_count; i++)
        all = is_given(&t->workload.data[i]);
    return all;
}

/* Special values come in a pass of their own, since one NaN may hide a whole row. Where elements
 * are added up in an order that the plan chooses, extremes would overflow in some orders only. */
static int list_data(const trial *t, data_kind kinds[static MOST_PASSES]) {
    kinds[0] = kinds[1] = DATA_FINITE;
    if (has_only_given_data(t))
        return 2;
    if (tb_is_matmul(&t->footprint)) {
        kinds[0] = DATA_SIGNS;
        return 2;
    }
    const tb_op_kind *kind = tb_kind_of(t->call.op);
    kinds[1] = t->call.op->tolerance && !kind->broadcasts ? DATA_SPARSE : DATA_AWKWARD;
    int count = 2;
    if (t->mostly_nan)
        kinds[count++] = DATA_POSITIVE;
    if (kind->combines)
        kinds[count++] = DATA_PEAKED;
    return count;
}

static int count_passes(const trial *t) {
    return list_data(t, (data_kind[MOST_PASSES]){0});
}

/* On one thread, so that the same core has the last word each time. */
static void run_for_statics(void *argument, bool second, tb_observer *observer) {
    trial *t = argument;
    data_fill(&t->call, NULL, DATA_FINITE, t->criteria.seed + 16 * second, 1, &t->why_not);
    t->running->threads = 1;
    tb_job_observe(t->running, observer, &t->why_not);
}

static bool fail_as_race(trial *t, const char *cause) {
    t->mismatches.count = 0;
    return tb_fail(found_fault(t, "race", "declare a temporary, of which each core has its own"),
                   "%s", cause);
}

static bool keeps_no_static_data(trial *t, void *unused) {
    (void)unused;
    return start(t) &&
           stop(t, !shares_static_data(t->call.op, run_for_statics, t) ||
                       fail_as_race(t, "the kernel keeps tensor data in static memory, which its "
                                       "cores share"));
}

/* Looking for static data takes several runs, so it waits for a sign of change. */
static bool runs_right_apart(trial *t, run r) {
    bool right = trial_execute(t, &r);
    launching plain = *(launching *)t->state;
    if (!plain.may_share_statics)
        return right;
    mismatches found = t->mismatches;
    tb_diagnostic diagnostic = t->diagnostic;
    if (!t->statics_cleared || plain.changed_statics) {
        t->filled = t->mismatches.count = 0;
        if (!(t->statics_cleared = hand_over(t, &plain, keeps_no_static_data, 5)))
            return false;
    }
    if (!right) /* the caller may want this output */
        trial_execute(t, &r);
    r.mode = RUN_INTERLEAVED;
    if (right && plain.can_interleave && !trial_execute(t, &r))
        return !t->diagnostic.could_not_run &&
               fail_as_race(
                   t, "the result is wrong when two cores' Computes overlap, so they share memory");
    t->mismatches = found;
    t->diagnostic = diagnostic;
    return right;
}

/* An integer has no NaN, so an unwritten one may lie within the tolerance or the share. It shows
 * when the same data is run again with another poison. */
static bool repeats_integers(trial *t, uint64_t earlier_hash) {
    if (t->outputs_hash == earlier_hash ||
        tb_min(tb_dtype_kind(t->call.out.dtype), tb_dtype_kind(t->call.result_dtype)) >=
            TB_KIND_FLOATING)
        return true;
    t->mismatches.count = 0;
    return tb_fail(
        found_fault(t, "uninitialised", "Compute must write every element of the output"),
        "the output changes with what memory held before, so some of it is never written");
}

static trial_verdict run_pass(trial *t, int pass) {
    t->mismatches.count = 0;
    data_kind kinds[MOST_PASSES] = {0};
    list_data(t, kinds);
    /* CopyOut casts every poison but 0 to true. */
    bool casts_bool = t->call.result_dtype == TB_BOOL && t->call.out.dtype != TB_BOOL;
    bool again = pass && has_only_given_data(t);
    uint64_t earlier_hash = t->outputs_hash;
    run r = {RUN_CHECKED, kinds[pass], pass != 1 ? NAN_POISON : casts_bool ? 0 : FINITE_POISON};
    if (t->criteria.checked && !again && !trial_execute(t, &r))
        return conclude(t, false);
    r.mode = pass != 1 || again || casts_bool ? RUN_POISONED : RUN_AS_TIMED;
    return conclude(t, (pass ? trial_execute(t, &r) : runs_right_apart(t, r)) &&
                           (!again || repeats_integers(t, earlier_hash)));
}

const trial_front policy_trial_front = {
    .state_bytes = sizeof(launching),
    .block_bytes = 1,
    .timed_data = DATA_PLAIN,
    .plan = plan_by_policy,
    .counts = count_plan,
    .make_job = make_job,
    .passes = count_passes,
    .pass = run_pass,
    .launch = launch,
    .explain_mismatch = explain_mismatch,
    .explain_stray_write = explain_stray_write,
    .start = start,
    .call = call,
};
