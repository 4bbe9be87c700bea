/* One run of a job: makes operands, has the front launch it, and judges what it wrote. */
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/base/units.h"
#include "bench/data/bin_file.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/front.h"

enum {
    GUARD_BYTE = 0xc3,
    BYTES_FOR_A_TEAM = 1 << 16,
    BYTES_WORTH_A_SPIN = 1 << 27,
    REFERENCE_SLOWNESS = 100
};

static const double SECONDS_PER_BYTE = 2e-6;

/* A kernel that has hung once has used up its grace: a sweep would wait for each of its points. */
double run_seconds_at_most(const trial *t) {
    return (t->has_hung ? 0.25 : 3) + SECONDS_PER_BYTE * (double)t->operands.copy_bytes;
}

const tb_team *pin_team(int threads, tb_pin pin, tb_error *error) {
    static tb_team team;
    return tb_team_pin(this_machine(), threads, pin, &team, error) ? &team : NULL;
}

bool has_threads_for(const configuration *configurations, size_t count, tb_error *error) {
    int threads = 1;
    for (size_t i = 0; i < count; i++)
        threads = (int)tb_max(threads, configurations[i].job.threads);
    return pin_team(threads, TB_PIN_NONE, error);
}

bool pin_job_team(trial *t) {
    tb_error error;
    return !t->pins || pin_team(t->configuration.job.threads, t->configuration.pin, &error) ||
           tb_fail(found_obstacle(t), "%s", error.message);
}

/* The size of the team that fills and judges, pinned if it can be. */
static int helping_team(const trial *t) {
    int threads = t->operands.copy_bytes < BYTES_FOR_A_TEAM ? 1 : (int)tb_max(t->threads, 1);
    if (t->pins && threads > 1)
        pin_team(threads, t->pin, &(tb_error){""});
    return threads;
}

/* The same for a quick pass over the operands between two launches. OpenMP's threads spin for some
 * milliseconds after their work, on CPUs that the worker's need next. */
static int team_between_launches(const trial *t) {
    return t->operands.shared.data && t->operands.copy_bytes < BYTES_WORTH_A_SPIN ? 1
                                                                                  : helping_team(t);
}

int64_t trial_bytes(const trial *t) {
    int64_t timed = operands_bytes(&t->call, t->cache);
    bool twice = t->is_isolated && t->pins && timed < INT64_MAX / 2;
    return timed + (twice ? operands_bytes(&t->call, CACHE_WARM) : 0);
}

bool trial_fits(const trial *t, int64_t memory, tb_error *why_not) {
    const input_data *data = t->workload.data;
    for (int i = 0; t->exists && data && i < t->call.input_count; i++)
        if (data[i].path && !bin_fits(data[i].path, &t->call.inputs[i], why_not))
            return false;
    int64_t bytes = t->exists ? trial_bytes(t) : 0;
    return bytes <= memory || tb_fail(why_not, "the tensors need %s of memory, but %s is free",
                                      show_bytes(bytes).text, show_bytes(memory).text);
}

bool trial_fill(trial *t, data_kind data) {
    operands *o = &t->operands;
    tb_error error;
    bool shares = t->is_isolated && !is_in_worker(t->worker);
    if (!o->base || shares != (o->shared.data != NULL)) {
        operands_free(o);
        t->filled = 0;
        if (!operands_create(o, &t->call, shares ? CACHE_WARM : t->cache, shares, &error))
            return tb_fail(found_obstacle(t), "%s", error.message);
    }
    if (t->filled == 1 + (int)data)
        return true;
    int threads = helping_team(t);
    operands_rewind(o);
    if (!data_fill(&t->call, t->workload.data, data, t->criteria.seed, threads, &error))
        return tb_fail(found_obstacle(t), "%s", error.message);
    t->inputs_hash = operands_hash(o, false, threads);
    t->filled = 1 + (int)data;
    return true;
}

static unsigned char *guard_of(const tb_tensor *operand, bool after) {
    return (unsigned char *)operand->data + (after ? view_span(operand) : -GUARD_BYTES);
}

/* Nothing else shows that a raw pointer reads past an input. A maximum may ignore a low number
 * there, a minimum a high one, and a mask of zeros both. So they take turns with a NaN. */
int guard_byte(const trial *t, const run *r, int operand) {
    static const int bytes[] = {HIGH_BYTE, LOW_BYTE, NAN_POISON};
    if (operand >= t->call.input_count || !t->tiling)
        return GUARD_BYTE;
    uint64_t turn = random_at(t->criteria.seed, t->footprint.bytes_read) / 2 + r->data;
    return r->stale ? r->stale : bytes[turn % COUNT_OF(bytes)];
}

bool trial_prepare(trial *t, const run *r) {
    if (!trial_fill(t, r->data))
        return false;
    if (t->call.op->flags & TB_OP_IN_PLACE)
        t->filled = 0;
    operands_poison(&t->operands, r->poison, team_between_launches(t));
    for (int i = 0; i < 2 * t->operands.count; i++)
        memset(guard_of(operand_at(&t->call, i / 2), i % 2), guard_byte(t, r, i / 2), GUARD_BYTES);
    return !t->front->preset || t->front->preset(t, r);
}

