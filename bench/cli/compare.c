/* tilebench compare: verdicts inside one run, or between two. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/compare/print.h"
#include "bench/results/describe.h"
#include "bench/results/run_file.h"

typedef struct {
    char *paths[2], *baseline;
    int path_count;
    const field *by;
    double tolerance; /* the slowdown that fails, as a share; below 0 if none does */
    bool json, all;
} options;

static const double UNSTEADY_DOUBT = 0.05;

enum { KEY_BY = 256, KEY_BASELINE, KEY_FAIL, KEY_JSON, KEY_ALL };

static field_set comparable_fields(void) {
    return fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) | FIELD(host) | FIELD(run);
}

static char *list_labels(field_set fields) {
    char *labels = NULL;
    FOR_EACH_FIELD(f, fields) {
        append_text(&labels, ", ", "%s", field_label(f));
    }
    return labels;
}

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
    case KEY_JSON: o->json = true; return 0;
    case KEY_ALL: o->all = true; return 0;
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
                    "no longer ok"},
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
    char *known = NULL;
    for (size_t i = 0; !found && i < values.count; i++) {
        char *value = field_text(o->by, values.groups[i].points[0]);
        if (same_value(o->by, value, o->baseline))
            found = values.groups[i].points[0];
        if (i <= 30)
            append_text(&known, ", ", "%s", i < 30 ? value : "...");
        free(value);
    }
    if (!found)
        die("--baseline '%s' is not a %s in %s, which has %s", o->baseline, field_label(o->by),
            o->paths[0], known);
    grouping_free(&values);
    free(known);
    return found;
}

static void warn_superseded(size_t count) {
    if (count)
        warning("points that appear again later in their file are passed over: %zu", count);
}

static void say_why_no_pairs(const comparison *c, point_list points) {
    field_set varying = varying_fields(points, comparable_fields());
    char *others = list_labels(varying);
    const char *axis = field_label(c->by);
    if (!c->baseline)
        warning("nothing to compare: no point is ok");
    else if (varying & field_bit(c->by))
        warning("nothing to compare: no other %s is ok in a setting where the baseline is", axis);
    else
        warning("nothing to compare: the run has one %s%s%s", axis,
                others ? "; --by can compare its " : "", others ? others : "");
    free(others);
}

static bool is_wrong(const point *p) {
    return p->status == STATUS_WRONG;
}

static void compare_one(const options *o, point_list points) {
    const point *named = o->baseline ? find_baseline(points, o) : NULL;
    point_list wrong = filter_points(points, is_wrong);
    if (wrong.count)
        warning("points that gave a wrong result are left out: %zu", wrong.count);
    free(wrong.points);

    grouping kinds = group_points(points, FIELD(estimated));
    for (size_t i = 0; i < kinds.count; i++) {
        comparison c = compare_within(kinds.groups[i], o->by, named);
        warn_superseded(c.superseded);
        if (!c.like.list.count && !c.best.list.count)
            say_why_no_pairs(&c, kinds.groups[i]);
        if (o->json)
            print_comparison_json(&c);
        else
            print_comparison(&c, o->all);
        comparison_free(&c);
    }
    grouping_free(&kinds);
}

/* Each run record is set against the other file's first, and one difference is enough. */
static void warn_if_different(const results *old, const results *new, const char *object) {
    char *difference = NULL;
    for (size_t i = 0; !difference && i < new->run_count; i++)
        difference = run_difference(old->runs[0]->json, new->runs[i]->json, object);
    for (size_t i = 1; !difference && i < old->run_count; i++)
        difference = run_difference(old->runs[i]->json, new->runs[0]->json, object);
    if (difference)
        warning("the runs differ in %s: %s", object, difference);
    free(difference);
}

typedef struct {
    size_t matched, unmatched, wrong, regressions, suspects;
} outcome;

static void add_outcome(outcome *sum, const changes *c, const options *o) {
    sum->matched += c->timed.count + c->changed.count;
    sum->unmatched += c->only_old.count + c->only_new.count;
    for (size_t i = 0; i < c->timed.count; i++) {
        const speedup *s = &c->timed.pairs[i].speedup;
        bool beyond = 1 / s->ratio - 1 > o->tolerance;
        sum->regressions += beyond && s->verdict == VERDICT_SLOWER;
        sum->suspects += beyond && s->verdict == VERDICT_UNCLEAR;
    }
    for (size_t i = 0; i < c->changed.count; i++) {
        const pair *p = &c->changed.pairs[i];
        sum->regressions += is_ok(p->baseline);
        sum->wrong += is_wrong(p->candidate);
        if (o->json) {
            char *setting = describe_setting(p->candidate, c->setting);
            warning("%s was %s and is now %s", setting, status_names[p->baseline->status],
                    status_names[p->candidate->status]);
            free(setting);
        }
    }
}

static bool is_estimated(const point *p) {
    return p->estimated;
}

static bool is_executed(const point *p) {
    return !p->estimated;
}

static int compare_two(const options *o, point_list old, point_list new) {
    outcome sum = {0};
    for (int estimated = 0; estimated <= 1; estimated++) {
        point_list a = filter_points(old, estimated ? is_estimated : is_executed);
        point_list b = filter_points(new, estimated ? is_estimated : is_executed);
        changes c = compare_runs(a, b);
        warn_superseded(c.superseded);
        if (c.repeats == 1 && c.doubt > UNSTEADY_DOUBT)
            warning("the machine was unsteady: the limit loop's change scatters by %.0f%%, which "
                    "widens the intervals; for narrower ones, join several runs of each side",
                    100 * c.scatter);
        if (o->json)
            print_changes_json(&c, o->paths[0], o->paths[1]);
        else
            print_changes(&c, o->all);
        add_outcome(&sum, &c, o);
        changes_free(&c);
        free(a.points);
        free(b.points);
    }

    bool gate = o->tolerance >= 0;
    const char *note = old.count && new.count &&old.points[0]->estimated != new.points[0]->estimated
                           ? "; estimates are never compared with measurements"
                           : "";
    if (gate && !sum.matched)
        die("%s and %s share no point that is ok, so --fail-on-regression has nothing to check%s",
            o->paths[0], o->paths[1], note);
    if (!sum.matched)
        warning("nothing to compare: the runs share no point that is ok%s", note);
    if (o->json && sum.unmatched)
        warning("unmatched points, which are listed without --json: %zu", sum.unmatched);
    if (sum.wrong)
        warning("points that now give a wrong result: %zu", sum.wrong);
    if (gate && sum.suspects)
        warning("points that look over %g%% slower, but are too noisy to fail: %zu",
                100 * o->tolerance, sum.suspects);
    if (gate && sum.regressions) {
        warning("regressions (over %g%% slower, or no longer ok): %zu", 100 * o->tolerance,
                sum.regressions);
        return EXIT_REGRESSION;
    }
    return sum.wrong ? EXIT_WRONG : 0;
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

    results runs[2] = {0};
    point_list points[2] = {0};
    for (int i = 0; i < o.path_count; i++) {
        results_load(&runs[i], &o.paths[i], 1);
        points[i] = list_points(runs[i].points, runs[i].point_count);
    }
    int status = 0;
    if (o.path_count == 1) {
        compare_one(&o, points[0]);
    } else {
        warn_if_different(&runs[0], &runs[1], "machine");
        warn_if_different(&runs[0], &runs[1], "settings");
        status = compare_two(&o, points[0], points[1]);
    }
    for (int i = 0; i < o.path_count; i++) {
        free(points[i].points);
        results_free(&runs[i]);
    }
    return status;
}
