#include "bench/trial/own.h"

#include <dlfcn.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/data/bin_file.h"
#include "bench/sources/plugins/guard.h"
#include "kernels/model/core.h"

/* Above this, a plan is checked on addresses alone, and data waits for a pass. */
enum { QUICK_BYTES = 64 << 20 };

/* A sweep plans each point twice. */
typedef struct {
    char *flags;
    trial_verdict verdict;
    tb_diagnostic diagnostic;
    tb_error why_not;
    tb_counts counts;
    tb_estimate estimate;
    int64_t digest;
    bool ran_on_data;
} known_plan;

static int by_flags(const void *a, const void *b) {
    return strcmp(((const known_plan *)a)->flags, ((const known_plan *)b)->flags);
}

static bool is_quick(const trial *t) {
    int64_t bytes = operands_bytes(&t->call, CACHE_WARM);
    bool is_given = t->workload.data || options_of(t->call.op)->data.count;
    return !t->own->probe &&
           (bytes <= QUICK_BYTES || (is_given && 3 * (bytes / 2) < free_memory()));
}

/* Where the first outputs must stand in for a reference, the user's own constants give them. */
static void try_as_written(trial *t) {
    const char *set = t->configuration.set;
    if (!set || t->own->first_flags || t->own->tried_as_written || is_fully_compared(t) ||
        !is_quick(t))
        return;
    t->own->tried_as_written = true;
    t->configuration.set = NULL;
    rehearse(t, true);
    t->configuration.set = set;
}

static trial_verdict own_plan(trial *t) {
    static void *known_plans;
    own_trial *own = t->own;
    own->tiling.kernel = NULL;
    t->plan = (tb_plan){.shares = t->shares};
    const char *policy = t->configuration.job.tiling.policy->name;
    if (strcmp(policy, OWN_POLICY) != 0) {
        tb_fail(&t->why_not,
                "%s has its own tiling function, so its policy is " OWN_POLICY ", and not %s",
                t->call.op->name, policy);
        return t->verdict = TRIAL_INFEASIBLE;
    }
    bool remembers = t->pins && !own->spans;
    known_plan key = {.flags = remembers ? axes_flags(&t->workload, &t->configuration) : NULL};
    known_plan *const *found = remembers ? tfind(&key, &known_plans, by_flags) : NULL;
    if (found) {
        free(key.flags);
        key = **found;
    } else {
        try_as_written(t);
        rehearse(t, is_quick(t));
        key = (known_plan){key.flags,
                           t->verdict,
                           t->diagnostic,
                           t->why_not,
                           own->counts,
                           own->estimate,
                           own->tiling.kernel ? (int64_t)(tiling_hash(&own->tiling) >> 2) : 0,
                           own->ran_on_data};
    }
    if (remembers && !found)
        or_die(tsearch(memcpy(allocate(1, sizeof key), &key, sizeof key), &known_plans, by_flags));
    if (t->pins) /* the batch has yet to say how many copies it needs */
        operands_free(&t->operands);
    t->diagnostic = key.diagnostic;
    t->why_not = key.why_not;
    own->counts = key.counts;
    own->estimate = key.estimate;
    own->ran_on_data = key.ran_on_data;
    t->plan.excess = key.digest; /* it has no shares for plan_hash() to tell it by */
    return t->verdict = key.verdict;
}

/* One allocation, which tb_job_destroy() releases. */
typedef struct {
    tb_job job;
    const tb_target *target;
    bool is_proved; /* on data */
    void *entry;
    own_tiling tiling;
} launch_job;

static tb_job *own_job(trial *t, uint64_t hash) {
    (void)hash;
    const tb_config *config = &t->configuration.job;
    launch_job *j = allocate(1, sizeof *j);
    bool far = config->cold || tb_exceeds_caches(&t->footprint, &this_machine()->host);
    bool streams = config->store == TB_STORE_AUTO ? far && !t->footprint.in_place
                                                  : config->store == TB_STORE_STREAMING;
    j->job = (tb_job){.call = &t->call,
                      .op = t->call.op,
                      .loops = config->isa->loops,
                      .threads = config->threads,
                      .footprint = t->footprint,
                      .plan = t->plan,
                      .access = (far ? TB_FAR : 0) | (streams ? TB_STREAMING : 0)};
    j->target = config->tiling.target;
    j->is_proved = is_quick(t);
    t->verdict = TRIAL_SOUND;
    if (!t->pins)
        return &j->job;
    /* It will be timed, and a race times its jobs before their pass. */
    fill_inputs(t, DATA_FINITE);
    if ((j->is_proved || rehearse(t, true) == TRIAL_SOUND) &&
        retile(t, chip_of(&t->configuration), &j->tiling) == TRIAL_SOUND) {
        guard_start();
        void *library = dlopen(j->tiling.kernel->path, RTLD_NOW);
        if (!library || !(j->entry = dlsym(library, KERNEL_ENTRY)))
            die("cannot load the kernel of %s: %s", t->call.op->name, dlerror());
        return &j->job;
    }
    free(j);
    return NULL;
}

