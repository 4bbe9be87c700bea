/* tilebench trace: each core's stages on a time line, or one tile's tensors. */
#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/measure/pipe_spans.h"
#include "bench/measure/spans.h"
#include "bench/sources/plugins/guard.h"
#include "bench/trial/dump.h"
#include "bench/trial/own.h"
#include "kernels/steps/estimate.h"

enum { MAX_SPANS = 0x100, DUMP };
enum { MOST_POINTS = 16, USUAL_SPANS = 50000, MOST_SPANS = 2000000 };

typedef struct {
    axes axes;
    criteria criteria;
    const char *output;
    int64_t max_spans;
    int core; /* to dump, or -1 */
    int64_t tile;
} trace_options;

static void parse_dump(trace_options *o, const char *text) {
    const char *colon = strchr(text, ':');
    if (!colon)
        die("--dump '%s' is not CORE:TILE, such as 0:3", text);
    char *core = format_text("%.*s", (int)(colon - text), text);
    o->core = number_option("--dump's core", core, 0, TB_MAX_CORES - 1);
    o->tile = number_option("--dump's tile", colon + 1, 0, TB_MAX_ELEMENTS);
    free(core);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    trace_options *o = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &o->axes;
        state->child_inputs[1] = &o->criteria;
        break;
    case 'o': o->output = argument; break;
    case MAX_SPANS: o->max_spans = number_option("--max-spans", argument, 1, MOST_SPANS); break;
    case DUMP: parse_dump(o, argument); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option options[] = {
    {"output", 'o', "TRACE.json", .doc = "The trace to write (default trace.json)"},
    {"max-spans", MAX_SPANS, "N", .doc = "The most stages to keep, over all cores (default 50000)"},
    {"dump", DUMP, "CORE:TILE",
     .doc = "Write no trace, but run checked and print this tile's tensors in the UB"},
    {0},
};

static const struct argp argp = {
    options,
    parse_option,
    .doc = "Writes each core's CopyIn, Compute and CopyOut as Chrome trace JSON, for Perfetto. The "
           "times are this host's, and do not predict an NPU's. For Ascend C it draws the pipes, "
           "as the cost model estimates them. Several points come side by side.",
    .children =
        (const struct argp_child[]){{.argp = &workloads_argp}, {.argp = &criteria_argp}, {0}},
};

/* A trial of the point at this index, up to its job. */
static trial *start_point(const trace_options *o, size_t index, tb_job **job, char **flags) {
    const axes *a = &o->axes;
    assert(a->configuration_count);
    const configuration *c = &a->configurations[index % a->configuration_count];
    trial *t = trial_open(&a->workloads[index / a->configuration_count], o->criteria);
    t->pins = true;
    t->threads = c->job.threads;
    t->pin = c->pin;
    t->cache = c->cache;
    *job = trial_plan(t, c) == TRIAL_SOUND ? trial_job(t, c, plan_hash(&t->plan)) : NULL;
    *flags = axes_flags(&t->workload, c);
    guard_note_point(o->core >= 0 ? "checking" : "tracing", &t->workload, c);
    return t;
}

static void end_point(trial *t, tb_job *job, char *flags) {
    if (job)
        tb_job_destroy(job);
    free(flags);
    trial_close(t);
}

/* Prints the fault of an unsound plan. A point that cannot run ends the program. */
static bool has_sound_plan(const trace_options *o, size_t index) {
    tb_job *job;
    char *flags;
    trial *t = start_point(o, index, &job, &flags);
    if (t->verdict == TRIAL_INFEASIBLE || !trial_fits(t, free_memory(), &t->why_not))
        die("%s is infeasible: %s", flags, t->why_not.message);
    if (!job) {
        char *reason = trial_reason(t, "; ");
        printf("%s: %s\n", flags, reason);
        free(reason);
    }
    bool sound = job;
    end_point(t, job, flags);
    return sound;
}

static bool dump(const trace_options *o) {
    tb_job *job;
    char *flags;
    trial *t = start_point(o, 0, &job, &flags);
    bool sound = dump_tile(t, o->axes.configurations, o->core, o->tile);
    end_point(t, job, flags);
    return sound;
}

static bool is_right(trial *t, const tb_job *job, const char *title) {
    if (trial_passes_of(t, &t->configuration, job) == TRIAL_SOUND)
        return true;
    char *reason = trial_reason(t, "; ");
    warning("%s gives a wrong result: %s", title, reason);
    free(reason);
    return false;
}

/* An Ascend C kernel has no stages that we could time. Its calls are drawn up to any fault. */
static bool draw_pipes(const trace_options *o, size_t index, FILE *out, int64_t most,
                       int64_t *left_out) {
    const axes *a = &o->axes;
    const configuration *c = &a->configurations[index % a->configuration_count];
    trial *t = trial_open(&a->workloads[index / a->configuration_count], o->criteria);
    char *title = axes_flags(&t->workload, c), *reason = NULL;
    t->own->spans = pipe_recorder_create(c->job.tiling.cores, most);
    if (trial_plan(t, c) != TRIAL_SOUND)
        puts(reason = trial_reason(t, "\n  "));
    else
        printf("%s: estimated %.4g us, bound by %s\n", title, trial_estimate(t).total_us,
               trial_estimate(t).bottleneck);
    *left_out += pipe_recorder_finish(t->own->spans, out, (int)index + 1, title);
    bool right = t->verdict == TRIAL_SOUND;
    free(reason);
    end_point(t, NULL, title);
    return right;
}

/* On a chip, a plug-in's estimated pipes follow its host timings. Returns the spans left out. */
static int64_t draw_steps(const trial *t, FILE *out, int number, const char *title, int64_t most) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    if (!tiling->target->timing || !tb_is_timed_by_steps(t->call.op))
        return 0;
    tb_span_sink *spans = pipe_recorder_create(t->plan.cores, tb_max(most, 1));
    tb_call_spans(&t->call, tiling, &t->plan, tb_max(most, 1), spans);
    return pipe_recorder_finish(spans, out, number, title);
}

