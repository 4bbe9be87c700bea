#include "bench/tune/calibration.h"

#include <cminpack-1/cminpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/statistics.h"
#include "bench/sources/profile/workloads.h"
#include "tiling/cost.h"

enum { LEAST_GROUPS = 8, MOST_GROUPS = 2000, FOLDS = 10, N = TB_FITTED_COUNT };

/* Errors are taken to be about NOISE, with a long tail (Cauchy's) of kernels that the model does
 * not describe. A parameter is determined if that would fix it to within CERTAINTY. */
static const double NOISE = 0.1, CERTAINTY = 0.2;

typedef struct {
    const kernel_group *group;
    tb_footprint footprint;
    int cores;
    int fold; /* in which it is left out; -1 if no fit uses it */
} sample;

typedef struct {
    const tb_target *chip;
    sample *samples;
    int count, plain_count;
    int left_out; /* a fold, or FOLDS */
    const bool *varies;
    const double *start;
    double noise;
} problem;

/* The profiled kernel's tiling is unknown but for its cores; it is taken to fill half the UB. */
static double predict(const sample *s, const tb_target *chip) {
    const tb_footprint *f = &s->footprint;
    int64_t burst = tb_burst_elements(f, chip), length = tb_ceil_div(f->elements, s->cores);
    int64_t tile = tb_max(tb_round_down(tb_max_tile(f, chip, 2) / 2, burst), 1);
    tb_estimate e = tb_share_estimate(f, chip, 2, s->cores, &(tb_share){0, length, tile, tile});
    return tb_partly_cold_us(&e, chip, s->group->cold_share);
}

static tb_target with_values(const tb_target *chip, const double *values, tb_fitted_timing *room) {
    tb_target fitted = *chip;
    tb_fit_timing(chip->timing, values, room);
    fitted.timing = &room->timing;
    return fitted;
}

/* The unknowns are logarithms of the factors by which the values that vary change. */
static void values_at(const problem *p, const double *x, double *values) {
    for (int i = 0; i < N; i++) {
        double value = p->start[i] * (p->varies[i] ? exp(*x++) : 1);
        values[i] = fmin(fmax(value, tb_fitted[i].low), tb_fitted[i].high);
    }
}

static void log_errors(const problem *p, const double *values, double *errors) {
    tb_fitted_timing room;
    tb_target chip = with_values(p->chip, values, &room);
    for (const sample *s = p->samples; s < p->samples + p->count; s++)
        if (s->fold >= 0)
            *errors++ = s->fold == p->left_out ? 0 : log(predict(s, &chip) / s->group->median_us);
}

static int residuals(void *context, int m, int n, const double *x, double *errors, int flag) {
    (void)n, (void)flag;
    double values[N];
    values_at(context, x, values);
    log_errors(context, values, errors);
    for (int i = 0; i < m; i++)
        errors[i] =
            copysign(sqrt(log1p(pow(errors[i] / ((const problem *)context)->noise, 2))), errors[i]);
    return 0;
}

static void fit(problem *p, double *values) {
    int m = p->plain_count, n = 0, pivots[N];
    for (int i = 0; i < N; i++)
        n += p->varies[i];
    int room = m * n + 5 * n + m;
    double x[N] = {0}, *errors = allocate(m + room, sizeof *errors);
    /* From far away every group is in the tail, so a first pass takes the noise to be large. */
    for (int pass = 0; n && pass < 2; pass++) {
        p->noise = pass ? NOISE : 1;
        lmdif1(residuals, p, m, n, x, errors, 1e-8, pivots, errors + m, room);
    }
    values_at(p, x, values);
    free(errors);
}

/* The parameter that the timings fix least well, if that is not well enough; else -1. One group
 * alone may be a fluke, so the one that says most about each parameter is not heard. */
static int least_determined(const problem *p, const double *values) {
    const double step = 0.01;
    int m = p->plain_count, n = 0, ids[N], pivots[N];
    double *errors = allocate((size_t)(N + 1) * m, sizeof *errors), *slopes = errors + m;
    log_errors(p, values, errors);
    for (int i = 0; i < N; i++) {
        if (!p->varies[i])
            continue;
        double moved[N], *column = slopes + (size_t)n * m, *largest = column;
        memcpy(moved, values, sizeof moved);
        moved[i] *= exp(step);
        log_errors(p, moved, column);
        for (int s = 0; s < m; s++) {
            column[s] = (column[s] - errors[s]) / step;
            largest = fabs(column[s]) > fabs(*largest) ? column + s : largest;
        }
        *largest = 0;
        ids[n++] = i;
    }
    /* covar() turns the R of the slopes' QR into the parameters' covariance, which is 0 for one
     * that changes nothing of its own. */
    double diagonal[N], norms[N], scratch[N], worst = CERTAINTY;
    qrfac(m, n, slopes, m, true, pivots, N, diagonal, norms, scratch);
    for (int i = 0; i < n; i++)
        slopes[i * m + i] = diagonal[i];
    covar(n, slopes, m, pivots, 1e-6, scratch);
    int found = -1;
    for (int i = 0; i < n; i++) {
        double doubt = slopes[i * m + i] > 0 ? NOISE * sqrt(slopes[i * m + i]) : INFINITY;
        if (doubt > worst) {
            worst = doubt;
            found = ids[i];
        }
    }
    free(errors);
    return found;
}

