/* Checked launches of an Ascend C kernel, and the judging of what they write. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"
#include "bench/trial/own.h"

enum { OTHER_UB_POISON = 0x3c, BYTES_FOR_A_TEAM = 1 << 18 };

/* CPU seconds: far more than a kernel that ends takes. */
static const double LAUNCH_S = 3, LAUNCH_S_PER_BYTE = 2e-6, ADDRESSES_S_PER_BYTE = 3e-8;
/* One that runs into one of these may only be slow. */
static const double ADDRESSES_S = 60, BRIEF_PROBE_S = 2, PATIENT_PROBE_S = 6;

tb_host_chip chip_of(const configuration *c) {
    const tb_target *target = c->job.tiling.target;
    return host_chip(target, c->job.tiling.cores);
}

trial_verdict retile(trial *t, tb_host_chip chip, own_tiling *tiling) {
    tiling_outcome outcome =
        ask_tiling(&t->call, t->configuration.set, chip, tiling, &t->diagnostic);
    if (outcome == TILING_REFUSED)
        t->why_not = t->diagnostic.fault.detail;
    return t->verdict = outcome == TILING_MADE      ? TRIAL_SOUND
                        : outcome == TILING_REFUSED ? TRIAL_INFEASIBLE
                                                    : TRIAL_WRONG;
}

static int team_size(const trial *t) {
    if (t->operands.copy_bytes < BYTES_FOR_A_TEAM)
        return 1;
    int threads = (int)tb_max(t->threads, 1);
    if (t->pins)
        pin_team(threads, t->pin);
    return threads;
}

void fill_inputs(trial *t, data_kind kind) {
    if (!t->operands.call)
        t->filled = 0;
    trial_make_operands(t);
    if (t->filled != 1 + (int)kind)
        operands_fill(&t->operands, kind, team_size(t));
    t->filled = 1 + (int)kind;
}

