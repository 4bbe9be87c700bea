#include "bench/compare/advice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"

static const double NEAR_BEST = 0.95;

static int order_configurations(const void *a, const void *b) {
    const point *x = ((const standing *)a)->point, *y = ((const standing *)b)->point;
    int order = point_order(x, y, fields_with(ROLE_CONFIGURATION));
    return order ? order : point_order(x, y, rival_fields());
}

static void candidate_add(candidate *c, const standing *s) {
    if (s->point->status == STATUS_WRONG) {
        c->wrong++;
        return;
    }
    double ratio = s->speed.ratio;
    if (!c->worst || ratio < c->low) {
        c->low = ratio;
        c->worst = s->point;
    }
    c->high = fmax(c->high, ratio);
    c->near_best += ratio >= NEAR_BEST;
    c->surely_near += ratio >= NEAR_BEST && (s->runs_as_winner || s->speed.range.low >= NEAR_BEST);
    c->seconds += (double)tb_max(s->point->calls, 1) * seconds_of(s->point);
    add_point(&c->points, s->point);
    c->mean *= pow(ratio / c->mean, 1 / (double)c->points.count);
}

/* `only` is the winner if there is one workload: the advice must then be that. */
static int order_candidates(const void *first, const void *second, void *only) {
    const candidate *a = first, *b = second;
    if (a->wrong != b->wrong)
        return a->wrong < b->wrong ? -1 : 1;
    if (a->points.count != b->points.count)
        return a->points.count > b->points.count ? -1 : 1;
    if (a->worst == only || b->worst == only)
        return (b->worst == only) - (a->worst == only);
    if (tiles_itself(a->worst) && tiles_itself(b->worst) && a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    if (a->mean != b->mean)
        return a->mean > b->mean ? -1 : 1;
    return order_of_preference(a->worst, b->worst);
}

field_set contender_fields(const point *p) {
    return FIELD(policy) | (tiles_itself(p) ? FIELD(version) | FIELD(set) | FIELD(tiling) : 0);
}

static void keep_if_best(advice *a, candidate c, const point *only) {
    size_t i = 0;
    while (c.worst && i < a->count &&
           point_order(a->policies[i].worst, c.worst, contender_fields(c.worst)))
        i++;
    if (c.worst && i == a->count) {
        a->policies = grow(a->policies, a->count, sizeof c);
        a->policies[a->count++] = c;
    } else if (c.worst && order_candidates(&c, &a->policies[i], (void *)only) < 0) {
        free(a->policies[i].points.points);
        a->policies[i] = c;
    } else {
        free(c.points.points);
    }
}

static void choose_policies(advice *a, const ranking *const *rankings, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rankings[i]->points.count;
    standing *all = allocate(total, sizeof *all), *end = all;
    const point *only = NULL;
    for (const ranking *const *r = rankings; r < rankings + count; r++) {
        if ((*r)->best)
            only = a->workloads++ ? NULL : (*r)->best;
        end = mempcpy(end, (*r)->standings, (*r)->count * sizeof *all);
        for (size_t i = 0; i < (*r)->points.count; i++)
            if ((*r)->points.points[i]->status == STATUS_WRONG)
                *end++ = (standing){.point = (*r)->points.points[i]};
    }
    qsort(all, end - all, sizeof *all, order_configurations);
    for (const standing *first = all, *s = all; first < end; first = s) {
        candidate c = {.mean = 1};
        for (; s < end && !point_order(first->point, s->point, fields_with(ROLE_CONFIGURATION));
             s++)
            candidate_add(&c, s);
        keep_if_best(a, c, only);
    }
    free(all);
    if (a->count)
        qsort_r(a->policies, a->count, sizeof *a->policies, order_candidates, (void *)only);
}

bool have_identical_plans(const candidate *a, const candidate *b) {
    for (size_t i = 0; i < a->points.count && a->points.count == b->points.count; i++)
        if (point_order(a->points.points[i], b->points.points[i], rival_fields()) ||
            !are_identical(a->points.points[i], b->points.points[i]))
            return false;
    return a->points.count == b->points.count && a->wrong == b->wrong;
}

static void compare_with_advice(candidate *c, const candidate *advised) {
    if (c->wrong > advised->wrong || c->points.count != advised->points.count)
        return;
    speedup mean = {0};
    for (size_t i = 0; i < c->points.count; i++) {
        const point *ours = advised->points.points[i], *theirs = c->points.points[i];
        if (point_order(ours, theirs, rival_fields()))
            return;
        add_to_mean(&mean, i, speedup_of_finalists(ours, theirs));
    }
    judge(&mean, RISK);
    c->tied = is_tie(&mean);
}

static void compare_with_baseline(advice *a, const ranking *const *rankings) {
    point_list advised = a->policies->points;
    for (size_t i = 0; i < advised.count; i++) {
        while (point_order((*rankings)->points.points[0], advised.points[i], rival_fields()))
            rankings++;
        const point *baseline = baseline_point(*rankings, advised.points[i]);
        if (baseline && is_ok(baseline))
            add_to_mean(&a->gain, a->baseline_runs++,
                        speedup_of_finalists(baseline, advised.points[i]));
        if (baseline && !is_ok(baseline)) {
            a->baseline_fails++;
            a->baseline_failure = baseline;
        }
    }
    judge(&a->gain, RISK);
}

advice advise(const ranking *const *rankings, size_t count) {
    advice a = {0};
    choose_policies(&a, rankings, count);
    for (size_t i = 1; i < a.count; i++)
        compare_with_advice(&a.policies[i], a.policies);
    if (a.count)
        compare_with_baseline(&a, rankings);
    return a;
}

void advice_free(advice *a) {
    for (size_t i = 0; i < a->count; i++)
        free(a->policies[i].points.points);
    free(a->policies);
}
