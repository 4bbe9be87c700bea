/* The stages of a trial that touch data: make operands, execute, judge. */
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/base/units.h"
#include "bench/data/bin_file.h"
#include "bench/data/given.h"
#include "bench/sources/plugins/guard.h"
#include "bench/trial/interleave.h"
#include "bench/trial/own.h"
#include "bench/trial/statics.h"
#include "bench/trial/trial.h"

enum { GUARD_BYTE = 0xc3, BYTES_FOR_A_TEAM = 1 << 16, MOST_PASSES = 4 };

double run_seconds_at_most(const operands *o) {
    return 3 + 2e-6 * (double)o->copy_bytes;
}

const tb_team *pin_team(int threads, tb_pin pin) {
    static tb_team team;
    tb_error error;
    if (!tb_team_pin(this_machine(), threads, pin, &team, &error))
        die("%s", error.message);
    return &team;
}

void run_job(const tb_job *job) {
    tb_error error;
    if (is_own_job(job))
        own_run(job);
    else if (!tb_job_run(job, &error))
        die("%s", error.message);
}

void require_threads(const configuration *configurations, size_t count) {
    int threads = 1;
    for (size_t i = 0; i < count; i++)
        threads = (int)tb_max(threads, configurations[i].job.threads);
    pin_team(threads, TB_PIN_NONE);
}

bool trial_fits(const trial *t, int64_t memory, tb_error *why_not) {
    const input_data *data = t->workload.data;
    for (int i = 0; t->exists && data && i < t->call.input_count; i++)
        if (data[i].path && !bin_fits(data[i].path, &t->call.inputs[i], why_not))
            return false;
    int64_t bytes = t->exists ? operands_bytes(&t->call, t->cache) : 0;
    return bytes <= memory || tb_fail(why_not, "the tensors need %s of memory, but %s is free",
                                      show_bytes(bytes).text, show_bytes(memory).text);
}

void trial_make_operands(trial *t) {
    if (!t->operands.call)
        operands_create(&t->operands, &t->call, t->workload.data, t->cache, t->criteria.seed);
}

/* One run of a job on one set of data. */
typedef struct {
    tb_checked_hooks hooks;
    trial *trial;
    const tb_job *job;
    data_kind data;
    int poison;
    int threads; /* that fill and judge */
} execution;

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
    const tb_op_kind *kind = tb_kind_of(t->call.op);
    kinds[1] = t->call.op->tolerance && !kind->broadcasts ? DATA_SPARSE : DATA_AWKWARD;
    int count = 2;
    if (t->mostly_nan)
        kinds[count++] = DATA_POSITIVE;
    if (kind->combines)
        kinds[count++] = DATA_PEAKED;
    return count;
}

int count_data_passes(const trial *t) {
    return list_data(t, (data_kind[MOST_PASSES]){0});
}

static data_kind data_of_pass(const trial *t, int pass) {
    data_kind kinds[MOST_PASSES] = {0};
    list_data(t, kinds);
    return kinds[pass];
}

static unsigned char *guard_of(const tb_tensor *operand, bool after) {
    return (unsigned char *)operand->data + (after ? view_span(operand) : -GUARD_BYTES);
}

static void use_own_team(const execution *e) {
    if (e->trial->pins && e->threads > 1)
        pin_team(e->threads, e->trial->pin);
}

static void prepare(tb_checked_hooks *hooks) {
    const execution *e = (execution *)hooks;
    trial *t = e->trial;
    use_own_team(e);
    if (t->filled != 1 + (int)e->data) {
        operands_fill(&t->operands, e->data, e->threads);
        t->inputs_hash = operands_hash(&t->operands, false, e->threads);
    }
    t->filled = t->call.op->flags & TB_OP_IN_PLACE ? 0 : 1 + (int)e->data;
    operands_poison(&t->operands, e->poison, e->threads);
    for (int i = 0; i < 2 * t->operands.count; i++)
        memset(guard_of(operand_at(&t->call, i / 2), i % 2), GUARD_BYTE, GUARD_BYTES);
    if (hooks->watch)
        t->watcher->prepare(t->watcher);
    int threads = (int)tb_max(t->threads, t->configuration.job.threads);
    guard_limit(threads * run_seconds_at_most(&t->operands));
}

