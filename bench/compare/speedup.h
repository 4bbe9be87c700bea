/* How much faster one point is than another, and whether to believe it. */
#ifndef BENCH_COMPARE_SPEEDUP_H
#define BENCH_COMPARE_SPEEDUP_H

#include "bench/base/statistics.h"
#include "bench/results/point.h"

#define RISK 0.05

typedef enum { VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME, VERDICT_UNCLEAR } verdict;
extern const char *const verdict_names[4];

/* What a speedup rests on. */
typedef enum {
    BASIS_PAIRED,    /* samples of the same rounds */
    BASIS_CORRECTED, /* samples of different rounds, less the machine's drift */
    BASIS_UNPAIRED,  /* samples of different rounds, as they are */
    BASIS_ESTIMATED, /* the cost model */
} basis;
extern const char *const basis_names[4];

typedef struct {
    basis basis;
    estimate log;
    double ratio; /* the baseline's time over the candidate's: above 1, the candidate is faster */
    double raw;   /* the same from the two medians, uncorrected */
    interval range;
    verdict verdict;
} speedup;

/* The median, or the cost model's estimate, of a point that is ok. */
double seconds_of(const point *p);

static inline double gbps_of(const point *p) {
    return (double)p->bytes / seconds_of(p) / 1e9;
}

/* Both points are ok, and both measured or both estimated. Each result is judged at RISK. */

/* From paired rounds if the two share them, or else as speedup_across(). */
speedup speedup_of(const point *baseline, const point *candidate);

/* For points that were picked as the best of several: from their recheck, if they share one. */
speedup speedup_of_finalists(const point *baseline, const point *candidate);

/* Never pairs. Corrects for the machine's drift if the two have the same limit loop. */
speedup speedup_across(const point *baseline, const point *candidate);

/* Makes `mean`, which holds `count` independent speedups, their geometric mean with one more. */
void add_to_mean(speedup *mean, size_t count, speedup s);

/* Sets the range and the verdict again, for another risk. */
void judge(speedup *s, double risk);

/* The smallest difference that counts on this basis: 0.02 is 2%. */
double minimum_effect(basis b);

#endif
