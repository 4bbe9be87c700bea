#include "bench/compare/winner.h"

#include <stdlib.h>

field_set contest_fields(void) {
    return fields_with(ROLE_WORKLOAD) | FIELD(target) | FIELD(cache) | FIELD(host) |
           FIELD(estimated);
}

static point_list entrants(point_list list) {
    point_list measured = filter_points(list, is_measured);
    if (measured.count)
        return measured;
    free(measured.points);
    return filter_points(list, is_ok);
}

/* A recheck's times can be set only against those of the same recheck. */
static bool leads_in_batch(const point *a, const point *b) {
    samples x = a->recheck_samples_s, y = b->recheck_samples_s;
    if (x.count && y.count)
        return log_ratio(x.values, y.values, x.count < y.count ? x.count : y.count).value < 0;
    return x.count || y.count ? x.count : seconds_of(a) < seconds_of(b);
}

static const point *best_except(const grouping *batches, const point *excluded) {
    const point *best = NULL;
    for (size_t i = 0; i < batches->count; i++) {
        const point *leader = NULL;
        for (size_t j = 0; j < batches->groups[i].count; j++) {
            const point *p = batches->groups[i].points[j];
            if (p != excluded && (!leader || leads_in_batch(p, leader)))
                leader = p;
        }
        if (leader && (!best || seconds_of(leader) < seconds_of(best)))
            best = leader;
    }
    return best;
}

const point *best_point(point_list list) {
    point_list ok = entrants(list);
    grouping batches = group_points(ok, fields_with(ROLE_ORIGIN));
    const point *best = best_except(&batches, NULL);
    grouping_free(&batches);
    free(ok.points);
    return best;
}

winner find_winner(point_list list) {
    point_list ok = entrants(list);
    grouping batches = group_points(ok, fields_with(ROLE_ORIGIN));
    winner w = {.best = best_except(&batches, NULL), .margin.verdict = VERDICT_UNCLEAR};
    w.runner_up = best_except(&batches, w.best);
    for (size_t i = 0; w.best && i < ok.count; i++) {
        if (ok.points[i] == w.best)
            continue;
        speedup s = speedup_of_finalists(ok.points[i], w.best);
        w.ties += s.verdict != VERDICT_FASTER;
        if (ok.points[i] == w.runner_up)
            w.margin = s;
    }
    grouping_free(&batches);
    free(ok.points);
    return w;
}
