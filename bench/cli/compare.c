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
#include "bench/compare/versions.h"
#include "bench/results/describe.h"
#include "bench/results/run_file.h"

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

static const point *find_baseline(point_list points, const field *by, const char *name,
                                  const char *path) {
    grouping values = group_points(points, field_bit(by));
    const point *found = NULL;
    autofree char *known = NULL;
    for (size_t i = 0; !found && i < values.count; i++) {
        autofree char *value = field_text(by, values.groups[i].points[0]);
        if (same_value(by, value, name))
            found = values.groups[i].points[0];
        if (i <= 30)
            append_text(&known, ", ", "%s", i < 30 ? value : "...");
    }
    if (!found)
        die("--baseline '%s' is not a %s in %s, which has %s", name, field_label(by), path, known);
    grouping_free(&values);
    return found;
}

int compare_command(int argc, char **argv) {
    char *axis = NULL, *value = NULL, *percent = NULL;
    listing how = {0};
    add_options({.help = "Inside one run:"},
                {"by", "AXIS",
                 "compare the values of this axis, or of host or run (default: version if it "
                 "varies, or else policy)",
                 .text = &axis},
                {"baseline", "VALUE", "against this value (default: the one that is ok most often)",
                 .text = &value},
                {.help = "Between two runs:"},
                {"fail-on-regression", "PERCENT",
                 "exit 3 if a point is clearly slower and takes over PERCENT more time, or is "
                 "missing or no longer ok",
                 .text = &percent},
                {.help = "Output:"},
                {"all", NULL, "list every pair, not only the largest gaps", .on = &how.all},
                {"json", NULL, "print one JSON object for each pair", .on = &how.json});
    word_list files = parse_arguments(
        argc, argv, "RUN.jsonl\nOLD.jsonl NEW.jsonl", argc,
        "Gives speedups, each with an interval and a verdict: faster, slower, same or unclear.");
    const field *by = axis ? parse_axis(trim(axis)) : &point_fields[FIELD_policy];
    double tolerance = percent ? parse_percent(percent) : -1;
    if (!files.count)
        die("name a run file, or an old and a new one");
    if (files.count > 2)
        die("'%s' is a third file; compare takes one run file or two", files.items[2]);
    if (files.count == 1 && percent)
        die("--fail-on-regression needs two run files, an old and a new one");
    if (files.count == 2 && (axis || value))
        die("--by and --baseline work inside one run file; join files with cat");

    results old = load_runs(files.items, 1), new = {0};
    int status;
    tb_error error;
    if (files.count == 1) {
        autofree point_list points = list_points(old.points, old.point_count);
        if (!axis && varying_fields(points, FIELD(version)))
            by = &point_fields[FIELD_version];
        const point *baseline = value ? find_baseline(points, by, trim(value), *files.items) : NULL;
        status = review_run(points, by, baseline, how, &error) ? 0 : EXIT_USAGE;
        version_bests versions = {0};
        if (!how.json && !status)
            versions_add(&versions, points);
        print_versions(&versions);
    } else {
        new = load_runs(files.items + 1, 1);
        status = review_changes(&old, &new, tolerance, how, &error);
    }
    results_free(&old);
    results_free(&new);
    die_unless(status != EXIT_USAGE, &error);
    return status;
}
