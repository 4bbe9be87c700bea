/* The tables of winners, policies and failed points. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/report/sections.h"
#include "bench/results/describe.h"

static size_t rows_for(size_t count) {
    return count < MAX_TABLE_ROWS ? count : MAX_TABLE_ROWS;
}

static void end_table(document *d, survey *s, size_t count) {
    put(d, "/table");
    if (count > MAX_TABLE_ROWS)
        put(d, "note",
            say(s, "The first %d of %zu rows. 'tilebench export' writes every point.",
                MAX_TABLE_ROWS, count));
}

/* The columns, in which ? stands for the run's name: shown if there are several runs. */
static const char *with_runs(survey *s, const char *columns) {
    char *text = format_text("%s", columns);
    *strchr(text, '?') = s->runs.count > 1 ? 't' : '-';
    return adopt(s, text);
}

static const char *say_margin(survey *s, const winner *w) {
    if (!w->runner_up)
        return "–";
    if (w->ties)
        return say(s, "tie with %zu", w->ties);
    return say(s, "%+.1f%%", 100 * (w->margin.ratio - 1));
}

static const char *say_configuration(survey *s, const point *p) {
    const field *flags = &point_fields[FIELD_flags];
    return p->flags ? say(s, "%s (%s)", say_choices(s, p), adopt(s, field_text(flags, p)))
                    : say_choices(s, p);
}

static void put_winner(document *d, survey *s, const contest *c) {
    const point *first = c->points.points[0], *best = c->winner.best;
    const char *workload = say_workload(s, first), *margin = say_margin(s, &c->winner);
    if (!best)
        put_row(d, workload, first->host,
                count_status(c->points, STATUS_WRONG) ? "none is correct" : "none is feasible", "–",
                "–", "–");
    else if (best->estimated)
        put_row(d, workload, best->host, say_choices(s, best), show_seconds(seconds_of(best)).text,
                say(s, "%s%s", best->bottleneck, best->calibrated ? "" : " (uncalibrated)"),
                margin);
    else
        put_row(d, workload, best->host, say_configuration(s, best), say_gbps(s, best->gbps),
                best->limit_gbps > 0 ? say(s, "%.0f%%", 100 * best->gbps / best->limit_gbps) : "–",
                margin);
}

void put_winners(document *d, survey *s, contest_list list) {
    if (list.contests[0].points.points[0]->estimated)
        put_table(d, with_runs(s, "n?trtr"), "Workload", "Run", "Best configuration",
                  "Estimated time", "Bottleneck", "Estimated margin");
    else
        put_table(d, with_runs(s, "n?trbr"), "Workload", "Run", "Best configuration", "GB/s",
                  "Share of the limit", "Margin");
    for (size_t i = 0; i < rows_for(list.count); i++)
        put_winner(d, s, &list.contests[i]);
    end_table(d, s, list.count);
}

void put_policy_table(document *d, survey *s, const comparison *policies) {
    const view *v = fairest_view(policies);
    if (!v->tally_count)
        return;
    put(d, "paragraph",
        say(s,
            "Each policy against %s, %s. Verdicts come from paired rounds, and allow for the "
            "number of pairs.",
            policies->baseline->policy,
            v == &policies->best ? "both at their own best tile and all else equal"
                                 : "all else equal"));
    put_table(d, "nrrrrr", "Policy", "Speedup (geometric mean)", "Faster", "Same", "Slower",
              "Unclear");
    for (const tally *t = v->tallies; t < v->tallies + rows_for(v->tally_count); t++)
        put_row(d, t->candidate->policy, say(s, "%.2f×", t->mean),
                say(s, "%zu", t->verdicts[VERDICT_FASTER]),
                say(s, "%zu", t->verdicts[VERDICT_SAME]),
                say(s, "%zu", t->verdicts[VERDICT_SLOWER]),
                say(s, "%zu", t->verdicts[VERDICT_UNCLEAR]));
    end_table(d, s, v->tally_count);
}

static void put_standing(document *d, survey *s, const point *p, const point *winner_point,
                         size_t rivals) {
    const char *speed = "winner", *gap = "";
    if (p != winner_point) {
        pair against = {winner_point, p, speedup_of_finalists(winner_point, p)};
        judge(&against.speedup, RISK / (double)rivals);
        speed = say(s, "%.2f× (%s)", against.speedup.ratio, verdict_names[against.speedup.verdict]);
        if (against.speedup.verdict == VERDICT_SLOWER)
            gap = adopt(s, explain_gap(&against));
    }
    put_row(d, say_configuration(s, p), p->host, say_gbps(s, p->gbps), speed, gap);
}

