#include "bench/compare/drift.h"

#include <math.h>
#include <string.h>

/* How far each path follows the core probe rather than the limit loop, at the least; and the
 * standard error of a correction, as a share of it. Fitted to identical runs;
 * scripts/verdict-quality.sh checks them. */
static const double STAGED_SHARE = 0.65, DIRECT_SHARE = 0.2, DRIFT_ERROR = 0.1;

static bool is_probed(const point *p) {
    return p->probe_samples_s.count == p->samples_s.count &&
           p->limit_samples_s.count == p->samples_s.count;
}

bool both_probed(const point *a, const point *b) {
    return is_probed(a) && is_probed(b);
}

/* The logarithm of the gigabytes in a call of the limit loop. With it, its GB/s sets the
 * limit's level, and the loop's samples only how its rounds differ. */
static double limit_scale(const point *p) {
    return log(memory_loop_gbps(p) *
               median_of(p->limit_samples_s.values, p->limit_samples_s.count));
}

/* The logarithm of the time in units of the limit loop's. Where the loop's rounds are known, each
 * sample is set against its own round. */
static estimate against_limit(const point *p) {
    samples own = p->samples_s, limit = p->limit_samples_s;
    bool by_round = limit.count == own.count;
    estimate e = log_ratio(own.values, by_round ? limit.values : NULL, own.count);
    e.value += by_round ? limit_scale(p) : log(memory_loop_gbps(p));
    return e;
}

/* The standard error of the samples, over the control that leaves the least of it unexplained. */
static estimate scatter_of(const point *p) {
    int count = p->samples_s.count;
    estimate by_cores = log_ratio(p->samples_s.values, p->probe_samples_s.values, count);
    estimate by_memory = log_ratio(p->samples_s.values, p->limit_samples_s.values, count);
    return by_cores.error < by_memory.error ? by_cores : by_memory;
}

/* A neighbour only ever slows a loop down, so the fastest rounds need the least correction. */
static double change_at_best(samples a, samples b) {
    return log_of_lowest(a.values, a.count) - log_of_lowest(b.values, b.count);
}

/* A kernel that stays far below the limit loop's speed is waiting for the core. */
static double share_of_cores(const point *p) {
    bool is_direct = p->path && !strcmp(p->path, "direct");
    return fmax(is_direct ? DIRECT_SHARE : STAGED_SHARE, 1 - p->gbps / memory_loop_gbps(p));
}

static double nearest_between(double x, double one, double other) {
    return fmin(fmax(x, fmin(one, other)), fmax(one, other));
}

estimate without_drift(const point *a, const point *b) {
    if (!both_probed(a, b))
        return difference_of(against_limit(a), against_limit(b));

    double own = change_at_best(a->samples_s, b->samples_s);
    double cores = change_at_best(a->probe_samples_s, b->probe_samples_s);
    double memory =
        change_at_best(a->limit_samples_s, b->limit_samples_s) - limit_scale(a) + limit_scale(b);
    /* The drift may be the mix of the two, or the memory's alone. And where the limit loop moved
     * further than the cores, that may be the loop's own luck. The nearest of these is believed. */
    double share = share_of_cores(a);
    double mix = share * cores + (1 - share) * memory;
    double steady = share * cores + (1 - share) * nearest_between(memory, 0, cores);
    double drift =
        nearest_between(own, fmin(fmin(mix, steady), memory), fmax(fmax(mix, steady), memory));
    estimate e = difference_of(scatter_of(a), scatter_of(b));
    e.value = own;
    return difference_of(e, (estimate){drift, DRIFT_ERROR * fabs(drift), INFINITY});
}
