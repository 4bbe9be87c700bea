#include "bench/measure/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/compare/winner.h"
#include "bench/measure/roof.h"
#include "kernels/model/limit.h"

enum { FEWEST_ROUNDS = 3 };

/* The limit loops for one team and cache state. Waking the team can cost more than it gains on
 * data that one core's cache holds, so there the loops also run on one thread. */
typedef struct {
    runner loops[2 * TB_LIMIT_VARIANTS];
    int count;
    runner arithmetic; /* has no samples unless the operator has that roof */
} limit;

typedef struct {
    limit *limits;
    size_t limit_count;
    runner **runners;
    size_t count;
} runner_set;

static void verify_all(batch *b) {
    trial *t = b->trial;
    for (int pass = 0; pass < trial_passes(t) && !is_stuck(b); pass++) {
        for (entry *e = b->entries; e < b->entries + b->count; e++) {
            if (is_measured(&e->point) && trial_pass(t, &e->runner.job, pass) != TRIAL_SOUND)
                batch_reject(b, e);
        }
    }
}

static const limit *find_limit(const runner_set *l, const runner *r) {
    for (size_t i = 0; i < l->limit_count; i++) {
        const runner *loop = l->limits[i].loops;
        if (loop->threads == r->threads && loop->pin == r->pin && loop->cache == r->cache)
            return &l->limits[i];
    }
    return NULL;
}

static void add_limit(runner_set *l, const runner *r, int64_t bytes) {
    l->limits = grow(l->limits, l->limit_count, sizeof *l->limits);
    limit *added = &l->limits[l->limit_count++];
    bool alone_too = r->threads > 1 && bytes <= this_machine()->host.ub_bytes;
    added->count = (1 + alone_too) * TB_LIMIT_VARIANTS;
    added->arithmetic = (runner){.variant = ARITHMETIC_LOOP, .threads = r->threads, .pin = r->pin};
    for (int i = 0; i < added->count; i++)
        added->loops[i] = (runner){.variant = i % TB_LIMIT_VARIANTS,
                                   .threads = i < TB_LIMIT_VARIANTS ? r->threads : 1,
                                   .pin = r->pin,
                                   .cache = r->cache};
}

static void add_runner(runner_set *l, runner *r) {
    runner_reset(r);
    l->runners = grow(l->runners, l->count, sizeof *l->runners);
    l->runners[l->count++] = r;
}

static runner_set list_runners(batch *b) {
    runner_set l = {0};
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        runner_reset(&e->runner);
        if (!is_timed_itself(e))
            continue;
        add_runner(&l, &e->runner);
        if (!find_limit(&l, &e->runner))
            add_limit(&l, &e->runner, b->blank.bytes);
    }
    for (size_t i = 0; i < l.limit_count; i++) {
        for (int loop = 0; loop < l.limits[i].count; loop++)
            add_runner(&l, &l.limits[i].loops[loop]);
        if (has_arithmetic_roof(b->trial->call.op))
            add_runner(&l, &l.limits[i].arithmetic);
    }
    return l;
}

static void runner_set_free(runner_set *l) {
    for (size_t i = 0; i < l->count; i++)
        runner_reset(l->runners[i]);
    free(l->runners);
    free(l->limits);
}

/* Among many runners a few are always unsteady, and do not earn all the others another round. */
static bool mostly_steady(const runner_set *l) {
    size_t noisy = 0;
    for (size_t i = 0; i < l->count; i++)
        noisy += !l->runners[i]->has_failed && is_noisy(l->runners[i]);
    return 4 * noisy <= l->count;
}

static void time_round(batch *b, const runner_set *l) {
    shuffle_runners(l->runners, l->count, &b->order);
    int64_t throttled = throttled_periods();
    for (size_t i = 0; i < l->count; i++)
        batch_sample(b, l->runners[i]);
    if (throttled_periods() > throttled)
        for (size_t i = 0; i < l->count; i++)
            l->runners[i]->flags |= FLAG_THROTTLED;
}

