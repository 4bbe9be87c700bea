#include "bench/compare/review.h"

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/compare/print.h"
#include "bench/results/describe.h"

static const double UNSTEADY_DOUBT = 0.05;

field_set comparable_fields(void) {
    return fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) | FIELD(host) | FIELD(run);
}

char *list_labels(field_set fields) {
    char *labels = NULL;
    FOR_EACH_FIELD(f, fields) {
        append_text(&labels, ", ", "%s", field_label(f));
    }
    return labels;
}

static void warn_of(const char *what, size_t count) {
    if (count)
        warning("%s: %zu", what, count);
}

static const char SUPERSEDED[] = "points that appear again later in their file are passed over";

static void explain_no_pairs(const comparison *c, point_list points, tb_error *why) {
    field_set varying = varying_fields(points, comparable_fields());
    autofree char *others = list_labels(varying);
    const char *axis = field_label(c->by);
    if (!c->baseline)
        tb_fail(why, "no point is ok");
    else if (varying & field_bit(c->by))
        tb_fail(why, "no other %s is ok in a setting where the baseline is", axis);
    else
        tb_fail(why, "the run has one %s%s%s", axis, others ? "; --by can compare its " : "",
                others ? others : "");
    fail_within(why, "nothing to compare");
}

bool review_run(point_list points, const field *by, const point *baseline, listing how,
                tb_error *error) {
    size_t barren = 0;
    warn_of("points that gave a wrong result are left out", count_status(points, STATUS_WRONG));
    grouping kinds = group_points(points, FIELD(estimated));
    for (size_t i = 0; i < kinds.count; i++) {
        comparison c = compare_within(kinds.groups[i], by, baseline);
        warn_of(SUPERSEDED, c.superseded);
        if (!c.like.list.count && !c.best.list.count) {
            explain_no_pairs(&c, kinds.groups[i], error);
            barren++;
        }
        if (how.json)
            print_comparison_json(&c);
        else
            print_comparison(&c, how.all);
        comparison_free(&c);
    }
    bool compared = barren < kinds.count;
    if (compared && barren)
        warning("%s", error->message);
    grouping_free(&kinds);
    return compared;
}

/* Each run record is set against the other file's first, and one difference is enough. */
static void warn_if_different(const results *old, const results *new, const char *object) {
    autofree char *difference = NULL;
    for (size_t i = 0; !difference && i < new->run_count; i++)
        difference = run_difference(old->runs[0]->json, new->runs[i]->json, object);
    for (size_t i = 1; !difference && i < old->run_count; i++)
        difference = run_difference(old->runs[i]->json, new->runs[0]->json, object);
    if (difference)
        warning("the runs differ in %s: %s", object, difference);
}

typedef struct {
    size_t matched, unmatched, lost, wrong, regressions, suspects;
} totals;

static void add_changes(totals *sum, const changes *c, double tolerance, listing how) {
    sum->matched += c->timed.count + c->changed.count;
    sum->unmatched += c->only_old.count + c->only_new.count;
    sum->lost += count_status(c->only_old, STATUS_OK);
    for (size_t i = 0; i < c->timed.count; i++) {
        const speedup *s = &c->timed.pairs[i].speedup;
        bool beyond = 1 / s->ratio - 1 > tolerance;
        sum->regressions += beyond && s->verdict == VERDICT_SLOWER;
        sum->suspects += beyond && s->verdict == VERDICT_UNCLEAR;
    }
    for (size_t i = 0; i < c->changed.count; i++) {
        const pair *p = &c->changed.pairs[i];
        sum->regressions += is_ok(p->baseline);
        if (how.json) {
            autofree char *setting = describe_setting(p->candidate, c->setting);
            warning("%s was %s and is now %s", setting, status_names[p->baseline->status],
                    status_names[p->candidate->status]);
        }
    }
}

static totals print_both_kinds(const results *old, const results *new, double tolerance,
                               listing how) {
    autofree point_list olds = list_points(old->points, old->point_count);
    autofree point_list news = list_points(new->points, new->point_count);
    totals sum = {.wrong = count_status(news, STATUS_WRONG)};
    for (int estimated = 0; estimated <= 1; estimated++) {
        autofree point_list a =
            points_like(olds, &(point){.estimated = estimated}, FIELD(estimated));
        autofree point_list b =
            points_like(news, &(point){.estimated = estimated}, FIELD(estimated));
        changes c = compare_runs(a, b, 0);
        warn_of(SUPERSEDED, c.superseded);
        if (c.repeats == 1 && c.doubt > UNSTEADY_DOUBT)
            warning("the machine was unsteady: the limit loop's change scatters by %.0f%%, which "
                    "widens the intervals; for narrower ones, join several runs of each side",
                    100 * c.scatter);
        if (how.json)
            print_changes_json(&c, old->runs[0]->file, new->runs[0]->file);
        else
            print_changes(&c, how.all);
        add_changes(&sum, &c, tolerance, how);
        changes_free(&c);
    }
    return sum;
}

int review_changes(const results *old, const results *new, double tolerance, listing how,
                   tb_error *error) {
    warn_if_different(old, new, "machine");
    warn_if_different(old, new, "settings");
    totals sum = print_both_kinds(old, new, tolerance, how);

    bool gate = tolerance >= 0;
    const char *note = old->points->estimated != new->points->estimated
                           ? "; estimates are never compared with measurements"
                           : "";
    if (gate && !sum.matched)
        tb_fail(
            error,
            "%s and %s share no point that is ok, so --fail-on-regression has nothing to check%s",
            old->runs[0]->file, new->runs[0]->file, note);
    else
        tb_fail(error, "nothing to compare: the runs share no point that is ok%s", note);
    if (!sum.matched && (gate || !sum.wrong))
        return EXIT_USAGE;
    if (how.json)
        warn_of("unmatched points, which are listed without --json", sum.unmatched);
    warn_of("points that give a wrong result in the new run", sum.wrong);
    if (gate) {
        warn_of("points that were ok, and are missing from the new run", sum.lost);
        if (sum.suspects)
            warning("points that look over %g%% slower, but are too noisy to fail: %zu",
                    100 * tolerance, sum.suspects);
        if (sum.regressions)
            warning("regressions (over %g%% slower, or no longer ok): %zu", 100 * tolerance,
                    sum.regressions);
    }
    return gate && sum.regressions + sum.lost ? EXIT_REGRESSION : sum.wrong ? EXIT_WRONG : 0;
}
