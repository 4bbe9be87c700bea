#include "bench/compare/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/compare/drift.h"
#include "bench/compare/winner.h"

static field_set identity(void) {
    return fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) | FIELD(estimated);
}

static void add_pair(pair_list *list, pair p) {
    list->pairs = grow(list->pairs, list->count, sizeof *list->pairs);
    list->pairs[list->count++] = p;
}

static void judge_together(pair_list list) {
    autofree double *p_values = allocate(list.count, sizeof *p_values);
    int tests = 0;
    for (size_t i = 0; i < list.count; i++)
        if (list.pairs[i].speedup.basis != BASIS_ESTIMATED)
            p_values[tests++] = p_value(list.pairs[i].speedup.log);
    double risk = shared_risk(p_values, tests, RISK);
    for (size_t i = 0; i < list.count; i++)
        judge(&list.pairs[i].speedup, risk);
}

void tally_add(tally *t, const pair *p) {
    if (!t->count)
        *t = (tally){.candidate = p->candidate, .mean = 1, .raw_mean = 1};
    double weight = 1 / (double)++t->count;
    t->verdicts[p->speedup.verdict]++;
    t->mean *= pow(p->speedup.ratio / t->mean, weight);
    t->raw_mean *= pow(p->speedup.raw / t->raw_mean, weight);
}

static int order_candidates(const void *a, const void *b, void *by) {
    return point_order(((const pair *)a)->candidate, ((const pair *)b)->candidate,
                       *(field_set *)by);
}

static void sum_up(view *v, field_set by) {
    size_t count = v->list.count;
    if (!count)
        return;
    autofree pair *sorted =
        memcpy(allocate(count, sizeof *sorted), v->list.pairs, count * sizeof *sorted);
    qsort_r(sorted, count, sizeof *sorted, order_candidates, &by);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || order_candidates(&sorted[i - 1], &sorted[i], &by)) {
            v->tallies = grow(v->tallies, v->tally_count, sizeof *v->tallies);
            v->tallies[v->tally_count++] = (tally){0};
        }
        tally_add(&v->tallies[v->tally_count - 1], &sorted[i]);
    }
}

typedef speedup speedup_method(const point *baseline, const point *candidate);

/* Among points with the same setting, sets the best of each value against the baseline's best. */
static view make_view(point_list points, field_set setting, const comparison *c,
                      speedup_method *method) {
    field_set by = field_bit(c->by);
    view v = {.setting = varying_fields(points, setting)};
    grouping settings = group_points(points, setting);
    for (size_t i = 0; i < settings.count; i++) {
        grouping values = group_points(settings.groups[i], by);
        const point *baseline = NULL;
        for (size_t j = 0; j < values.count; j++)
            if (!point_order(values.groups[j].points[0], c->baseline, by))
                baseline = best_point(values.groups[j]);
        for (size_t j = 0; j < values.count; j++) {
            const point *candidate = best_point(values.groups[j]);
            if (!candidate || candidate == baseline)
                continue;
            if (baseline)
                add_pair(&v.list, (pair){baseline, candidate, method(baseline, candidate)});
            else
                v.unpaired++;
        }
        grouping_free(&values);
    }
    grouping_free(&settings);
    judge_together(v.list);
    sum_up(&v, by);
    return v;
}

static const point *usual_baseline(point_list points, field_set by) {
    autofree point_list ok = filter_points(points, is_ok);
    grouping values = group_points(ok, by);
    point_list most = {0};
    for (size_t i = 0; i < values.count; i++) {
        point_list value = values.groups[i];
        if (value.count > most.count ||
            (most.count && value.count == most.count && value.points[0] < most.points[0]))
            most = value;
    }
    const point *baseline = most.count ? most.points[0] : NULL;
    grouping_free(&values);
    return baseline;
}

/* Some fields take their default from another. Unless they were swept too, "all else equal" must
 * let them follow: one core has one thread, and eight have more. */
static field_set without_followers(point_list distinct, field_set key, const field *by) {
    static const struct {
        field_set leader, follower;
    } defaults[] = {
        {FIELD(cores), FIELD(threads)},  {FIELD(target), FIELD(ub)},
        {FIELD(target), FIELD(cores)},   {FIELD(target), FIELD(threads)},
        {FIELD(host), FIELD(ub)},        {FIELD(host), FIELD(cores)},
        {FIELD(host), FIELD(threads)},   {FIELD(host), FIELD(isa)},
        {FIELD(op), FIELD(inputs)},      {FIELD(op), FIELD(dim)},
        {FIELD(op), FIELD(attrs)},       {FIELD(op), FIELD(policy)},
        {FIELD(op), FIELD(version)},     {FIELD(op), FIELD(set)},
        {FIELD(op), FIELD(tiling)},      {FIELD(version), FIELD(op)},
        {FIELD(version), FIELD(policy)}, {FIELD(version), FIELD(attrs)},
        {FIELD(version), FIELD(dim)},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        field_set fewer = key & ~defaults[i].follower;
        if (field_bit(by) == defaults[i].leader &&
            count_distinct(distinct, fewer) == distinct.count)
            key = fewer;
    }
    return key;
}