static void run_rounds(batch *b, const runner_set *l, double fill_s) {
    const settings *s = b->settings;
    double filled = seconds_now() + fill_s;
    for (int round = 0; l->count && round < s->max_repetitions; round++) {
        bool wanted = round < s->repetitions || seconds_now() < filled ||
                      (round < s->noisy_repetitions && !mostly_steady(l));
        if (!wanted || (round >= FEWEST_ROUNDS && seconds_now() > b->deadline))
            break;
        /* An operator that works in place may have led its data astray. */
        if (!round || b->trial->footprint.in_place)
            batch_prepare(b);
        time_round(b, l);
        if (b->on_progress)
            b->on_progress(b->listener, fmin((round + 1.0) / (s->repetitions + 1), 0.99));
    }
}

static samples keep_samples(batch *b, const double *times, int count) {
    double *values = pool_allocate(&b->storage, count, sizeof *values);
    return (samples){memcpy(values, times, count * sizeof *values), count};
}

static double median_time(const runner *r) {
    return median_of(r->times, r->count);
}

static const runner *fastest_loop(const limit *l) {
    const runner *best = l->loops;
    for (int i = 1; i < l->count; i++)
        if (median_time(&l->loops[i]) < median_time(best))
            best = &l->loops[i];
    return best;
}

/* The limit is the lower roof. */
static void add_arithmetic_roof(const batch *b, point *p, const runner *loop) {
    double work = (double)(p->flops ? p->flops : tb_elements(b->trial->call.inputs));
    double rate = loop->work / median_time(loop) / 1e9;
    p->memory_roof_gbps = p->limit_gbps;
    p->arithmetic_roof_gbps = (double)p->bytes * rate / work;
    p->limit_gbps = fmin(p->memory_roof_gbps, p->arithmetic_roof_gbps);
    p->peak_gflops = p->flops ? rate : 0;
}

static void record(batch *b, entry *e, const limit *loops) {
    point *p = &e->point;
    const runner *r = e->timed, *loop = fastest_loop(loops);
    int *cpus = pool_allocate(&b->storage, r->threads, sizeof *cpus);
    p->cpus = memcpy(cpus, r->cpus, r->threads * sizeof *cpus);
    p->cpu_count = r->threads;
    p->samples_s = keep_samples(b, r->times, r->count);
    p->probe_samples_s = keep_samples(b, r->probes, r->count);
    p->limit_samples_s = keep_samples(b, loop->times, loop->count);
    p->uncompared = !is_fully_compared(b->trial);
    p->median_s = median_time(r);
    p->gbps = (double)p->bytes / p->median_s / 1e9;
    p->limit_gbps = (double)p->bytes / median_time(loop) / 1e9;
    p->gflops = (double)p->flops / p->median_s / 1e9;
    if (loops->arithmetic.work > 0)
        add_arithmetic_roof(b, p, &loops->arithmetic);
    p->flags = runner_flags(r) | (p->gbps > p->limit_gbps ? FLAG_ABOVE_LIMIT : 0);
}

void batch_measure(batch *b) {
    if (!batch_make_jobs(b))
        return;
    verify_all(b);
    batch_find_identical(b);
    runner_set l = list_runners(b);
    run_rounds(b, &l, b->fill_s);
    batch_verify_timed(b);
    for (entry *e = b->entries; e < b->entries + b->count; e++)
        if (is_measured(&e->point) && !is_stuck(b))
            record(b, e, find_limit(&l, &e->runner));
    runner_set_free(&l);
}

static int by_median(const void *a, const void *b) {
    double x = (*(const point *const *)a)->median_s, y = (*(const point *const *)b)->median_s;
    return (x > y) - (x < y);
}

static bool is_distinct(const point *p) {
    return is_timed_itself(entry_of(p));
}

void batch_recheck(batch *b) {
    if (is_stuck(b))
        return;
    point_list all = batch_points(b), measured = filter_points(all, is_distinct);
    qsort(measured.points, measured.count, sizeof *measured.points, by_median);
    grouping rivals = group_points(measured, rival_fields());
    runner_set l = {0};
    for (const point_list *c = rivals.groups; c < rivals.groups + rivals.count; c++)
        for (size_t i = 0; c->count > 1 && i < c->count && i < FINALISTS; i++)
            add_runner(&l, &entry_of(c->points[i])->runner);
    b->on_progress = NULL;
    run_rounds(b, &l, 0);
    for (entry *e = b->entries; e < b->entries + b->count; e++)
        if (is_measured(&e->point) && e->timed->count)
            e->point.recheck_samples_s = keep_samples(b, e->timed->times, e->timed->count);
    runner_set_free(&l);
    grouping_free(&rivals);
    free(measured.points);
    free(all.points);
}