static void *workspace_for(int64_t bytes) {
    static void *workspace;
    static int64_t room;
    if (bytes > room) {
        if (room)
            munmap(workspace, room);
        workspace = mmap(NULL, room = bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    return or_die(workspace == MAP_FAILED ? NULL : bytes ? workspace : &room);
}

/* An output that overwrites an input is that input. */
static void list_outputs(const tb_call *call, tb_tensor *outputs) {
    const ascendc_call *c = call->own;
    for (int i = 0; i < tb_output_count(call); i++)
        outputs[i] =
            *(c->overwrites[i] < 0 ? tb_output(call, i) : tensor_at(call, c->overwrites[i]));
}

static void launch_unchecked(const launch_job *j, const tb_tensor *outputs) {
    call_launch l;
    describe_launch(&l, j->job.call, outputs, &j->tiling, j->target);
    l.entry = (void (*)(uint8_t *const *, void *))j->entry;
    l.launch.mode = TB_LAUNCH_UNCHECKED;
    l.launch.threads = j->job.threads;
    l.launch.loops = j->job.loops;
    l.launch.access = j->job.access;
    workspace_of(&l)->data = workspace_for(workspace_of(&l)->bytes);
    tb_launch_result result;
    if (!tb_launch_run(&l.launch, &result))
        die("%s passed a checked run, but failed a timed one: %s", j->job.op->name,
            result.found.fault.detail.message);
}

bool is_own_job(const tb_job *job) {
    return has_tiling_function(job->op);
}

void own_run(const tb_job *job) {
    tb_tensor outputs[TB_MAX_OUTPUTS];
    list_outputs(job->call, outputs);
    launch_unchecked((const launch_job *)job, outputs);
}

static bool fits_in_memory(const trial *t) {
    bool fits = operands_bytes(&t->call, CACHE_WARM) < free_memory() / 3;
    if (!fits)
        warning("memory cannot hold these tensors, so only the addresses of %s are checked",
                t->call.op->name);
    return fits;
}

trial_verdict own_confirm(trial *t, const configuration *c) {
    t->configuration = *c;
    return t->verdict = fits_in_memory(t) ? rehearse(t, true) : TRIAL_SOUND;
}

static trial_verdict own_pass(trial *t, const tb_job *job, int pass) {
    (void)pass;
    const launch_job *j = (const launch_job *)job;
    t->verdict = TRIAL_SOUND;
    if (!t->pins)
        return j->is_proved || t->own->probe ? t->verdict : own_confirm(t, &t->configuration);
    /* The very code that is timed must be right too. */
    t->filled = 0;
    fill_inputs(t, DATA_FINITE);
    tb_tensor outputs[TB_MAX_OUTPUTS];
    for (int i = 0; i < tb_output_count(&t->call); i++)
        outputs[i] = *tb_output(&t->call, i);
    preset_outputs(&t->call, outputs, &j->tiling, NAN_POISON);
    pin_team(job->threads, t->configuration.pin);
    guard_limit(job->threads * run_seconds_at_most(&t->operands));
    launch_unchecked(j, outputs);
    guard_limit(0);
    t->filled = 0;
    fill_inputs(t, DATA_FINITE); /* a kernel may write to its inputs */
    return t->verdict = outputs_agree(t, outputs, "on threads") ? TRIAL_SOUND : TRIAL_WRONG;
}

static void own_close(trial *t) {
    for (int i = 0; i < TB_MAX_OUTPUTS && t->own->outputs[i].data; i++)
        munmap(t->own->outputs[i].data, tensor_bytes(&t->own->outputs[i]) + GUARD_BYTES);
    forget_first(t->own);
    free(t->own);
}

static void own_open(trial *t) {
    t->own = allocate(1, sizeof *t->own);
    t->criteria.checked = true;
}

static tb_counts own_counts(const trial *t) {
    return t->own->counts;
}

static tb_estimate own_estimate(const trial *t) {
    return t->own->estimate;
}

/* Planning has already been through each set of data. */
static int own_passes(const trial *t) {
    (void)t;
    return 1;
}

const trial_stages own_stages = {own_open,     own_close, own_plan,   own_counts,
                                 own_estimate, own_job,   own_passes, own_pass};

json_t *own_tiling_json(const trial *t) {
    if (!t->own->tiling.kernel)
        return json_object();
    const tb_host_tiling *r = &t->own->tiling.result;
    return json_pack("{sI sI sI so}", "block_dim", (json_int_t)r->cores, "tiling_key",
                     (json_int_t)r->key, "workspace_bytes", (json_int_t)r->workspace_bytes,
                     "tiling_data", tiling_to_json(&t->own->tiling));
}

bool is_compared(const trial *t, int output) {
    bool golden = t->criteria.golden;
    for (int i = 0; golden && i <= output; i++)
        golden = t->criteria.golden[i];
    return golden || !t->own || has_reference(&t->call, output);
}

bool is_fully_compared(const trial *t) {
    for (int i = 0; t->exists && i < tb_output_count(&t->call); i++)
        if (!is_compared(t, i))
            return false;
    return true;
}