comparison compare_within(point_list points, const field *by, const point *baseline) {
    field_set key = identity() | FIELD(host) | field_bit(by), tile = FIELD(tile);
    autofree point_list latest = latest_points(points, key);
    comparison c = {.by = by,
                    .baseline = baseline ? baseline : usual_baseline(latest, field_bit(by)),
                    .superseded = points.count - latest.count};
    if (c.baseline) {
        field_set setting = without_followers(latest, key, by) & ~field_bit(by);
        c.like = make_view(latest, setting, &c, speedup_of);
        if (c.like.setting & tile)
            c.best = make_view(latest, setting & ~tile, &c, speedup_of_finalists);
    }
    return c;
}

void comparison_free(comparison *c) {
    free(c->like.list.pairs);
    free(c->like.tallies);
    free(c->best.list.pairs);
    free(c->best.tallies);
}

/* Of the last `count` measurements of a point, the fastest: other work only ever slows it down. A
 * wrong result in any of them stands for all. */
static const point *representative(point_list repeats, size_t count) {
    const point *chosen = repeats.points[repeats.count - 1];
    for (size_t i = 0; i < repeats.count; i++) {
        const point *p = repeats.points[i];
        if (p->status == STATUS_WRONG)
            return p;
        if (i >= repeats.count - count && is_ok(p) && is_ok(chosen) &&
            seconds_of(p) < seconds_of(chosen))
            chosen = p;
    }
    return chosen;
}

static void match(changes *c, point_list olds, point_list news) {
    size_t repeats = olds.count < news.count ? olds.count : news.count;
    const point *old = representative(olds, repeats), *new = representative(news, repeats);
    c->superseded += olds.count + news.count - 2 * repeats;
    if (old->status != new->status) {
        add_pair(&c->changed, (pair){.baseline = old, .candidate = new});
    } else if (is_ok(old)) {
        add_pair(&c->timed, (pair){old, new, speedup_across(old, new)});
        if (!c->repeats || repeats < c->repeats)
            c->repeats = repeats;
    }
}

/* The limit loops are the same code in both runs. Drift moves them all alike; what scatter remains
 * shows how much the machine changed from one workload to the next. */
static double limit_scatter(pair_list list) {
    double count = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < list.count; i++) {
        const pair *p = &list.pairs[i];
        if (p->speedup.basis != BASIS_CORRECTED)
            continue;
        double change = log(memory_loop_gbps(p->candidate) / memory_loop_gbps(p->baseline));
        double step = change - mean;
        mean += step / ++count;
        squares += step * (change - mean);
    }
    return count > 1 ? sqrt(squares / (count - 1)) : 0;
}

/* A busy neighbour slows a kernel, which needs the core, more than a loop that waits for memory.
 * The core probe accounts for most of that. scripts/verdict-quality.sh checks the second factor. */
static const double DOUBT_WITH_LIMIT = 1.6, DOUBT_WITH_PROBE = 0.1;

static void allow_for_unsteadiness(changes *c) {
    c->scatter = limit_scatter(c->timed);
    for (size_t i = 0; i < c->timed.count; i++) {
        pair *p = &c->timed.pairs[i];
        bool probed = p->speedup.basis == BASIS_CORRECTED && both_probed(p->baseline, p->candidate);
        double factor = probed ? DOUBT_WITH_PROBE : DOUBT_WITH_LIMIT / sqrt((double)c->repeats);
        estimate doubt = {0, factor * c->scatter, INFINITY};
        c->doubt = fmax(c->doubt, doubt.error);
        if (p->speedup.basis != BASIS_ESTIMATED)
            p->speedup.log = difference_of(p->speedup.log, doubt);
    }
}

changes compare_runs(point_list old, point_list new, field_set ignored) {
    field_set key = (identity() & ~ignored) | host_if_needed(old) | host_if_needed(new);
    /* The best instruction set is not a choice, and changes with the build and the CPU. */
    if (!varying_fields(old, FIELD(isa)) && !varying_fields(new, FIELD(isa)))
        key &= ~FIELD(isa);
    changes c = {.setting = varying_fields(old, key) | varying_fields(new, key)};
    if (old.count && new.count)
        c.setting |= fields_apart(*old.points, *new.points, key);

    grouping a = group_points(old, key), b = group_points(new, key);
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count   ? 1
                    : j == b.count ? -1
                                   : point_order(*a.groups[i].points, *b.groups[j].points, key);
        if (order < 0)
            add_point(&c.only_old, representative(a.groups[i++], 1));
        else if (order > 0)
            add_point(&c.only_new, representative(b.groups[j++], 1));
        else
            match(&c, a.groups[i++], b.groups[j++]);
    }
    allow_for_unsteadiness(&c);
    judge_together(c.timed);
    grouping_free(&a);
    grouping_free(&b);
    return c;
}

void changes_free(changes *c) {
    free(c->timed.pairs);
    free(c->changed.pairs);
    free(c->only_old.points);
    free(c->only_new.points);
}
