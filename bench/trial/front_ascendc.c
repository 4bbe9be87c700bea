/* The front for an Ascend C project. Its plan is its tiling function's answer, which only its
 * kernel can check. So planning launches the kernel, checked. */
#include "bench/trial/front_ascendc.h"

#include <search.h>
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "tiling/matmul/cube_tiling.h"

/* Above this, a plan is checked on addresses alone, and data waits for a pass. */
enum { QUICK_BYTES = 64 << 20 };

enum { CALLS_AT_EACH_END = 400000 };

/* CPU seconds: far more than a kernel that ends takes. */
static const double LAUNCH_S = 3, LAUNCH_S_PER_BYTE = 2e-6, ADDRESSES_S_PER_BYTE = 3e-8;
/* One that runs into one of these may only be slow. */
static const double ADDRESSES_S = 60;

tb_host_chip chip_of(const trial *t) {
    const configuration *c = &t->configuration;
    tb_host_chip chip = tb_host_chip_of(c->job.tiling.target, c->job.tiling.cores);
    chip.cube_variant = (int)(c->cube_tiling ? c->cube_tiling->variant : TB_USUAL_TILING);
    return chip;
}

trial_verdict tile_for(trial *t, tb_host_chip chip) {
    t->further_count = 0;
    t->tiling->counts_blocks = t->estimates;
    tiling_outcome outcome = ask_tiling(&t->call, t->operands.shared, &t->configuration, chip,
                                        t->tiling, &t->diagnostic);
    t->was_refused = outcome == TILING_REFUSED;
    if (!t->was_refused)
        return conclude(t, outcome == TILING_MADE);
    t->why_not = t->diagnostic.fault.detail;
    return t->verdict = TRIAL_INFEASIBLE;
}

trial_verdict trial_tile(trial *t, const configuration *c) {
    t->configuration = *c;
    return t->exists ? tile_for(t, chip_of(t)) : (t->verdict = TRIAL_INFEASIBLE);
}

static tb_access access_of(const trial *t) {
    const tb_config *config = &t->configuration.job;
    bool far = config->cold || tb_exceeds_caches(&t->footprint, &this_machine()->host);
    bool streams = config->store == TB_STORE_AUTO ? far && !t->footprint.in_place
                                                  : config->store == TB_STORE_STREAMING;
    return (far ? TB_FAR : 0) | (streams ? TB_STREAMING : 0);
}

static tb_launch *describe(trial *t, tb_launch_mode mode, task *kernel) {
    call_launch *l = &state_of(t)->launch;
    describe_launch(l, t->worker, &t->call, t->tiling, t->configuration.job.tiling.target);
    l->launch.mode = mode;
    l->launch.loops = t->configuration.job.isa->loops;
    l->launch.threads = t->configuration.job.threads;
    l->launch.access = mode == TB_LAUNCH_UNCHECKED ? access_of(t) : 0;
    kernel->library = t->tiling->kernel->path;
    kernel->sources = t->tiling->kernel->sources.items;
    kernel->source_count = t->tiling->kernel->sources.count;
    kernel->symbol = KERNEL_ENTRY;
    kernel->stays_loaded = mode == TB_LAUNCH_UNCHECKED;
    return &l->launch;
}

static bool launch_here(trial *t, void *outcome) {
    tb_target target = *t->configuration.job.tiling.target;
    if (!t->estimates) /* timing the pipes would take a quarter of the launch */
        target.timing = NULL;
    return run_launch(t->launch, &t->call, &target, t->entry, outcome, &t->diagnostic);
}

static bool launch_checked(trial *t, void *state) {
    launch_outcome *outcome = state;
    bool sound = launch_here(t, outcome);
    for (int i = 0; i < outcome->fault_count; i++)
        worker_keep_texts(t->worker, &outcome->faults[i]);
    tb_explanation *e = ((call_launch *)t->launch)->launch.explanation;
    for (int i = 0; e && i < e->line_count; i++)
        e->lines[i].site.file = worker_text(t->worker, e->lines[i].site.file);
    return sound;
}

static bool call_unchecked(trial *t) {
    return launch_here(t, NULL);
}

static bool launch_on_team(trial *t, void *unused) {
    (void)unused;
    return pin_job_team(t) && call_unchecked(t);
}

