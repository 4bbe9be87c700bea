/* Fits the cost model to the kernels of a profile. See docs/cost-model.md. */
#ifndef BENCH_TUNE_CALIBRATION_H
#define BENCH_TUNE_CALIBRATION_H

#include "bench/sources/profile/profile.h"
#include "tiling/timing.h"

/* Of |estimate / measured - 1|, over groups. */
typedef struct {
    double median, p90;
} error_spread;

/* Each group's error `after` is under a fit that left it out. */
typedef struct {
    int groups;
    error_spread before, after;
} fit_errors;

/* It points into itself, so it must not be copied. */
typedef struct {
    tb_target target; /* with the fitted timing, and the profile's clock */
    tb_fitted_timing timing;
    double before[TB_FITTED_COUNT], after[TB_FITTED_COUNT];
    bool determined[TB_FITTED_COUNT]; /* the others keep their values */
    fit_errors plain;                 /* of the groups that the fit uses */
    fit_errors all;                   /* of every group that is modelled */
    bool is_worse; /* than the chip's own values, which are then kept; the errors are the fit's */
} calibration;

/* False, with the reason, if the profile determines nothing. */
bool calibrate(profile *p, const tb_target *chip, calibration *c, tb_error *why_not);

#endif
