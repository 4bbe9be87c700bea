#include "bench/compare/winner.h"

#include <math.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

/* Times this close are equal: a run file rounds them. */
static const double ROUNDING = 1e-9;

static const double WIDEST_TIE = 1.1;

field_set rival_fields(void) {
    return fields_with(ROLE_WORKLOAD) | FIELD(target) | FIELD(cache) | FIELD(host) |
           FIELD(estimated);
}

int order_of_preference(const point *a, const point *b) {
    int order = point_order(a, b, FIELD(cores));
    return order ? order : point_order(a, b, fields_with(ROLE_CONFIGURATION));
}

static point_list ok_points(point_list list) {
    point_list measured = filter_points(list, is_measured);
    if (measured.count)
        return measured;
    free(measured.points);
    return filter_points(list, is_ok);
}

static bool leads_by(const point *a, const point *b, double log_of_times) {
    return fabs(log_of_times) < ROUNDING ? order_of_preference(a, b) < 0 : log_of_times < 0;
}

static bool leads(const point *a, const point *b) {
    if (a->baseline_only != b->baseline_only)
        return b->baseline_only;
    return leads_by(a, b, log(seconds_of(a) / seconds_of(b)));
}

/* A recheck's times can be set only against those of the same recheck. */
static bool leads_in_batch(const point *a, const point *b) {
    samples x = a->recheck_samples_s, y = b->recheck_samples_s;
    if (x.count && y.count)
        return leads_by(a, b, log_ratio(x.values, y.values, tb_min(x.count, y.count)).value);
    return x.count || y.count ? x.count : leads(a, b);
}

/* Paired ratios can run in a circle, so the points must meet in one order. */
static int by_preference(const void *a, const void *b) {
    return order_of_preference(*(const point *const *)a, *(const point *const *)b);
}

const point *best_point(point_list list) {
    autofree point_list ok = ok_points(list);
    qsort(ok.points, ok.count, sizeof *ok.points, by_preference);
    grouping batches = group_points(ok, fields_with(ROLE_ORIGIN));
    const point *best = NULL;
    for (const point_list *batch = batches.groups; batch < batches.groups + batches.count;
         batch++) {
        const point *leader = batch->points[0];
        for (size_t i = 1; i < batch->count; i++)
            if (leads_in_batch(batch->points[i], leader))
                leader = batch->points[i];
        if (!best || leads(leader, best))
            best = leader;
    }
    grouping_free(&batches);
    return best;
}

static int order_standings(const void *first, const void *second, void *best) {
    const standing *a = first, *b = second;
    if (a->point == best || b->point == best)
        return (b->point == best) - (a->point == best);
    if (a->speed.ratio != b->speed.ratio)
        return a->speed.ratio > b->speed.ratio ? -1 : 1;
    return order_of_preference(a->point, b->point);
}

ranking rank_rivals(point_list rivals) {
    autofree point_list ok = ok_points(rivals);
    ranking r = {rivals, best_point(ok), allocate(ok.count, sizeof(standing)), ok.count};
    for (size_t i = 0; i < ok.count; i++)
        r.standings[i] = (standing){ok.points[i], speedup_of_finalists(r.best, ok.points[i]),
                                    ok.points[i] == r.best || are_identical(ok.points[i], r.best)};
    qsort_r(r.standings, r.count, sizeof(standing), order_standings, (void *)r.best);
    return r;
}

ranking best_of_each(const ranking *r, field_set fields) {
    ranking each = {r->points, r->best, allocate(r->count, sizeof(standing)), 0};
    for (const standing *s = r->standings; s < r->standings + r->count; s++) {
        size_t i = 0;
        while (i < each.count && point_order(each.standings[i].point, s->point, fields))
            i++;
        if (i == each.count)
            each.standings[each.count++] = *s;
    }
    return each;
}

bool is_tie(const speedup *s) {
    return s->verdict != VERDICT_SLOWER && s->ratio >= 1 / WIDEST_TIE;
}

char *tied_policies(const ranking *r) {
    ranking each = best_of_each(r, FIELD(policy));
    char *names = format_text("%s", "");
    for (size_t i = 1; i < each.count; i++)
        if (is_tie(&each.standings[i].speed))
            append_text(&names, ", ", "%s", each.standings[i].point->policy);
    free(each.standings);
    return names;
}

field_set execution_fields(void) {
    return FIELD(plan_id) |
           (fields_with(ROLE_CONFIGURATION) & ~(FIELD(policy) | FIELD(tile) | FIELD(cores) |
                                                FIELD(block) | FIELD(grid) | FIELD(order)));
}

bool are_identical(const point *a, const point *b) {
    return a->plan_id && *a->plan_id && !point_order(a, b, execution_fields());
}

static bool is_as_written(const point *p) {
    return p->as_written;
}

const point *baseline_point(const ranking *r, const point *like) {
    point tutorial = {.policy = "even", .tile = "auto", .buffers = 2};
    autofree point_list sources = filter_points(r->points, is_as_written);
    autofree point_list rivals =
        tiles_itself(like)
            ? points_like(sources, like, FIELD(version))
            : points_like(r->points, &tutorial, FIELD(policy) | FIELD(tile) | FIELD(buffers));
    const point *found = best_point(rivals);
    for (size_t i = 0; i < rivals.count; i++)
        if (!found || (!is_ok(found) && rivals.points[i]->cores > found->cores))
            found = rivals.points[i];
    return found;
}
