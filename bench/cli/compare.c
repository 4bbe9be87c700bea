/* tilebench compare: verdicts inside one run, or between two. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/compare/review.h"
#include "bench/results/describe.h"
#include "bench/results/run_file.h"

typedef struct {
    char *paths[2], *baseline;
    int path_count;
    const field *by;
    double tolerance; /* the slowdown that fails, as a share; below 0 if none does */
    listing listing;
} options;

enum { KEY_BY = 256, KEY_BASELINE, KEY_FAIL, KEY_JSON, KEY_ALL };

static const field *parse_axis(const char *text) {
    FOR_EACH_FIELD(f, comparable_fields()) {
        if (!strcasecmp(text, field_label(f)) || !strcasecmp(text, f->name))
            return f;
    }
    die("--by '%s' is not an axis; choose from %s", text, list_labels(comparable_fields()));
}

static double parse_percent(const char *text) {
    char *end;
    double percent = strtod(text, &end);
    if (end == text || end[strspn(end, " %")] || !isfinite(percent) || percent < 0)
        die("--fail-on-regression '%s' is not a percentage from 0 up, such as 10", text);
    return percent / 100;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    options *o = state->input;
    switch (key) {
    case KEY_BY: o->by = parse_axis(trim(argument)); return 0;
    case KEY_BASELINE: o->baseline = trim(argument); return 0;
    case KEY_FAIL: o->tolerance = parse_percent(argument); return 0;
    case KEY_JSON: o->listing.json = true; return 0;
    case KEY_ALL: o->listing.all = true; return 0;
    case ARGP_KEY_ARG:
        if (o->path_count == 2)
            die("'%s' is a third file; compare takes one run file or two", argument);
        o->paths[o->path_count++] = argument;
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {.doc = "Inside one run:"},
            {"by", KEY_BY, "AXIS",
             .doc = "compare the values of this axis, or of host or run "
                    "(default: policy)"},
            {"baseline", KEY_BASELINE, "VALUE",
             .doc = "against this value (default: the one that is ok most often)"},
            {.doc = "Between two runs:"},
            {"fail-on-regression", KEY_FAIL, "PERCENT",
             .doc = "exit 3 if a point is clearly slower and takes over PERCENT more time, or is "
                    "missing or no longer ok"},
            {.doc = "Output:"},
            {"all", KEY_ALL, .doc = "list every pair, not only the largest gaps"},
            {"json", KEY_JSON, .doc = "print one JSON object for each pair"},
            {0}},
    .parser = parse_option,
    .args_doc = "RUN.jsonl\nOLD.jsonl NEW.jsonl",
    .doc = "Gives speedups, each with an interval and a verdict: faster, slower, same or unclear."};

/* Whether two texts name one value, as fp16 and f16 do, or 4K and 4096. */
static bool same_value(const field *f, const char *a, const char *b) {
    static const axis_id spelled[] = {AXIS_DTYPE, AXIS_SHAPE, AXIS_UB, AXIS_TILE};
    bool same = !strcasecmp(a, b);
    for (size_t i = 0; !same && i < COUNT_OF(spelled); i++) {
        if (strcmp(f->name, axis_name(spelled[i])) != 0)
            continue;
        axes both = {0};
        tb_error unused;
        same = axis_parse(&both, spelled[i], a, &unused) &&
               axis_parse(&both, spelled[i], b, &unused) && both.lists[spelled[i]].count == 1;
        axes_free(&both);
    }
    return same;
}

static const point *find_baseline(point_list points, const options *o) {
    grouping values = group_points(points, field_bit(o->by));
    const point *found = NULL;
    autofree char *known = NULL;
    for (size_t i = 0; !found && i < values.count; i++) {
        autofree char *value = field_text(o->by, values.groups[i].points[0]);
        if (same_value(o->by, value, o->baseline))
            found = values.groups[i].points[0];
        if (i <= 30)
            append_text(&known, ", ", "%s", i < 30 ? value : "...");
    }
    if (!found)
        die("--baseline '%s' is not a %s in %s, which has %s", o->baseline, field_label(o->by),
            o->paths[0], known);
    grouping_free(&values);
    return found;
}

int compare_command(int argc, char **argv) {
    options o = {.tolerance = -1};
    parse_arguments(&argp, argc, argv, &o);
    if (!o.path_count)
        die("name a run file, or an old and a new one");
    if (o.path_count == 1 && o.tolerance >= 0)
        die("--fail-on-regression needs two run files, an old and a new one");
    if (o.path_count == 2 && (o.by || o.baseline))
        die("--by and --baseline work inside one run file; join files with cat");
    if (!o.by)
        o.by = &point_fields[FIELD_policy];

    results old = load_runs(o.paths, 1), new = {0};
    int status = 0;
    tb_error error;
    if (o.path_count == 1) {
        autofree point_list points = list_points(old.points, old.point_count);
        const point *baseline = o.baseline ? find_baseline(points, &o) : NULL;
        status = review_run(points, o.by, baseline, o.listing, &error) ? 0 : EXIT_USAGE;
    } else {
        new = load_runs(o.paths + 1, 1);
        status = review_changes(&old, &new, o.tolerance, o.listing, &error);
    }
    results_free(&old);
    results_free(&new);
    die_unless(status != EXIT_USAGE, &error);
    return status;
}
