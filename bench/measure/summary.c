#include "bench/measure/summary.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/naming.h"
#include "bench/compare/winner.h"

static const struct {
    unsigned flag;
    const char *text;
} cautions[] = {
    {FLAG_NOISY, "stayed noisy; a longer --min-time or a quieter machine would help"},
    {FLAG_THROTTLED, "were throttled by a CPU quota"},
    {FLAG_OVERSUBSCRIBED, "had to share their CPUs"},
    {FLAG_FREQUENCY_SCALING, "ran on CPUs whose governor changes their clock"},
    {FLAG_UNPINNED, "could not be pinned"},
};

summary summary_start(bool estimated) {
    summary s = {0};
    for (int matmul = 0; matmul < 2; matmul++) {
        s.winners[matmul].align = estimated ? "llrrll" : "llrrl";
        table_row(&s.winners[matmul], "workload\tbest configuration\t%s\tties",
                  estimated ? "estimated\tif warm\tbound by"
                  : matmul  ? "GFLOP/s\tof limit"
                            : "GB/s\tof limit");
    }
    return s;
}

static void add_winner(summary *s, point_list rivals, field_set choices) {
    ranking r = rank_rivals(rivals);
    const point *p = r.best ? r.best : rivals.points[0];
    char *name = describe_rivals(p), *tiling = describe_tiling(p, choices);
    char *ties = tied_policies(&r);
    table *winners = &s->winners[p->flops > 0];
    s->has_winners[p->flops > 0] = true;
    if (!r.best)
        table_row(winners, "%s\tnone\t\t\t%s(why none: %s)", name, p->estimated ? "\t" : "",
                  p->reason);
    else if (p->estimated)
        table_row(winners, "%s\t%s\t%s\t%s\t%s (%scalibrated)\t%s", name, tiling,
                  show_seconds(seconds_of(p)).text, show_seconds(1e-6 * p->estimate_warm_us).text,
                  p->bottleneck, p->calibrated ? "" : "un", ties);
    else
        table_row(winners, "%s\t%s\t%.1f\t%.0f%%\t%s", name, tiling, in_speed_unit(p, p->gbps),
                  100 * p->gbps / p->limit_gbps, ties);
    free(name);
    free(tiling);
    free(ties);
    free(r.standings);
}

static void count_point(summary *s, const point *p, field_set choices) {
    s->points[p->status]++;
    s->measured += is_measured(p);
    s->uncompared += p->uncompared && is_ok(p);
    for (size_t i = 0; i < COUNT_OF(cautions); i++)
        s->flagged[i] += (p->flags & cautions[i].flag) != 0;
    if (p->status == STATUS_WRONG && !s->first_wrong) {
        char *choice = describe_tiling(p, choices);
        s->first_wrong = describe_rivals(p);
        append_text(&s->first_wrong, ", ", "%s: %s", choice, p->reason);
        free(choice);
    }
}

void summary_add(summary *s, point_list points) {
    versions_add(&s->versions, points);
    grouping rivals = group_points(points, rival_fields());
    for (const point_list *c = rivals.groups; c < rivals.groups + rivals.count; c++) {
        field_set choices = choices_among(*c);
        add_winner(s, *c, choices);
        totals_add(&s->totals, *c);
        for (size_t i = 0; i < c->count; i++)
            count_point(s, c->points[i], choices);
    }
    grouping_free(&rivals);
}

int summary_finish(summary *s) {
    bool shown[] = {s->has_winners[0] || !s->has_winners[1], s->has_winners[1]};
    for (int i = 0; i < 2; i++) {
        fputs(i && shown[0] && shown[1] ? "\n" : "", stdout);
        table_print(&s->winners[i], shown[i] ? stdout : NULL);
    }
    print_versions(&s->versions);
    print_totals(&s->totals);
    printf("\nPoints: %zu ok, %zu infeasible, %zu wrong.\n", s->points[STATUS_OK],
           s->points[STATUS_INFEASIBLE], s->points[STATUS_WRONG]);
    for (size_t i = 0; i < COUNT_OF(cautions); i++)
        if (s->flagged[i])
            warning("%zu of %zu points %s", s->flagged[i], s->measured, cautions[i].text);
    if (s->uncompared)
        warning(
            "the values of %zu of %zu points were compared with nothing; give --expect or --like",
            s->uncompared, s->points[STATUS_OK]);
    if (s->first_wrong)
        warning("the first wrong point is %s", s->first_wrong);
    free(s->first_wrong);
    return s->points[STATUS_WRONG] ? EXIT_WRONG : 0;
}
