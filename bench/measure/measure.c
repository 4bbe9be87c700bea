#include "bench/measure/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/compare/winner.h"
#include "bench/trial/diagnose.h"
#include "kernels/model/limit.h"

enum { FEWEST_ROUNDS = 3 };

/* The limit loops for one team and cache state. Waking the team can cost more than it gains on
 * data that one core's cache holds, so there the loops also run on one thread. */
typedef struct {
    runner loops[2 * TB_LIMIT_VARIANTS];
    int count;
} limit;

typedef struct {
    limit *limits;
    size_t limit_count;
    runner **runners;
    size_t count;
} lineup;

static bool passes_checks(batch *b, entry *e, verifier *v) {
    tb_diagnostic found;
    if (diagnose(v, e->runner.job, &e->configuration->job.tiling, NULL, &found))
        return true;
    char *reason = diagnostic_text(&found, b->call.op, "; ");
    batch_reject(b, e, STATUS_WRONG, reason);
    free(reason);
    return false;
}

static void verify_all(batch *b) {
    verifier v;
    verifier_start(&v, &b->operands);
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        if (!is_measured(&e->point))
            continue;
        batch_blame(b, e, "verifying");
        if (b->settings->checked && !passes_checks(b, e, &v))
            continue;
        pin_team(b->threads, b->pin);
        verifier_arm(&v, b->threads);
        pin_team(e->runner.threads, e->runner.pin);
        run_job(e->runner.job);
        pin_team(b->threads, b->pin);
        tb_error difference;
        if (!verifier_check(&v, tb_job_plan(e->runner.job), b->threads, &difference))
            batch_reject(b, e, STATUS_WRONG, difference.message);
    }
    batch_blame(b, NULL, NULL);
    verifier_free(&v);
}

static const limit *find_limit(const lineup *l, const runner *r) {
    for (size_t i = 0; i < l->limit_count; i++) {
        const runner *loop = l->limits[i].loops;
        if (loop->threads == r->threads && loop->pin == r->pin && loop->cache == r->cache)
            return &l->limits[i];
    }
    return NULL;
}

static void add_limit(lineup *l, const runner *r, int64_t bytes) {
    l->limits = grow(l->limits, l->limit_count, sizeof *l->limits);
    limit *added = &l->limits[l->limit_count++];
    bool alone_too = r->threads > 1 && bytes <= this_machine()->host.ub_bytes;
    added->count = (1 + alone_too) * TB_LIMIT_VARIANTS;
    for (int i = 0; i < added->count; i++)
        added->loops[i] = (runner){.variant = i % TB_LIMIT_VARIANTS,
                                   .threads = i < TB_LIMIT_VARIANTS ? r->threads : 1,
                                   .pin = r->pin,
                                   .cache = r->cache};
}

static void add_runner(lineup *l, runner *r) {
    runner_reset(r);
    l->runners = grow(l->runners, l->count, sizeof *l->runners);
    l->runners[l->count++] = r;
}

static lineup line_up(batch *b) {
    lineup l = {0};
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        if (!is_measured(&e->point))
            continue;
        add_runner(&l, &e->runner);
        if (!find_limit(&l, &e->runner))
            add_limit(&l, &e->runner, b->blank.bytes);
    }
    for (size_t i = 0; i < l.limit_count; i++)
        for (int loop = 0; loop < l.limits[i].count; loop++)
            add_runner(&l, &l.limits[i].loops[loop]);
    return l;
}

static void lineup_free(lineup *l) {
    for (size_t i = 0; i < l->count; i++)
        runner_reset(l->runners[i]);
    free(l->runners);
    free(l->limits);
}

/* Among many runners a few are always unsteady, and do not earn all the others another round. */
static bool mostly_steady(const lineup *l) {
    size_t noisy = 0;
    for (size_t i = 0; i < l->count; i++)
        noisy += is_noisy(l->runners[i]);
    return 4 * noisy <= l->count;
}

static void run_rounds(batch *b, const lineup *l, double fill_s) {
    const settings *s = b->settings;
    double filled = seconds_now() + fill_s;
    for (int round = 0; l->count && round < s->max_repetitions; round++) {
        bool wanted = round < s->repetitions || seconds_now() < filled ||
                      (round < s->noisy_repetitions && !mostly_steady(l));
        if (!wanted || (round >= FEWEST_ROUNDS && seconds_now() > b->deadline))
            break;
        /* An operator that works in place may have led its data astray. */
        if (!round || b->footprint.in_place)
            batch_prepare(b);
        time_round(l->runners, l->count, &b->operands, s->min_time_s, &b->order);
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

static void record(batch *b, entry *e, const runner *loop) {
    point *p = &e->point;
    const runner *r = &e->runner;
    int *cpus = pool_allocate(&b->storage, r->threads, sizeof *cpus);
    p->cpus = memcpy(cpus, r->cpus, r->threads * sizeof *cpus);
    p->cpu_count = r->threads;
    p->samples_s = keep_samples(b, r->times, r->count);
    p->probe_samples_s = keep_samples(b, r->probes, r->count);
    p->limit_samples_s = keep_samples(b, loop->times, loop->count);
    p->median_s = median_time(r);
    p->gbps = (double)p->bytes / p->median_s / 1e9;
    p->limit_gbps = (double)p->bytes / median_time(loop) / 1e9;
    p->flags = runner_flags(r) | (p->gbps > p->limit_gbps ? FLAG_ABOVE_LIMIT : 0);
}

void batch_measure(batch *b) {
    if (!batch_equip(b))
        return;
    verify_all(b);
    lineup l = line_up(b);
    run_rounds(b, &l, b->fill_s);
    for (entry *e = b->entries; e < b->entries + b->count; e++)
        if (is_measured(&e->point))
            record(b, e, fastest_loop(find_limit(&l, &e->runner)));
    lineup_free(&l);
}

static int by_median(const void *a, const void *b) {
    double x = (*(const point *const *)a)->median_s, y = (*(const point *const *)b)->median_s;
    return (x > y) - (x < y);
}

void batch_recheck(batch *b) {
    point_list all = batch_points(b), measured = filter_points(all, is_measured);
    qsort(measured.points, measured.count, sizeof *measured.points, by_median);
    grouping contests = group_points(measured, contest_fields());
    lineup l = {0};
    for (const point_list *c = contests.groups; c < contests.groups + contests.count; c++)
        for (size_t i = 0; c->count > 1 && i < c->count && i < FINALISTS; i++)
            add_runner(&l, &entry_of(c->points[i])->runner);
    b->on_progress = NULL;
    run_rounds(b, &l, 0);
    for (entry *e = b->entries; e < b->entries + b->count; e++)
        if (e->runner.count)
            e->point.recheck_samples_s = keep_samples(b, e->runner.times, e->runner.count);
    lineup_free(&l);
    grouping_free(&contests);
    free(measured.points);
    free(all.points);
}