static void watch(tb_checked_hooks *hooks, const tb_core *core, tb_event event,
                  const tb_ub_tensor *tensors, int count) {
    tb_checked_hooks *watcher = ((execution *)hooks)->trial->watcher;
    watcher->watch(watcher, core, event, tensors, count);
}

/* Starts a diagnostic, whose detail the caller writes. */
static tb_error *found(trial *t, const char *name, const char *hint) {
    t->diagnostic = (tb_diagnostic){.fault = {name, .core = -1, .tile = -1}, .hint = hint};
    return &t->diagnostic.fault.detail;
}

static bool wrote_only_outputs(const execution *e) {
    trial *t = e->trial;
    for (int i = 2 * t->operands.count - 1; i >= 0; i--) {
        const unsigned char *guard = guard_of(operand_at(&t->call, i / 2), i % 2);
        if (*guard != GUARD_BYTE || memcmp(guard, guard + 1, GUARD_BYTES - 1) != 0)
            return tb_fail(found(t, "out-of-bounds", "write to the output only with tb_copy_out"),
                           "wrote %s of %s", i % 2 ? "past the end" : "before the start",
                           i / 2 < t->call.input_count ? "an input" : "the output");
    }
    return operands_hash(&t->operands, false, e->threads) == t->inputs_hash ||
           tb_fail(found(t, "input-changed",
                         "on the direct path tile->in is the input itself; use a temporary"),
                   "the kernel changed an input");
}

static mismatches compare_outputs(const execution *e) {
    trial *t = e->trial;
    tb_tensor outputs[TB_MAX_OUTPUTS];
    for (int i = 0; i < tb_output_count(&t->call); i++)
        outputs[i] = *tb_output(&t->call, i);
    if (!(t->call.op->flags & TB_OP_IN_PLACE))
        return judge_outputs(&t->call, outputs, &t->criteria, e->poison, e->threads);
    int64_t bytes = view_span(&t->call.out); /* the reference needs the input back for a while */
    outputs->data = memcpy(allocate(bytes, 1), t->call.out.data, bytes);
    operands_fill(&t->operands, e->data, e->threads);
    mismatches all = judge_outputs(&t->call, outputs, &t->criteria, e->poison, e->threads);
    memcpy(t->call.out.data, outputs->data, bytes);
    free(outputs->data);
    return all;
}

static void find_owners(const tb_job *job, mismatches *all) {
    for (mismatch *m = all->first; m < all->first + tb_min(all->count, SHOWN_MISMATCHES); m++)
        if (!m->output)
            tb_plan_owner(tb_job_footprint(job), tb_job_plan(job), m->index, &m->core, &m->tile);
}

static bool fail_at_mismatch(execution *e, bool checked) {
    trial *t = e->trial;
    const mismatch *m = t->mismatches.first;
    found(t, "wrong-result",
          "it was right when staged on one thread; look for what cores share or paths change");
    if (checked && !m->output) {
        e->hooks.watch = NULL;
        tb_job_blame(e->job, &t->configuration.job.tiling, &e->hooks, m->index, &t->diagnostic);
    }
    tb_error place = {""};
    if (m->output)
        tb_fail(&place, " of output %d", m->output);
    else if (!checked && m->core >= 0)
        tb_fail(&place, " (core %d, tile %" PRId64 ")", m->core, m->tile);
    return tb_fail(&t->diagnostic.fault.detail,
                   "element %" PRId64 "%s is %s, but the reference gives %s", m->index,
                   place.message, m->unwritten ? "unwritten" : m->actual.text, m->expected.text);
}

static bool is_right(execution *e, bool checked) {
    trial *t = e->trial;
    guard_limit(0);
    use_own_team(e);
    if (!wrote_only_outputs(e))
        return false;
    t->outputs_hash = operands_hash(&t->operands, true, e->threads);
    uint64_t key = random_at(t->outputs_hash, e->data), *known = &t->accepted[key % TRIAL_ACCEPTED];
    if (*known == key)
        return true;
    t->mismatches = compare_outputs(e);
    t->mostly_nan |= e->data == DATA_FINITE && 4 * t->mismatches.nans > 3 * t->mismatches.elements;
    find_owners(e->job, &t->mismatches);
    if (!t->mismatches.count)
        *known = key;
    return are_excused(&t->mismatches, &t->criteria) || fail_at_mismatch(e, checked);
}