static bool guards_hold(trial *t, const run *r) {
    for (int i = 2 * t->operands.count - 1; i >= 0; i--) {
        const tb_tensor *operand = operand_at(&t->call, i / 2);
        const unsigned char *guard = guard_of(operand, i % 2), *data = operand->data;
        int64_t padding = i % 2 ? -view_span(operand) & (t->front->block_bytes - 1) : 0;
        int byte = guard_byte(t, r, i / 2);
        for (const unsigned char *at = guard + padding; at < guard + GUARD_BYTES; at++) {
            if (*at != byte) {
                t->front->explain_stray_write(t, i / 2, at - data);
                return false;
            }
        }
    }
    return true;
}

/* The reference needs them. */
static bool has_its_inputs(trial *t, const run *r) {
    if (operands_hash(&t->operands, false, team_between_launches(t)) == t->inputs_hash)
        return true;
    t->filled = 0;
    const char *hint = "on the direct path tile->in is the input itself; use a temporary";
    return t->front->changes_inputs
               ? trial_fill(t, r->data)
               : tb_fail(found_fault(t, "input-changed", hint), "the kernel changed an input");
}

typedef struct {
    int poison;
    mismatches found;
} judging;

static bool judge_here(trial *t, void *state) {
    judging *j = state;
    tb_tensor outputs[TB_MAX_OUTPUTS];
    for (int i = 0; i < tb_output_count(&t->call); i++)
        outputs[i] = *tb_output(&t->call, i);
    if (t->call.op->flags & TB_OP_IN_PLACE)
        outputs->data = operands_spare(&t->operands);
    tb_error error;
    return judge_outputs(&t->call, outputs, &t->criteria, j->poison, helping_team(t), &j->found,
                         &error) ||
           tb_fail(found_obstacle(t), "%s", error.message);
}

/* An operator in place lends its input back to the reference for a while. */
static bool compare_outputs(trial *t, const run *r) {
    int64_t lent = t->call.op->flags & TB_OP_IN_PLACE ? view_span(&t->call.out) : 0;
    memcpy(operands_spare(&t->operands), t->call.out.data, lent);
    judging j = {r->poison};
    const task about = {"the reference", .state = &j, sizeof j,
                        3 + REFERENCE_SLOWNESS * SECONDS_PER_BYTE * (double)t->operands.copy_bytes,
                        .may_spoil = true};
    bool compared =
        (!lent || trial_fill(t, r->data)) &&
        trial_call(t, is_from_plugin(t->call.op) && !t->criteria.reference, about, judge_here);
    memcpy(t->call.out.data, operands_spare(&t->operands), lent);
    t->filled = lent ? 0 : t->filled;
    t->mismatches = j.found;
    return compared;
}

static bool is_right(trial *t, const run *r) {
    if (!guards_hold(t, r) || !has_its_inputs(t, r))
        return false;
    t->outputs_hash = operands_hash(&t->operands, true, team_between_launches(t));
    uint64_t key = random_at(t->outputs_hash, r->data), *known = &t->accepted[key % TRIAL_ACCEPTED];
    if (*known == key)
        return true;
    if (t->rejected.key == key) /* weighing their rounding again would take long */
        t->mismatches = t->rejected.mismatches;
    else if (!compare_outputs(t, r))
        return false;
    t->was_judged |= t->mismatches.elements > t->mismatches.unjudged;
    t->mostly_nan |= r->data == DATA_FINITE && 4 * t->mismatches.nans > 3 * t->mismatches.elements;
    if (!t->mismatches.count) {
        *known = key;
        return true;
    }
    t->rejected.key = t->front->keeps_nothing && is_fully_compared(t) ? key : 0;
    t->rejected.mismatches = t->mismatches;
    t->front->explain_mismatch(t, r);
    return are_excused(&t->mismatches, &t->criteria);
}

/* A race must not hide a wrong result. */
static void judge_despite_races(trial *t, const run *r) {
    tb_diagnostic first = t->diagnostic;
    int count = t->further_count;
    if (!is_right(t, r) && !t->diagnostic.could_not_run && count < (int)COUNT_OF(t->further))
        t->further[count++] = t->diagnostic;
    t->diagnostic = first;
    t->further_count = count;
    t->mismatches.count = 0;
}

static bool execute_once(trial *t, const run *r) {
    bool on_data = r->mode != RUN_ADDRESSES;
    t->only_races = false;
    bool right = (!on_data || trial_prepare(t, r)) && t->front->launch(t, r);
    if (t->only_races && !r->change)
        judge_despite_races(t, r);
    right = right && (!on_data || is_right(t, r));
    if (!right) /* a faulty kernel may have written anywhere */
        t->filled = 0;
    return right;
}

/* An earlier launch may have spoilt the worker's memory, so a new worker has the last word. */
bool trial_execute(trial *t, const run *r) {
    bool is_doubtful =
        t->front->keeps_nothing && r->mode <= RUN_CHECKED && worker_is_used(t->worker) && !t->spans;
    if (execute_once(t, r))
        return true;
    tb_diagnostic first = t->diagnostic;
    if (!is_doubtful || !strcmp(first.fault.name, "endless-loop"))
        return false;
    worker_stop(t->worker);
    t->mismatches.count = 0;
    if (!execute_once(t, r))
        return false;
    if (!first.could_not_run)
        warning("a launch of %s failed, but passed in a new process, so an earlier one may have "
                "written out of bounds: %s",
                t->call.op->name, first.fault.detail.message);
    return true;
}
