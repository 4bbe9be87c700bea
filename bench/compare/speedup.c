#include "bench/compare/speedup.h"

#include <math.h>

#include "bench/compare/drift.h"

const char *const verdict_names[] = {"faster", "slower", "same", "unclear"};
const char *const basis_names[] = {"paired", "corrected", "unpaired", "estimated"};

static const struct {
    double effect; /* the smallest difference that counts */
    double same;   /* "same" needs the whole 95% interval this close to 1 */
    double unseen; /* standard error between processes, which no run's own samples show */
} rules[] = {
    [BASIS_PAIRED] = {0.02, 0.05, 0},
    [BASIS_CORRECTED] = {0.05, 0.15, 0.04},
    [BASIS_UNPAIRED] = {0.05, 0.15, 0.04},
    [BASIS_ESTIMATED] = {0.05, 0.05, 0},
};

double minimum_effect(basis b) {
    return rules[b].effect;
}

double seconds_of(const point *p) {
    return p->estimated ? p->estimate_us * 1e-6 : p->median_s;
}

void judge(speedup *s, double risk) {
    s->range = ratio_interval(s->log, risk);
    double effect = 1 + rules[s->basis].effect, same = 1 + rules[s->basis].same;
    /* The allowance for many comparisons guards against false differences, not false ties. */
    interval alone = ratio_interval(s->log, RISK);
    if (s->range.low > 1 && s->ratio >= effect)
        s->verdict = VERDICT_FASTER;
    else if (s->range.high < 1 && s->ratio <= 1 / effect)
        s->verdict = VERDICT_SLOWER;
    else if (alone.low >= 1 / same && alone.high <= same)
        s->verdict = VERDICT_SAME;
    else
        s->verdict = VERDICT_UNCLEAR;
}

void add_to_mean(speedup *mean, size_t count, speedup s) {
    double weight = 1 / ((double)count + 1), rest = 1 - weight;
    mean->basis = s.basis;
    mean->log = (estimate){rest * mean->log.value + weight * s.log.value,
                           hypot(rest * mean->log.error, weight * s.log.error),
                           count ? fmin(mean->log.freedom, s.log.freedom) : s.log.freedom};
    mean->ratio = exp(mean->log.value);
}

static speedup conclude(const point *baseline, const point *candidate, basis b, estimate log) {
    speedup s = {.basis = b,
                 .log = difference_of(log, (estimate){0, rules[b].unseen, INFINITY}),
                 .ratio = exp(log.value),
                 .raw = seconds_of(baseline) / seconds_of(candidate)};
    judge(&s, RISK);
    return s;
}

static bool same_limit_loop(const point *a, const point *b) {
    field_set fields = fields_with(ROLE_WORKLOAD) | FIELD(threads) | FIELD(cache) | FIELD(pin);
    return a->limit_gbps > 0 && b->limit_gbps > 0 && !point_order(a, b, fields);
}

static speedup speedup_unpaired(const point *baseline, const point *candidate) {
    samples a = baseline->samples_s, b = candidate->samples_s;
    return conclude(
        baseline, candidate, BASIS_UNPAIRED,
        difference_of(log_ratio(a.values, NULL, a.count), log_ratio(b.values, NULL, b.count)));
}

speedup speedup_across(const point *baseline, const point *candidate) {
    if (baseline->estimated)
        return conclude(baseline, candidate, BASIS_ESTIMATED,
                        (estimate){log(baseline->estimate_us / candidate->estimate_us), 0, 1});
    if (!same_limit_loop(baseline, candidate))
        return speedup_unpaired(baseline, candidate);
    return conclude(baseline, candidate, BASIS_CORRECTED, without_drift(baseline, candidate));
}

static bool same_rounds(const point *a, const point *b) {
    return !a->estimated && a->origin == b->origin &&
           !point_order(a, b, fields_with(ROLE_ORIGIN | ROLE_WORKLOAD));
}

static speedup speedup_paired(const point *baseline, const point *candidate, samples a, samples b) {
    return conclude(baseline, candidate, BASIS_PAIRED,
                    log_ratio(a.values, b.values, a.count < b.count ? a.count : b.count));
}

speedup speedup_of(const point *baseline, const point *candidate) {
    if (same_rounds(baseline, candidate))
        return speedup_paired(baseline, candidate, baseline->samples_s, candidate->samples_s);
    /* Between hosts, a different limit is part of the answer and not drift. */
    if (!baseline->estimated && point_order(baseline, candidate, FIELD(host)))
        return speedup_unpaired(baseline, candidate);
    return speedup_across(baseline, candidate);
}

speedup speedup_of_finalists(const point *baseline, const point *candidate) {
    samples a = baseline->recheck_samples_s, b = candidate->recheck_samples_s;
    if (a.count && b.count && same_rounds(baseline, candidate))
        return speedup_paired(baseline, candidate, a, b);
    return speedup_of(baseline, candidate);
}