static bool passes_checks(execution e) {
    e.hooks.watch = e.trial->watcher ? watch : NULL;
    return tb_job_check(e.job, &e.trial->configuration.job.tiling, &e.hooks,
                        &e.trial->diagnostic) &&
           is_right(&e, true);
}

typedef enum { RUN_AS_TIMED, RUN_POISONED, RUN_INTERLEAVED } run_kind;

static bool runs_right(execution *e, run_kind kind) {
    trial *t = e->trial;
    prepare(&e->hooks);
    if (t->pins)
        pin_team(t->configuration.job.threads, t->configuration.pin);
    tb_error error;
    if (!(kind == RUN_AS_TIMED   ? tb_job_run(e->job, &error)
          : kind == RUN_POISONED ? tb_job_run_poisoned(e->job, e->poison, &error)
                                 : run_interleaved(e->job, &error)))
        die("%s", error.message);
    return is_right(e, false);
}

/* On one thread, so that the same core has the last word each time. */
static void run_for_statics(void *argument, bool second, tb_observer *observer) {
    execution *e = argument;
    trial *t = e->trial;
    tb_job alone = *e->job;
    alone.threads = 1;
    t->operands.data = NULL;
    t->operands.seed = t->criteria.seed + 16 * second;
    t->filled = 0;
    prepare(&e->hooks);
    tb_error error;
    if (!tb_job_observe(&alone, observer, &error))
        die("%s", error.message);
    t->operands.data = t->workload.data;
    t->operands.seed = t->criteria.seed;
    t->filled = 0;
}

static bool fail_as_race(trial *t, const char *cause) {
    t->mismatches.count = 0;
    return tb_fail(found(t, "race", "declare a temporary, of which each core has its own"), "%s",
                   cause);
}

/* Looking for static data takes several runs, so it waits for a sign of change. */
static bool runs_right_apart(execution *e) {
    trial *t = e->trial;
    uint64_t statics = hash_statics(t->call.op);
    bool right = runs_right(e, RUN_POISONED);
    if (!statics || tb_job_plan(e->job)->cores < 2)
        return right;
    mismatches found = t->mismatches;
    tb_diagnostic diagnostic = t->diagnostic;
    bool suspect = !t->statics_cleared || statics != hash_statics(t->call.op);
    t->statics_cleared = !suspect || !shares_static_data(t->call.op, run_for_statics, e);
    if (!t->statics_cleared)
        return fail_as_race(t,
                            "the kernel keeps tensor data in static memory, which its cores share");
    if (right && can_interleave(e->job) && !runs_right(e, RUN_INTERLEAVED))
        return fail_as_race(
            t, "the result is wrong when two cores' Computes overlap, so they share memory");
    if (!right) /* the caller may want this output */
        runs_right(e, RUN_POISONED);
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
        found(t, "uninitialised", "Compute must write every element of the output"),
        "the output changes with what memory held before, so some of it is never written");
}

trial_verdict run_data_pass(trial *t, const tb_job *job, int pass) {
    t->mismatches.count = 0;
    trial_make_operands(t);
    /* CopyOut casts every poison but 0 to true. */
    bool casts_bool = t->call.result_dtype == TB_BOOL && t->call.out.dtype != TB_BOOL;
    execution e = {{.prepare = prepare},
                   t,
                   job,
                   data_of_pass(t, pass),
                   .poison = pass != 1    ? NAN_POISON
                             : casts_bool ? 0
                                          : FINITE_POISON,
                   .threads = t->operands.copy_bytes < BYTES_FOR_A_TEAM ? 1 : t->threads};
    bool again = pass && has_only_given_data(t);
    uint64_t earlier_hash = t->outputs_hash;
    bool right =
        (!t->criteria.checked || again || passes_checks(e)) &&
        (pass ? runs_right(&e, pass > 1 || again || casts_bool ? RUN_POISONED : RUN_AS_TIMED)
              : runs_right_apart(&e)) &&
        (!again || repeats_integers(t, earlier_hash));
    guard_limit(0);
    if (!right) /* a faulty kernel may have written anywhere */
        t->filled = 0;
    return t->verdict = right ? TRIAL_SOUND : TRIAL_WRONG;
}