void put_standings(document *d, survey *s, point_list workload) {
    put_table(d, with_runs(s, "t?rrt"), "Each policy's best", "Run", "GB/s", "Against the winner",
              "Counted figures that may explain a gap");
    grouping runs = group_points(workload, FIELD(host));
    size_t rows = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const point *winner_point = best_point(runs.groups[i]);
        grouping policies = group_points(runs.groups[i], FIELD(policy));
        for (size_t j = 0; j < policies.count; j++) {
            const point *p = best_point(policies.groups[j]);
            if (p && rows++ < MAX_TABLE_ROWS)
                put_standing(d, s, p, winner_point, policies.count - 1);
        }
        grouping_free(&policies);
    }
    grouping_free(&runs);
    end_table(d, s, rows);
}

static point_list with_status(survey *s, point_status status) {
    return points_like(s->points, &(point){.status = status}, FIELD(status));
}

static void put_reasons(document *d, survey *s, point_list list) {
    put_table(d, with_runs(s, "n?tt"), "Workload", "Run", "Configuration", "Reason");
    for (size_t i = 0; i < rows_for(list.count); i++) {
        const point *p = list.points[i];
        put_row(d, say_workload(s, p), p->host, say_choices(s, p), p->reason);
    }
    end_table(d, s, list.count);
}

void put_wrong_points(document *d, survey *s) {
    point_list wrong = with_status(s, STATUS_WRONG);
    if (wrong.count) {
        put(d, "paragraph",
            say(s, "%s gave a wrong result. Such a point is never timed.",
                counted(s, wrong.count, "point")));
        put_reasons(d, s, wrong);
    } else if (count_status(s->measured, STATUS_OK)) {
        put(d, "paragraph", "No point gave a wrong result.");
    }
    free(wrong.points);
}

/* Reasons that differ only in their numbers are of one kind. */
static int by_kind_of_reason(const void *a, const void *b) {
    const char *x = (*(const point *const *)a)->reason, *y = (*(const point *const *)b)->reason;
    for (;; x++, y++) {
        x += strspn(x, "0123456789");
        y += strspn(y, "0123456789");
        if (*x != *y || !*x)
            return *x - *y;
    }
}

static int longest_first(const void *a, const void *b) {
    const point_list *x = a, *y = b;
    return x->count != y->count ? (x->count < y->count ? 1 : -1) : x->points < y->points ? -1 : 1;
}

static void put_kinds_of_reason(document *d, survey *s, point_list infeasible) {
    grouping policies = group_points(infeasible, FIELD(policy));
    point_list *kinds = allocate(infeasible.count, sizeof *kinds);
    size_t count = 0;
    for (point_list *g = policies.groups; g < policies.groups + policies.count; g++) {
        qsort(g->points, g->count, sizeof *g->points, by_kind_of_reason);
        for (size_t i = 0; i < g->count; i++) {
            if (!i || by_kind_of_reason(&g->points[i - 1], &g->points[i]))
                kinds[count++].points = &g->points[i];
            kinds[count - 1].count++;
        }
    }
    qsort(kinds, count, sizeof *kinds, longest_first);
    put_table(d, "nrtt", "Policy", "Points", "For example", "Reason");
    for (size_t i = 0; i < rows_for(count); i++) {
        const point *p = kinds[i].points[0];
        put_row(d, p->policy, say(s, "%zu", kinds[i].count),
                say(s, "%s, %s", say_workload(s, p),
                    adopt(s, describe_fields(p, s->choices[p->estimated] & ~FIELD(policy)))),
                p->reason);
    }
    end_table(d, s, count);
    free(kinds);
    grouping_free(&policies);
}

void put_infeasible_points(document *d, survey *s) {
    enum { FEW = 12 };
    point_list infeasible = with_status(s, STATUS_INFEASIBLE);
    put(d, "paragraph",
        infeasible.count ? say(s, "%s could not exist as asked for. None was changed to fit.",
                               counted(s, infeasible.count, "infeasible point"))
                         : "No point was infeasible.");
    if (infeasible.count > FEW) {
        put_kinds_of_reason(d, s, infeasible);
        put(d, "fold", "Point by point", "");
    }
    if (infeasible.count)
        put_reasons(d, s, infeasible);
    if (infeasible.count > FEW)
        put(d, "/fold");
    free(infeasible.points);
}
