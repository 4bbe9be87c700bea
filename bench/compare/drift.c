#include "bench/compare/drift.h"

#include <math.h>
#include <string.h>

#include "bench/base/memory.h"

/* How far each path follows the core probe rather than the limit loop, and the standard error of
 * that for any one kernel. Fitted to identical runs; scripts/verdict-quality.sh checks them. */
static const double STAGED_SHARE = 0.65, DIRECT_SHARE = 0.2, SHARE_ERROR = 0.07;

/* A change that the limit loop matches this closely is the memory's, whatever the cores did. */
static const double LIMIT_MATCH = 0.02;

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

/* Each sample over the mix of its own round's controls: the error is what they leave unexplained.
 */
static estimate against_controls(const point *p, double share) {
    int count = p->samples_s.count;
    autofree double *mix = allocate(count, sizeof *mix);
    for (int i = 0; i < count; i++)
        mix[i] =
            pow(p->probe_samples_s.values[i], share) * pow(p->limit_samples_s.values[i], 1 - share);
    estimate e = log_ratio(p->samples_s.values, mix, count);
    return e;
}

/* A neighbour only ever slows a loop down, so the fastest rounds need the least correction. */
static double change_at_best(samples a, samples b) {
    return log_of_lowest(a.values, a.count) - log_of_lowest(b.values, b.count);
}

estimate without_drift(const point *a, const point *b) {
    if (!both_probed(a, b))
        return difference_of(against_limit(a), against_limit(b));

    double own = change_at_best(a->samples_s, b->samples_s);
    double cores = change_at_best(a->probe_samples_s, b->probe_samples_s);
    double memory =
        change_at_best(a->limit_samples_s, b->limit_samples_s) - limit_scale(a) + limit_scale(b);
    double share = a->path && !strcmp(a->path, "direct") ? DIRECT_SHARE : STAGED_SHARE;
    estimate e = difference_of(against_controls(a, share), against_controls(b, share));
    e.value = own - memory;
    if (fabs(e.value) < LIMIT_MATCH)
        return e;
    return difference_of(
        e, (estimate){share * (cores - memory), SHARE_ERROR * fabs(cores - memory), INFINITY});
}
