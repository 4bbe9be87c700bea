/* Finds a candidate set's best configuration with a fraction of a sweep's work. Candidates that
 * would do the very same thing count once. The rest take one sample a round, and the slowest drop
 * out after each. The finalists are then verified and measured afresh, as a sweep would. */
#ifndef BENCH_TUNE_RACE_H
#define BENCH_TUNE_RACE_H

#include "bench/measure/batch.h"
#include "bench/tune/candidates.h"

/* Its points are the batch's. */
typedef struct {
    const point *best; /* NULL if no candidate is ok */
    const point *baselines[BASELINES];
    point_list finalists; /* the candidates that stayed to the end, best first */
    size_t infeasible, wrong, identical, raced, untried; /* of the candidates */
} outcome;

/* Fills a batch that was just started, and leaves in it the finalists, the baselines and the
 * points that are not ok; for an Ascend C operator's estimates, every point. The caller frees
 * finalists.points. */
outcome race(batch *b, const candidate_set *c);

/* Whether the best is not clearly faster than this other finalist; and also within 10% of it. */
bool is_unbeaten(const outcome *o, const point *finalist);
bool ties_with_best(const outcome *o, const point *finalist);

#endif