/* Holds at its starting value whatever the groups leave open, and returns how many it fitted. */
static int fit_what_is_determined(problem p, bool *determined, double *values) {
    memset(determined, true, N);
    p.varies = determined;
    for (int left = N;; left--) {
        /* Asked first at the start, since a fit can drive an idle parameter to where it matters. */
        int open = left ? least_determined(&p, p.start) : -1;
        if (open < 0) {
            fit(&p, values);
            open = left ? least_determined(&p, values) : -1;
        }
        if (open < 0)
            return left;
        determined[open] = false;
    }
}

/* A kernel is no longer plain where it repeats an operand along rows, or computes on 64-bit numbers
 * that the vector unit lacks. */
static bool is_plain(const kernel_group *g, const tb_target *chip) {
    const profiled_tensor *in = g->inputs.items;
    if (!(g->known->traits & PLAIN))
        return false;
    if (g->inputs.count != 2 || g->known->traits & FILLS)
        return true;
    bool broadcasts = in[0].elements != in[1].elements && in[0].elements > 1 && in[1].elements > 1;
    return !broadcasts && !(in[0].bits >= 64 && chip->lacks & TB_INT64_ARITHMETIC);
}

static void gather_samples(const profile *p, problem *to) {
    to->samples = allocate(tb_min((int64_t)p->count, MOST_GROUPS), sizeof *to->samples);
    for (size_t i = 0; i < p->count && to->count < MOST_GROUPS; i++) {
        const kernel_group *g = p->groups[i];
        sample *s = &to->samples[to->count];
        if (!g->cores || g->median_us <= 0 || !stream_footprint(g, &s->footprint))
            continue;
        s->group = g;
        s->cores = (int)tb_min(g->cores, to->chip->cores);
        s->fold = is_plain(g, to->chip) ? to->plain_count++ % FOLDS : -1;
        s->footprint.vector_steps = measured_steps(g, &s->footprint, s->cores, to->chip->mhz);
        to->count++;
    }
}

static error_spread spread_of(const problem *p, const double *errors, bool only_plain) {
    autofree double *chosen = allocate(p->count, sizeof *chosen);
    int count = 0;
    for (int i = 0; i < p->count; i++)
        if (!only_plain || p->samples[i].fold >= 0)
            chosen[count++] = errors[i];
    error_spread spread = {median_of(chosen, count), quantile_of(chosen, count, 0.9)};
    return spread;
}

static double error_of(const sample *s, const tb_target *chip) {
    return fabs(predict(s, chip) / s->group->median_us - 1);
}

static void cross_validate(problem p, const tb_target *unfitted, calibration *c) {
    double *before = allocate(2 * (size_t)p.count, sizeof *before), *after = before + p.count;
    for (int i = 0; i < p.count; i++) {
        before[i] = error_of(&p.samples[i], unfitted);
        after[i] = error_of(&p.samples[i], &c->target);
    }
    for (p.left_out = 0; p.left_out < FOLDS; p.left_out++) {
        double values[N];
        bool determined[N];
        tb_fitted_timing room;
        fit_what_is_determined(p, determined, values);
        tb_target chip = with_values(p.chip, values, &room);
        for (int i = 0; i < p.count; i++)
            if (p.samples[i].fold == p.left_out)
                after[i] = error_of(&p.samples[i], &chip);
    }
    c->plain = (fit_errors){p.plain_count, spread_of(&p, before, true), spread_of(&p, after, true)};
    c->all = (fit_errors){p.count, spread_of(&p, before, false), spread_of(&p, after, false)};
    free(before);
}

bool calibrate(profile *p, const tb_target *chip, calibration *c, tb_error *why_not) {
    tb_target clocked = *chip;
    if (p->mhz > 0)
        clocked.mhz = (int)p->mhz;
    trace_reuse(p, chip->shared_cache_bytes);
    tb_fitted_values(chip->timing, c->before);
    problem all = {.chip = &clocked, .left_out = FOLDS, .start = c->before};
    gather_samples(p, &all);
    bool ok = all.plain_count >= LEAST_GROUPS ||
              tb_fail(why_not,
                      "a fit needs %d groups of plain elementwise kernels with their shapes and "
                      "Block Dim, and there are %d",
                      LEAST_GROUPS, all.plain_count);
    ok = ok && (fit_what_is_determined(all, c->determined, c->after) ||
                tb_fail(why_not, "the kernels are too alike to determine any parameter"));
    if (ok) {
        c->target = with_values(&clocked, c->after, &c->timing);
        cross_validate(all, chip, c);
        c->is_worse = c->plain.after.median >= c->plain.before.median;
    }
    if (ok && c->is_worse) {
        memcpy(c->after, c->before, sizeof c->after);
        memset(c->determined, false, sizeof c->determined);
        c->target = clocked;
    }
    free(all.samples);
    return ok;
}