/* Ends the program unless all of the points can be drawn as pipes, or none need be. */
static bool has_pipes(const trace_options *o) {
    const axes *a = &o->axes;
    bool own = has_tiling_function(a->workloads->op);
    for (size_t i = 0; i < a->workload_count; i++)
        if (own != (has_tiling_function(a->workloads[i].op)))
            die("a trace has estimates for Ascend C or host timings for other operators, not both");
    for (int i = 0; own && i < a->lists[AXIS_TARGET].count; i++)
        if (!((const tb_target *)a->lists[AXIS_TARGET].values[i].item)->timing)
            die("the pipes of an Ascend C kernel are drawn for a chip; name one with --target");
    if (own && o->core >= 0)
        die("--dump is not for Ascend C, which has no tiles that we know; call DumpTensor or "
            "printf");
    if (own)
        require_a_workload(a);
    return own;
}

static bool write_trace(const trace_options *o, size_t points, bool pipes) {
    const char *path = o->output ? o->output : "trace.json";
    refuse_overwriting("-o", path, o->axes.source_path);
    require_output("-o", path);
    FILE *out = fopen(path, "w");
    if (!out)
        die("cannot write '%s': %s", path, strerror(errno));
    trace_begin(out);
    bool right = true;
    int64_t left_out = 0;
    for (size_t i = 0; pipes && i < points; i++)
        right &= draw_pipes(o, i, out, tb_max(o->max_spans / (int64_t)points, 1), &left_out);
    for (size_t i = 0; !pipes && i < points; i++) {
        tb_job *job;
        char *title;
        trial *t = start_point(o, i, &job, &title);
        if (!job)
            die("%s had a sound plan, and has none now; a policy must be a pure function", title);
        right &= is_right(t, job, title);
        pin_team(t->threads, t->pin);
        operands_prepare(&t->operands, t->threads);
        run_job(job);
        operands_rotate(&t->operands); /* to a copy that no cache holds, if it is to be cold */
        left_out += trace_job(out, job, (int)i + 1, title, o->max_spans / points);
        left_out += draw_steps(t, out, (int)(points + i) + 1, title, o->max_spans / points);
        end_point(t, job, title);
    }
    trace_end(out, left_out, pipes);
    if (ferror(out) | fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
    if (left_out)
        warning("kept each core's first stages and left %" PRId64 " out; --max-spans is %" PRId64,
                left_out, o->max_spans);
    printf("Wrote %s, with %s. Open it in Perfetto or chrome://tracing.\n", path,
           pipes ? "the pipes as the cost model estimates them" : "this host's timings");
    return right;
}

int trace_command(int argc, char **argv) {
    trace_options o = {.axes.defaults[AXIS_PATH] = "staged",
                       .criteria = USUAL_CRITERIA,
                       .max_spans = USUAL_SPANS,
                       .core = -1};
    parse_arguments(&argp, argc, argv, &o);
    expand_axes(&o.axes);
    bool dumps = o.core >= 0;
    size_t points = o.axes.workload_count * o.axes.configuration_count;
    if (dumps && o.output)
        die("--dump prints to standard output and writes no trace; leave -o out");
    if (points > (dumps ? 1 : MOST_POINTS))
        die("the axes make %zu points, and %s takes at most %d", points,
            dumps ? "--dump" : "a trace", dumps ? 1 : MOST_POINTS);
    require_threads(o.axes.configurations, o.axes.configuration_count);
    bool right = true;
    bool pipes = has_pipes(&o);
    for (size_t i = 0; !pipes && i < points; i++)
        right &= has_sound_plan(&o, i);
    right = right && (dumps ? dump(&o) : write_trace(&o, points, pipes));
    axes_free(&o.axes);
    return right ? 0 : EXIT_WRONG;
}