static void share_outputs(trial *t) {
    for (int i = 0; i < tb_output_count(&t->call) && !t->own->outputs[i].data; i++) {
        tb_tensor *out = &t->own->outputs[i];
        *out = *tb_output(&t->call, i);
        out->data = mmap(NULL, tensor_bytes(out) + GUARD_BYTES, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (out->data == MAP_FAILED)
            die("cannot get memory for an output of %s: %s", t->call.op->name, strerror(errno));
    }
}

/* One launch, and how it differs from the plain one. */
typedef struct {
    const own_tiling *tiling;
    bool on_data;
    uint8_t ub_poison;
    tb_span_sink *spans;
    const mismatch *sought;
} attempt;

static double seconds_for(const trial *t, bool on_data) {
    double bytes = (double)(t->footprint.bytes_read + t->footprint.bytes_written);
    return t->own->probe == PROBE_PATIENT         ? PATIENT_PROBE_S
           : t->own->probe                        ? BRIEF_PROBE_S
           : options_of(t->call.op)->time_limit_s ? options_of(t->call.op)->time_limit_s
           : on_data                              ? LAUNCH_S + LAUNCH_S_PER_BYTE * bytes
                     : fmin(LAUNCH_S + ADDRESSES_S_PER_BYTE * bytes, ADDRESSES_S);
}

static bool launch(trial *t, attempt a, launch_outcome *outcome) {
    tb_tensor bare[TB_MAX_OUTPUTS];
    for (int i = 0; i < tb_output_count(&t->call); i++)
        bare[i] = *tb_output(&t->call, i);
    if (a.on_data)
        preset_outputs(&t->call, t->own->outputs, a.tiling,
                       a.ub_poison ? FINITE_POISON : NAN_POISON);
    call_launch l;
    describe_launch(&l, &t->call, a.on_data ? t->own->outputs : bare, a.tiling,
                    t->configuration.job.tiling.target);
    for (int i = 0; !a.on_data && l.globals[i].role <= TB_GLOBAL_OUTPUT; i++)
        l.globals[i].data = NULL;
    l.launch.mode = a.on_data ? TB_LAUNCH_CHECKED : TB_LAUNCH_ADDRESSES;
    l.launch.loops = t->configuration.job.isa->loops;
    l.launch.poison = a.ub_poison;
    l.launch.spans = a.spans;
    l.launch.only_last_core = t->own->probe == PROBE_LAST_CORE;
    if (a.sought) {
        l.launch.sought.global = &l.globals[l.output_globals[a.sought->output]];
        l.launch.sought.byte = a.sought->index * tb_dtype_size(bare[a.sought->output].dtype);
    }
    return launch_isolated(&l, a.tiling, seconds_for(t, a.on_data), outcome);
}

static bool equals_first(const trial *t, const tb_tensor *outputs) {
    const tb_tensor *first = t->own->first;
    bool equal = first->data && t->filled == 1 + DATA_FINITE;
    for (int i = 0; equal && i < tb_output_count(&t->call); i++)
        equal = !memcmp(outputs[i].data, first[i].data, tensor_bytes(&first[i]));
    return equal;
}

static void describe_mismatch(trial *t, const char *change) {
    const ascendc_call *c = t->call.own;
    const mismatch *m = t->mismatches.first;
    const char *name = c->prototype->params[c->prototype->input_count + m->output].name;
    t->diagnostic = (tb_diagnostic){.fault = {"wrong-result", .core = -1, .tile = -1}};
    tb_error *detail = &t->diagnostic.fault.detail;
    if (is_compared(t, m->output))
        tb_fail(detail, "element %" PRId64 " of %s is %s%s%s, but the reference gives %s", m->index,
                name, m->actual.text, change ? " " : "", change ? change : "", m->expected.text);
    else
        tb_fail(detail, "element %" PRId64 " of %s is %s %s, but %s with %s", m->index, name,
                m->actual.text, change ? change : "now", m->expected.text, t->own->first_flags);
}

/* With the reference, and where there is none with the first outputs. */
bool outputs_agree(trial *t, const tb_tensor *outputs, const char *change) {
    if (equals_first(t, outputs))
        return true;
    ascendc_call *c = t->call.own;
    for (int i = 0; i < tb_output_count(&t->call); i++)
        c->earlier[i] = t->filled == 1 + DATA_FINITE ? t->own->first[i].data : NULL;
    t->mismatches = judge_outputs(&t->call, outputs, &t->criteria, NAN_POISON, team_size(t));
    if (are_excused(&t->mismatches, &t->criteria))
        return true;
    describe_mismatch(t, change);
    return false;
}

/* Runs it again, to find the call behind the first wrong element. */
static bool is_right(trial *t, attempt a, const char *change) {
    if (outputs_agree(t, t->own->outputs, change))
        return true;
    launch_outcome again;
    a.sought = t->mismatches.first;
    a.spans = NULL;
    if (!launch(t, a, &again) || !again.blamed.fault.name)
        return false;
    tb_error wrong = t->diagnostic.fault.detail, *more = &again.blamed.fault.detail;
    t->diagnostic = again.blamed;
    t->mismatches.first->core = again.blamed.fault.core;
    tb_fail(&t->diagnostic.fault.detail, "%s%s%s", wrong.message, more->message[0] ? ": " : "",
            more->message);
    return false;
}

void forget_first(own_trial *own) {
    for (int i = 0; i < TB_MAX_OUTPUTS; i++) {
        free(own->first[i].data);
        own->first[i].data = NULL;
    }
    free(own->first_flags);
    own->first_flags = NULL;
}

static void keep_first(trial *t) {
    own_trial *own = t->own;
    if (own->first_flags || t->mismatches.count)
        return;
    for (int i = 0; i < tb_output_count(&t->call); i++) {
        int64_t bytes = tensor_bytes(&own->outputs[i]);
        own->first[i] = own->outputs[i];
        own->first[i].data = memcpy(allocate(bytes + 1, 1), own->outputs[i].data, bytes);
    }
    const configuration *c = &t->configuration;
    own->first_flags = format_text("%d cores%s%s", c->job.tiling.cores, c->set ? " and " : "",
                                   c->set                  ? c->set
                                   : own->tried_as_written ? " and no --set"
                                                           : "");
}

/* The user did not ask for this chip, so a fault on it counts only if it leaves output unwritten.
 */
static bool holds_on(trial *t, tb_host_chip chip, const char *change) {
    own_tiling other;
    if (retile(t, chip, &other) != TRIAL_SOUND ||
        tiling_hash(&other) == tiling_hash(&t->own->tiling))
        return true;
    attempt a = {&other, .on_data = true};
    launch_outcome outcome;
    if (launch(t, a, &outcome))
        return is_right(t, a, change);
    t->diagnostic = outcome.found;
    return strcmp(outcome.found.fault.name, "gap") != 0 ||
           fail_within(&t->diagnostic.fault.detail, "%s", change);
}

/* Without a reference, all that can be asked is that nothing but the inputs decides the outputs. */
static bool is_steady(trial *t) {
    attempt a = {&t->own->tiling, true, OTHER_UB_POISON};
    launch_outcome outcome;
    if (launch(t, a, &outcome) && !is_right(t, a, "after the UB held other bytes"))
        return false;
    tb_host_chip chip = chip_of(&t->configuration), other = chip;
    const int counts[] = {1, chip.cores < 6 ? chip.cores + 1 : chip.cores * 5 / 6};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        char change[32];
        snprintf(change, sizeof change, "with --cores %d", other.cores = counts[i]);
        if (!holds_on(t, other, change))
            return false;
    }
    chip.ub_bytes = chip.ub_bytes / 64 * 32;
    return holds_on(t, chip, "with half the UB");
}