static double seconds_for(const trial *t, run_mode mode) {
    double bytes = (double)(t->footprint.bytes_read + t->footprint.bytes_written);
    double asked = options_of(t->call.op)->time_limit_s;
    return t->probe               ? ADDRESSES_S
           : mode == RUN_AS_TIMED ? t->configuration.job.threads * run_seconds_at_most(t) + asked
           : asked                ? asked
           : mode == RUN_CHECKED  ? LAUNCH_S + LAUNCH_S_PER_BYTE * bytes
                                  : fmin(LAUNCH_S + ADDRESSES_S_PER_BYTE * bytes, ADDRESSES_S);
}

static void note_warning(trial *t, const tb_diagnostic *d) {
    static const char *const doubts[] = {"overlap", "deadlock", "race", "unchecked"};
    const char *name = d->fault.name;
    t->warnings |= UINT64_C(1) << hash_bytes(d->site.line, name, strlen(name)) % 64;
    for (size_t i = 0; i < COUNT_OF(doubts); i++)
        t->has_doubt |= !strcmp(name, doubts[i]);
}

bool launch_seeking(trial *t, const run *r, const mismatch *sought) {
    project_state *s = state_of(t);
    task kernel = {"the kernel", .seconds = seconds_for(t, r->mode), .hint = TIME_LIMIT_HINT,
                   .may_spoil = true};
    if (r->mode == RUN_AS_TIMED) {
        describe(t, TB_LAUNCH_UNCHECKED, &kernel);
        return trial_call(t, true, kernel, launch_on_team);
    }
    tb_launch *l =
        describe(t, r->mode == RUN_CHECKED ? TB_LAUNCH_CHECKED : TB_LAUNCH_ADDRESSES, &kernel);
    l->poison = r->stale;
    l->spans = sought || r->change ? NULL : t->spans;
    if (t->explanation && !sought && !r->change)
        l->explanation = memset(worker_room(t->worker, sizeof *l->explanation), 0,
                                offsetof(tb_explanation, lines));
    l->only_last_core = t->probe == PROBE_LAST_CORE;
    l->only_ends = t->probe == PROBE_ENDS;
    l->most_calls = l->only_ends ? CALLS_AT_EACH_END : 0;
    l->waives = t->waivers ? tb_waives : NULL;
    l->waiver = t->waivers;
    if (sought)
        seek_element(&s->launch, sought->output, sought->index);
    s->outcome = (launch_outcome){0};
    kernel.state = &s->outcome;
    kernel.bytes = sizeof s->outcome;
    worker_coverage(t->worker)->is_in_kernel = true;
    bool sound = trial_call(t, true, kernel, launch_checked);
    worker_coverage(t->worker)->is_in_kernel = false;
    if (l->explanation)
        memcpy(t->explanation, l->explanation, tb_explanation_bytes(l->explanation));
    t->further_count = 0;
    for (int i = 0; !sound && i < s->outcome.fault_count; i++)
        if (!tb_same_finding(&s->outcome.faults[i], &t->diagnostic) &&
            !s->outcome.faults[i].could_not_run && t->further_count < (int)COUNT_OF(t->further))
            t->further[t->further_count++] = s->outcome.faults[i];
    if (!t->hides_warnings)
        show_new_warnings(&s->outcome);
    for (int i = 0; i < s->outcome.warning_count; i++)
        note_warning(t, &s->outcome.warnings[i]);
    t->criteria.has_atomics = s->outcome.counts.atomic_sums;
    t->only_races = !sound && r->mode == RUN_CHECKED && !strcmp(t->diagnostic.fault.name, "race");
    for (int i = 0; i < t->further_count; i++)
        t->only_races &= !strcmp(t->further[i].fault.name, "race");
    if (!sound) {
        suggest_data(&t->call, &t->diagnostic);
        suggest_output_shape(t);
    }
    return sound;
}

/* A sound launch has written all of such an output, even if with bytes that equal the poison. */
static bool must_fill_an_output(const call_launch *l) {
    for (const tb_global *g = l->globals; g < l->globals + l->launch.global_count; g++)
        if (g->role == TB_GLOBAL_OUTPUT && g->bytes && l->launch.whole_outputs)
            return true;
    return false;
}

