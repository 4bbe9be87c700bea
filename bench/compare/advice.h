/* The one configuration to use for several workloads of an operator. */
#ifndef BENCH_COMPARE_ADVICE_H
#define BENCH_COMPARE_ADVICE_H

#include "bench/compare/winner.h"

/* A configuration, over all the workloads. */
typedef struct {
    point_list points;      /* where it is ok, in the order of the rankings */
    size_t wrong;           /* workloads in which it gave a wrong result */
    size_t near_best;       /* those in which it is within 5% of the winner */
    size_t surely_near;     /* those in which its whole interval is */
    double mean, low, high; /* its speed over each winner: the geometric mean, and the range */
    double seconds;         /* of all its calls */
    const point *worst;
    bool tied; /* with the advice, in all of the advice's workloads */
} candidate;

typedef struct {
    /* Each policy's best configuration, and the advice first. The best is never wrong, runs the
     * most workloads, and has the highest mean, in that order. An operator's own tiling has the
     * least time instead, as in tune. Empty if no point is ok. */
    candidate *policies;
    size_t count;
    size_t workloads; /* that have a winner */

    /* The advice over baseline_point(), in the workloads that both can run. */
    speedup gain;
    size_t baseline_runs, baseline_fails;
    const point *baseline_failure; /* the last of those */
} advice;

/* The rankings are in the order of their workloads, and share their target and cache state. */
advice advise(const ranking *const *rankings, size_t count);
void advice_free(advice *a);

/* What tells candidates apart: the policy, or what was changed in an operator's own tiling. */
field_set contender_fields(const point *p);

bool have_identical_plans(const candidate *a, const candidate *b);

#endif
