/* The configurations that compete with one another: those of one target and cache state. */
#ifndef BENCH_TUNE_CONTEST_H
#define BENCH_TUNE_CONTEST_H

#include "bench/axes/workload.h"

/* What a winner is set against: these policies, with their own tile, on the most cores. */
enum { BASELINES = 2 };
extern const char *const baseline_names[BASELINES];

typedef struct {
    configuration *configurations; /* the candidates, then baselines that are none of them */
    size_t candidates, count;
    size_t baselines[BASELINES];
} contest;

/* Returns the number of contests. */
size_t contests_make(const configuration *configurations, size_t count, contest **contests);
void contests_free(contest *contests, size_t count);

#endif
