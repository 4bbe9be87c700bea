/* tilebench trace: each core's stages on a time line, or one tile's tensors. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/axes/front.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/measure/pipe_spans.h"
#include "bench/measure/spans.h"
#include "bench/trial/dump.h"
#include "kernels/steps/estimate.h"

enum { MOST_POINTS = 16, USUAL_SPANS = 50000, MOST_SPANS = 2000000 };

typedef struct {
    axes axes;
    criteria criteria;
    char *output;
    int64_t max_spans;
    int core; /* to dump, or -1 */
    int64_t tile;
} trace_options;

static void parse_dump(const option_row *row, char *text) {
    trace_options *o = row->context;
    const char *colon = strchr(text, ':');
    if (!colon)
        die("--dump '%s' is not CORE:TILE, such as 0:3", text);
    autofree char *core = format_text("%.*s", (int)(colon - text), text);
    o->core = number_option("--dump's core", core, 0, TB_MAX_CORES - 1);
    o->tile = number_option("--dump's tile", colon + 1, 0, TB_MAX_ELEMENTS);
}

/* One point of the axes. */
typedef struct {
    trial *trial;
    const configuration *configuration;
    char *flags;
    planned_job job;
} traced_point;

static traced_point open_point(const trace_options *o, size_t index) {
    const axes *a = &o->axes;
    const workload *w = a->workloads;
    for (size_t count;
         index >= (count = count_points(w, 1, a->configurations, a->configuration_count)); w++)
        index -= count;
    const configuration *c = axes_configurations(a, w).first + index;
    trial *t = trial_open(w, o->criteria);
    return (traced_point){t, c, axes_flags(&t->workload, c)};
}

/* Up to its job. */
static traced_point start_point(const trace_options *o, size_t index) {
    traced_point p = open_point(o, index);
    trial *t = p.trial;
    t->pins = true;
    t->threads = p.configuration->job.threads;
    t->pin = p.configuration->pin;
    t->cache = p.configuration->cache;
    if (trial_plan(t, p.configuration) == TRIAL_SOUND)
        trial_job(t, p.configuration, plan_hash(&t->plan), &p.job);
    return p;
}

/* Returns whether it was sound, and else prints why not, after its flags if asked. */
static bool end_point(traced_point p, bool names_it) {
    autofree char *flags = p.flags;
    require_ability(p.trial);
    bool sound = p.trial->verdict == TRIAL_SOUND;
    if (!sound) {
        autofree char *reason = trial_reason(p.trial, names_it ? "; " : "\n  ");
        printf("%s%s%s\n", names_it ? flags : "", names_it ? ": " : "", reason);
    }
    trial_close(p.trial);
    return sound;
}

/* A point that cannot run ends the program. */
static bool has_sound_plan(const trace_options *o, size_t index) {
    traced_point p = start_point(o, index);
    trial *t = p.trial;
    if (t->verdict == TRIAL_INFEASIBLE || !trial_fits(t, free_memory(), &t->why_not))
        die("%s is infeasible: %s", p.flags, t->why_not.message);
    return end_point(p, true);
}

static bool dump(const trace_options *o) {
    traced_point p = start_point(o, 0);
    if (p.trial->verdict == TRIAL_SOUND)
        dump_tile(p.trial, &p.job, o->core, o->tile, stdout);
    return end_point(p, false);
}

static void record_pipes(trial *t, int cores, int64_t most) {
    t->spans = pipe_recorder_create(cores, t->most_spans = tb_max(most, 1));
    worker_stop(t->worker);
}

/* An Ascend C kernel has no stages that we could time. Its calls are drawn up to any fault. */
static bool draw_pipes(const trace_options *o, size_t index, FILE *out, int64_t most,
                       int64_t *left_out) {
    traced_point p = open_point(o, index);
    trial *t = p.trial;
    t->estimates = true;
    record_pipes(t, p.configuration->job.tiling.cores, most);
    if (trial_plan(t, p.configuration) == TRIAL_SOUND)
        printf("%s: estimated %.4g us, bound by %s\n", p.flags, trial_estimate(t).total_us,
               trial_estimate(t).bottleneck);
    *left_out += pipe_recorder_finish(t->spans, out, (int)index + 1, p.flags);
    return end_point(p, false);
}

/* A wrong kernel is drawn too, if it gets that far. On a chip, a plug-in's estimated pipes follow
 * its host timings. */