static void suggest_data(trial *t) {
    const ascendc_call *c = t->call.own;
    const char *name = t->diagnostic.fault.name;
    if (!strcmp(name, "uninitialised") && strcasestr(t->diagnostic.fault.detail.message, "atomic"))
        t->diagnostic.hint = "if the caller zeroes the output first, say so with --data NAME=0";
    for (int i = 0; i < c->prototype->input_count; i++)
        if (tensor_at(&t->call, i) && !c->data[i] && tensor_at(&t->call, i)->dtype >= TB_I32 &&
            tb_dtype_kind(tensor_at(&t->call, i)->dtype) == TB_KIND_INTEGER &&
            (!strcmp(name, "out-of-bounds") || !strcmp(name, "crash")))
            t->diagnostic.hint = "integer inputs are made up; if one holds indices or sizes, give "
                                 "it --data NAME=LOW..HIGH";
}

static bool passes(trial *t, attempt a, launch_outcome *outcome) {
    if (launch(t, a, outcome))
        return !a.on_data || is_right(t, a, NULL);
    t->diagnostic = outcome->found;
    suggest_data(t);
    return false;
}

static void count(trial *t, const launch_outcome *outcome) {
    const tb_launch_counts *n = &outcome->counts;
    const tb_tiling *asked = &t->configuration.job.tiling;
    int64_t cores = t->own->tiling.result.cores, copies = n->copies_in + n->copies_out;
    double mean_bytes = (double)(n->bytes_in + n->bytes_out) / (double)tb_max(cores, 1);
    t->own->estimate = outcome->estimate;
    t->own->counts = (tb_counts){.cores_used = (int)cores,
                                 .cores_idle = (int)tb_max(asked->cores - cores, 0),
                                 .imbalance = copies ? (double)n->most_bytes / mean_bytes - 1 : 0,
                                 .tiles = n->copies_out,
                                 .ub_bytes = n->ub_bytes,
                                 .ub_use = (double)n->ub_bytes / (double)asked->target->ub_bytes,
                                 .copies = copies,
                                 .copy_bytes = (n->bytes_in + n->bytes_out) / tb_max(copies, 1),
                                 .moved_bytes = n->bytes_in + n->bytes_out};
}

/* The points of a sweep are held to the first, so only that one need be tried on other chips. */
static bool passes_further(trial *t, bool is_first) {
    mismatches plain = t->mismatches;
    bool right = is_fully_compared(t) || (t->pins && !is_first) || is_steady(t);
    if (right && wants_non_finite(&t->call) && !t->workload.data) {
        fill_inputs(t, DATA_AWKWARD);
        right = passes(t, (attempt){&t->own->tiling, .on_data = true}, &(launch_outcome){0});
    }
    t->mismatches = right ? plain : (mismatches){0};
    return right;
}

trial_verdict rehearse(trial *t, bool on_data) {
    own_trial *own = t->own;
    own->ran_on_data = on_data;
    t->mismatches = (mismatches){0};
    if (on_data) {
        fill_inputs(t, DATA_FINITE);
        share_outputs(t);
    }
    if (retile(t, chip_of(&t->configuration), &own->tiling) != TRIAL_SOUND)
        return t->verdict;
    launch_outcome outcome;
    bool right = passes(t, (attempt){&own->tiling, on_data, .spans = own->spans}, &outcome);
    count(t, &outcome);
    for (int i = 0; on_data && !t->pins && i < tb_output_count(&t->call); i++)
        memcpy(tb_output(&t->call, i)->data, own->outputs[i].data, tensor_bytes(&own->outputs[i]));
    if (right && on_data) {
        bool is_first = !own->first_flags;
        note_key_run(t->call.op, &own->tiling);
        keep_first(t);
        right = passes_further(t, is_first);
        if (!right && is_first)
            forget_first(own);
    }
    bool was_cut_short = own->probe || (!on_data && seconds_for(t, false) == ADDRESSES_S);
    own->gave_up = !right && was_cut_short && !strcmp(t->diagnostic.fault.name, "endless-loop");
    if (own->gave_up) {
        tb_fail(&t->why_not, "it is too large to follow in %.3g s", seconds_for(t, false));
        return t->verdict = TRIAL_INFEASIBLE;
    }
    return t->verdict = right ? TRIAL_SOUND : TRIAL_WRONG;
}
