/* The configurations that compete with one another: those of one target and cache state. */
#ifndef BENCH_TUNE_CANDIDATES_H
#define BENCH_TUNE_CANDIDATES_H

#include "bench/axes/workload.h"

/* What a winner is set against: `even`, or `rows` for a matmul, and `auto`, each with its own
 * tile and on the most cores. For an
 * Ascend C operator both are its source as it stands. */
enum { BASELINES = 2 };

typedef struct {
    configuration *configurations; /* the candidates, then baselines that are none of them */
    size_t candidates, count;
    size_t baselines[BASELINES];
} candidate_set;

static inline bool is_set_for(const candidate_set *c, const workload *w) {
    return configurations_for(c->configurations, 1, w).end !=
           configurations_for(c->configurations, 1, w).first;
}

/* Returns the number of sets. */
size_t group_candidates(const configuration *configurations, size_t count, candidate_set **sets);
void candidate_sets_free(candidate_set *sets, size_t count);

#endif