static bool draw_stages(const trace_options *o, size_t index, FILE *out, int64_t most,
                        int64_t *left_out) {
    traced_point p = start_point(o, index);
    trial *t = p.trial;
    if (t->verdict != TRIAL_SOUND)
        die("%s had a sound plan, and has none now; a policy must be a pure function", p.flags);
    bool right = trial_passes_of(t, &p.job) == TRIAL_SOUND;
    require_ability(t);
    if (!right) {
        autofree char *reason = trial_reason(t, "; ");
        warning("%s gives a wrong result: %s", p.flags, reason);
    }
    *left_out += trace_job(out, t, &p.job, (int)index + 1, p.flags, most);
    if (t->verdict == TRIAL_SOUND && t->configuration.job.tiling.target->timing &&
        tb_is_timed_by_steps(t->call.op)) {
        record_pipes(t, t->plan.cores, most);
        trial_make_estimate(t);
        size_t points = axes_points(&o->axes);
        *left_out += pipe_recorder_finish(t->spans, out, (int)(points + index) + 1, p.flags);
    }
    if (!right) /* which has been said */
        t->verdict = TRIAL_SOUND;
    return end_point(p, true) && right;
}

/* Ends the program unless all of the points can be drawn as pipes, or none need be. */
static bool has_pipes(const trace_options *o) {
    const axes *a = &o->axes;
    bool pipes = has_tiling_function(a->workloads->op);
    for (size_t i = 0; i < a->workload_count; i++)
        if (pipes != has_tiling_function(a->workloads[i].op))
            die("a trace has estimates for Ascend C or host timings for other operators, not both");
    for (int i = 0; pipes && i < a->lists[AXIS_TARGET].count; i++)
        if (!((const tb_target *)a->lists[AXIS_TARGET].values[i].item)->timing)
            die("the pipes of an Ascend C kernel are drawn for a chip; name one with --target");
    if (pipes && o->core >= 0)
        die("--dump is not for Ascend C, which has no tiles that we know; call DumpTensor or "
            "printf");
    if (pipes)
        require_a_workload(a);
    return pipes;
}

static bool write_trace(const trace_options *o, size_t points, bool pipes) {
    const char *path = o->output ? o->output : "trace.json";
    require_output("-o", path);
    char *text; /* a kernel's headers are known only once it is built */
    size_t size;
    FILE *out = or_die(open_memstream(&text, &size));
    trace_begin(out);
    bool right = true;
    int64_t left_out = 0;
    for (size_t i = 0; i < points; i++)
        right &= (pipes ? draw_pipes : draw_stages)(o, i, out, o->max_spans / (int64_t)points,
                                                    &left_out);
    trace_end(out, left_out, pipes);
    or_die(ferror(out) | fclose(out) ? NULL : text);
    tb_error error;
    die_unless(write_output("-o", path, text, size, &error), &error);
    free(text);
    if (left_out)
        warning("kept each core's first stages and left %" PRId64 " out; --max-spans is %" PRId64,
                left_out, o->max_spans);
    printf("Wrote %s, with %s. Open it in Perfetto or chrome://tracing.\n", path,
           pipes ? "the pipes as the cost model estimates them" : "this host's timings");
    return right;
}

int trace_command(int argc, char **argv) {
    trace_options o = {.axes.defaults[AXIS_PATH] = "staged", .max_spans = USUAL_SPANS, .core = -1};
    add_options(
        {"output", "TRACE.json", "The trace to write (default trace.json)", 'o', .text = &o.output},
        {"max-spans", "N", "The most stages to keep, over all cores (default 50000)",
         NUMBER_IN(o.max_spans, 1, MOST_SPANS)},
        {"dump", "CORE:TILE",
         "Write no trace, but run checked and print this tile's tensors in the UB",
         .take = parse_dump, .context = &o});
    add_workload_options(&o.axes);
    add_criteria_options(&o.criteria);
    need_no_reference();
    parse_arguments(
        argc, argv, NULL, 0,
        "Writes each core's CopyIn, Compute and CopyOut as Chrome trace JSON, for Perfetto. The "
        "times are this host's, and do not predict an NPU's. For Ascend C it draws the pipes, "
        "as the cost model estimates them. Several points come side by side.");
    expand_axes(&o.axes);
    bool dumps = o.core >= 0;
    size_t points = axes_points(&o.axes);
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
