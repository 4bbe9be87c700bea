#include "bench/measure/summary.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/winner.h"
#include "bench/results/describe.h"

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
    summary s = {.winners = {.align = estimated ? "llrlrl" : "llrrrl"}};
    table_row(&s.winners, "workload\tbest configuration\t%s\tties",
              estimated ? "estimated\tbound by" : "GB/s\tof limit");
    return s;
}

char *describe_contest(const point *p) {
    char *text = describe_workload(p);
    if (strcmp(p->target, "host") != 0)
        append_text(&text, " ", "on %s", p->target);
    if (strcmp(p->cache, "warm") != 0)
        append_text(&text, ", ", "%s", p->cache);
    return text;
}

char *describe_choice(const point *p, point_list rivals) {
    field_set fields = varying_fields(rivals, fields_with(ROLE_CONFIGURATION));
    if (p->threads == p->cores || p->estimated)
        fields &= ~FIELD(threads);
    return describe_fields(p, fields | FIELD(policy) | FIELD(tile) | FIELD(cores));
}

static void add_contest(summary *s, point_list rivals) {
    winner w = find_winner(rivals);
    const point *p = w.best ? w.best : rivals.points[0];
    char *contest = describe_contest(p), *choice = describe_choice(p, rivals);
    if (!w.best)
        table_row(&s->winners, "%s\tnone\t\t\t\t%s", contest, p->reason);
    else if (p->estimated)
        table_row(&s->winners, "%s\t%s\t%s\t%s%s\t%zu", contest, choice,
                  show_seconds(seconds_of(p)).text, p->bottleneck,
                  p->calibrated ? "" : " (uncalibrated)", w.ties);
    else
        table_row(&s->winners, "%s\t%s\t%.1f\t%.0f%%\t%zu", contest, choice, p->gbps,
                  100 * p->gbps / p->limit_gbps, w.ties);
    free(contest);
    free(choice);
}

static void count_point(summary *s, const point *p, point_list rivals) {
    s->points[p->status]++;
    s->measured += is_measured(p);
    for (size_t i = 0; i < COUNT_OF(cautions); i++)
        s->flagged[i] += (p->flags & cautions[i].flag) != 0;
    if (p->status == STATUS_WRONG && !s->first_wrong) {
        char *choice = describe_choice(p, rivals);
        s->first_wrong = describe_contest(p);
        append_text(&s->first_wrong, ", ", "%s: %s", choice, p->reason);
        free(choice);
    }
}

void summary_add(summary *s, point_list points) {
    grouping contests = group_points(points, contest_fields());
    for (const point_list *c = contests.groups; c < contests.groups + contests.count; c++) {
        add_contest(s, *c);
        for (size_t i = 0; i < c->count; i++)
            count_point(s, c->points[i], *c);
    }
    grouping_free(&contests);
}

int summary_finish(summary *s) {
    table_print(&s->winners, stdout);
    printf("\nPoints: %zu ok, %zu infeasible, %zu wrong.\n", s->points[STATUS_OK],
           s->points[STATUS_INFEASIBLE], s->points[STATUS_WRONG]);
    for (size_t i = 0; i < COUNT_OF(cautions); i++)
        if (s->flagged[i])
            warning("%zu of %zu points %s", s->flagged[i], s->measured, cautions[i].text);
    if (s->first_wrong)
        warning("the first wrong point is %s", s->first_wrong);
    free(s->first_wrong);
    return s->points[STATUS_WRONG] ? EXIT_WRONG : 0;
}
