/* tilebench trace: each core's stages on a time line, or one tile's tensors. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/measure/forecast.h"
#include "bench/measure/spans.h"
#include "bench/trial/dump.h"

enum { MAX_SPANS = 0x100, DUMP };
enum { MOST_POINTS = 16, USUAL_SPANS = 50000, MOST_SPANS = 2000000 };

typedef struct {
    axes axes;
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
    case ARGP_KEY_INIT: state->child_inputs[0] = &o->axes; break;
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
           "times are this host's, and do not predict an NPU's. Several points come side by side.",
    .children = (const struct argp_child[]){{.argp = &axes_argp}, {0}},
};

static const settings SETTINGS = {.seed = 1};

/* A batch of just the point at this index, planned. */
static entry *start_point(batch *b, const axes *a, size_t index) {
    batch_start(b, &a->workloads[index / a->configuration_count], &SETTINGS);
    return batch_add(b, &a->configurations[index % a->configuration_count]);
}

static char *point_flags(const axes *a, size_t index) {
    return axes_flags(&a->workloads[index / a->configuration_count],
                      &a->configurations[index % a->configuration_count]);
}

/* Prints the fault of an unsound plan. A point that cannot run ends the program. */
static bool has_sound_plan(const axes *a, size_t index) {
    batch b;
    entry *e = start_point(&b, a, index);
    require_memory(&b, free_memory());
    bool sound = batch_equip(&b);
    char *flags = point_flags(a, index);
    if (e->point.status == STATUS_INFEASIBLE)
        die("%s is infeasible: %s", flags, e->point.reason);
    if (!sound)
        printf("%s: %s\n", flags, e->point.reason);
    free(flags);
    batch_free(&b);
    return sound;
}

static bool dump(const trace_options *o) {
    batch b;
    entry *e = start_point(&b, &o->axes, 0);
    batch_equip(&b);
    batch_blame(&b, e, "checking");
    verifier v;
    verifier_start(&v, &b.operands);
    bool sound = dump_tile(&v, e->runner.job, &e->configuration->job.tiling, o->core, o->tile);
    verifier_free(&v);
    batch_free(&b);
    return sound;
}

static bool is_right(batch *b, const tb_job *job, const char *title) {
    verifier v;
    verifier_start(&v, &b->operands);
    verifier_arm(&v, b->threads);
    run_job(job);
    tb_error difference;
    bool right = verifier_check(&v, tb_job_plan(job), b->threads, &difference);
    if (!right)
        warning("%s gives a wrong result: %s", title, difference.message);
    verifier_free(&v);
    return right;
}

static bool write_trace(const trace_options *o, size_t points) {
    const char *path = o->output ? o->output : "trace.json";
    FILE *out = fopen(path, "w");
    if (!out)
        die("cannot write '%s': %s", path, strerror(errno));
    trace_begin(out);
    bool right = true;
    int64_t left_out = 0;
    for (size_t i = 0; i < points; i++) {
        batch b;
        entry *e = start_point(&b, &o->axes, i);
        char *title = point_flags(&o->axes, i);
        batch_equip(&b);
        batch_blame(&b, e, "tracing");
        pin_team(b.threads, b.pin);
        right &= is_right(&b, e->runner.job, title);
        operands_prepare(&b.operands, b.threads);
        run_job(e->runner.job);
        operands_rotate(&b.operands); /* to a copy that no cache holds, if it is to be cold */
        left_out += trace_job(out, e->runner.job, (int)i + 1, title, o->max_spans / points);
        free(title);
        batch_free(&b);
    }
    trace_end(out, left_out);
    if (ferror(out) | fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
    if (left_out)
        warning("kept each core's first stages and left %" PRId64 " out; --max-spans is %" PRId64,
                left_out, o->max_spans);
    printf("Wrote %s, with this host's timings. Open it in Perfetto or chrome://tracing.\n", path);
    return right;
}

int trace_command(int argc, char **argv) {
    trace_options o = {.axes.defaults[AXIS_PATH] = "staged", .max_spans = USUAL_SPANS, .core = -1};
    parse_arguments(&argp, argc, argv, &o);
    axes_expand(&o.axes);
    bool dumps = o.core >= 0;
    size_t points = o.axes.workload_count * o.axes.configuration_count;
    if (dumps && o.output)
        die("--dump prints to standard output and writes no trace; leave -o out");
    if (points > (dumps ? 1 : MOST_POINTS))
        die("the axes make %zu points, and %s takes at most %d", points,
            dumps ? "--dump" : "a trace", dumps ? 1 : MOST_POINTS);
    require_runnable(o.axes.workload_count, o.axes.configurations, o.axes.configuration_count,
                     &SETTINGS);
    bool right = true;
    for (size_t i = 0; i < points; i++)
        right &= has_sound_plan(&o.axes, i);
    right = right && (dumps ? dump(&o) : write_trace(&o, points));
    axes_free(&o.axes);
    return right ? 0 : EXIT_WRONG;
}