static bool launch(trial *t, const run *r) {
    bool watches = r->mode == RUN_CHECKED && !t->moved_data && !t->pins;
    uint64_t before = watches ? operands_hash(&t->operands, true, 1) : 0;
    bool sound = launch_seeking(t, r, NULL);
    t->moved_data |= state_of(t)->outcome.counts.bytes_out ||
                     (watches && sound && must_fill_an_output(&state_of(t)->launch)) ||
                     (watches && operands_hash(&t->operands, true, 1) != before);
    return sound;
}

static bool preset(trial *t, const run *r) {
    (void)r;
    for (int i = 0; i < tb_output_count(&t->call); i++)
        ((ascendc_call *)t->call.front_state)->earlier[i] = state_of(t)->first[i];
    return preset_outputs(&t->call, t->tiling, &t->why_not) ||
           tb_fail(found_obstacle(t), "%s", t->why_not.message);
}

static trial_verdict check_launches(trial *t, bool on_data) {
    t->on_addresses = !on_data;
    t->gave_up = false;
    t->mismatches.count = 0;
    if (on_data && !trial_fill(t, t->criteria.data))
        return conclude(t, false);
    if (tile_for(t, chip_of(t)) != TRIAL_SOUND)
        return t->verdict;
    const run plain = {on_data ? RUN_CHECKED : RUN_ADDRESSES, t->criteria.data, NAN_POISON};
    bool right = trial_execute(t, &plain);
    project_state *s = state_of(t);
    s->counts =
        count_launch(&s->outcome.counts, t->tiling->result.cores, &t->configuration.job.tiling);
    t->estimate = s->outcome.estimate;
    t->effort = s->outcome.counts.effort;
    right = right && (!on_data || t->launches_once || passes_further_runs(t));
    double seconds = seconds_for(t, plain.mode);
    t->gave_up = !right && (t->probe || (!on_data && seconds == ADDRESSES_S)) &&
                 !strcmp(t->diagnostic.fault.name, "endless-loop");
    if (!t->gave_up)
        return conclude(t, right);
    tb_fail(&t->why_not, "it is too large to follow in %.3g s", seconds);
    return t->verdict = TRIAL_INFEASIBLE;
}

static bool is_quick(const trial *t) {
    int64_t bytes = operands_bytes(&t->call, CACHE_WARM);
    bool is_given = t->workload.data || options_of(t->call.op)->data.count;
    return !t->probe && (bytes <= QUICK_BYTES ||
                         (is_given && (t->operands.base || 3 * (bytes / 2) < free_memory())));
}

/* Where the first outputs must stand in for a reference, the user's own constants give them. */
static void try_as_written(trial *t) {
    project_state *s = state_of(t);
    const configuration asked = t->configuration;
    if (t->launches_once || !(asked.set || asked.fields) || s->first_flags || s->tried_as_written ||
        is_fully_compared(t) || !is_quick(t))
        return;
    s->tried_as_written = true;
    t->configuration.set = t->configuration.fields = NULL;
    check_launches(t, true);
    t->configuration = asked;
}

/* A sweep plans each point twice. */
typedef struct {
    char *flags;
    trial_verdict verdict;
    tb_diagnostic diagnostic;
    tb_error why_not;
    tb_counts counts;
    tb_estimate estimate;
    int64_t digest;
    bool on_addresses;
    tb_explanation *explanation; /* as much of it as is in use; or NULL */
} known_plan;

static int by_flags(const void *a, const void *b) {
    return strcmp(((const known_plan *)a)->flags, ((const known_plan *)b)->flags);
}

/* It has no shares for plan_hash() to tell it by. */
static int64_t digest_of(const ascendc_tiling *tiling) {
    return tiling->kernel ? (int64_t)(tiling_hash(tiling) >> 2) : 0;
}

static trial_verdict plan(trial *t) {
    static void *known_plans;
    t->tiling->kernel = NULL;
    t->plan = (tb_plan){.shares = t->shares};
    const char *policy = t->configuration.job.tiling.policy->name;
    if (strcmp(policy, OWN_POLICY) != 0) {
        tb_fail(&t->why_not,
                "%s has its own tiling function, so its policy is " OWN_POLICY ", and not %s",
                t->call.op->name, policy);
        return TRIAL_INFEASIBLE;
    }
    bool remembers = t->pins && !t->spans;
    known_plan p = {.flags = remembers ? axes_flags(&t->workload, &t->configuration) : NULL};
    known_plan *const *found = remembers ? tfind(&p, &known_plans, by_flags) : NULL;
    if (found) {
        free(p.flags);
        p = **found;
        if (t->explanation && p.explanation)
            memcpy(t->explanation, p.explanation, tb_explanation_bytes(p.explanation));
    } else {
        try_as_written(t);
        check_launches(t, is_quick(t));
        p = (known_plan){
            p.flags,     t->verdict,           t->diagnostic,  t->why_not, state_of(t)->counts,
            t->estimate, digest_of(t->tiling), t->on_addresses};
    }
    if (remembers && !found && t->explanation) {
        size_t bytes = tb_explanation_bytes(t->explanation);
        p.explanation = memcpy(allocate(1, bytes), t->explanation, bytes);
    }
    if (remembers && !found)
        or_die(tsearch(memcpy(allocate(1, sizeof p), &p, sizeof p), &known_plans, by_flags));
    t->diagnostic = p.diagnostic;
    t->why_not = p.why_not;
    state_of(t)->counts = p.counts;
    t->estimate = p.estimate;
    t->has_estimate = true;
    t->on_addresses = p.on_addresses;
    t->plan.excess = p.digest;
    return p.verdict;
}

static tb_counts counts(const trial *t) {
    return state_of(t)->counts;
}

trial_verdict trial_confirm(trial *t, const configuration *c) {
    t->configuration = *c;
    if (t->operands.base || operands_bytes(&t->call, CACHE_WARM) < free_memory() / 3)
        return check_launches(t, true);
    warning("memory cannot hold these tensors, so only the addresses of %s are checked",
            t->call.op->name);
    return t->verdict = TRIAL_SOUND;
}

/* With `pins` it will be timed, and a race times its jobs before their pass. */
static trial_verdict make_job(trial *t, planned_job *j) {
    j->store = access_of(t) & TB_STREAMING ? TB_STORE_STREAMING : TB_STORE_CACHED;
    return t->pins && !is_quick(t) ? check_launches(t, true) : (t->verdict = TRIAL_SOUND);
}

static bool load(trial *t, task *kernel) {
    tb_plan in_hand = {.shares = t->shares, .excess = digest_of(t->tiling)};
    if (plan_hash(&in_hand) != t->plan_hash &&
        !(trial_fill(t, t->criteria.data) && tile_for(t, chip_of(t)) == TRIAL_SOUND))
        return false;
    describe(t, TB_LAUNCH_UNCHECKED, kernel);
    return true;
}

/* Planning has already been through each set of data. */
static int count_passes(const trial *t) {
    (void)t;
    return 1;
}

/* The very code that is timed must be right too, and also with the static variables that it left.
 */
static trial_verdict run_pass(trial *t, int pass) {
    (void)pass;
    if (!t->pins)
        return t->probe || is_quick(t) ? (t->verdict = TRIAL_SOUND)
                                       : trial_confirm(t, &t->configuration);
    const run timed = {RUN_AS_TIMED, t->criteria.data, NAN_POISON, "on threads"};
    const run again = {RUN_AS_TIMED, t->criteria.data, NAN_POISON, "when it is launched again"};
    return conclude(t, load(t, &(task){0}) && trial_execute(t, &timed) && trial_execute(t, &again));
}

static void open_project(trial *t) {
    t->tiling = &state_of(t)->tiling;
    t->launch = &state_of(t)->launch;
    t->launch_bytes = sizeof(call_launch);
    t->criteria.checked = t->is_isolated = true;
}

const trial_front ascendc_trial_front = {
    .changes_inputs = true,
    .block_bytes = 32,
    .keeps_nothing = true,
    .timed_data = DATA_FINITE, /* its path may follow its data, so time what was checked */
    .state_bytes = sizeof(project_state),
    .plan = plan,
    .counts = counts,
    .make_job = make_job,
    .passes = count_passes,
    .pass = run_pass,
    .launch = launch,
    .explain_mismatch = explain_wrong_element,
    .explain_stray_write = explain_raw_write,
    .open = open_project,
    .close = forget_first,
    .preset = preset,
    .has_reference = has_reference,
    .load = load,
    .call = call_unchecked,
};
