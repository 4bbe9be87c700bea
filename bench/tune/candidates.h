/* The configurations that compete with one another: those of one target and cache state. */
#ifndef BENCH_TUNE_CANDIDATES_H
#define BENCH_TUNE_CANDIDATES_H

#include "bench/axes/axes.h"
#include "bench/sources/ascendc/toolchain.h"

/* What a winner is set against: `even`, or `rows` for a matmul, and `auto`, each with its own
 * tile and on the most cores. For an
 * Ascend C operator both are its source as it stands. */
enum { BASELINES = 2 };

typedef struct {
    configuration *configurations; /* the candidates, then baselines that are none of them */
    size_t candidates, count;
    size_t baselines[BASELINES];

    /* For the estimates of an Ascend C operator, which end in one choice. */
    bool is_own;
    bool proposes_cores; /* the user did not ask for their numbers */
    bool pins_cores;     /* the user asked for one number, and not all */
    bool names_settings; /* with --set or --tiling */
    word_list turned;    /* "NAME=NUMBER" for each number of cores that became a setting */
    pool storage;
} candidate_set;

static inline bool is_set_for(const candidate_set *c, const workload *w) {
    return configurations_for(c->configurations, 1, w).end !=
           configurations_for(c->configurations, 1, w).first;
}

/* Returns the number of sets. */
size_t group_candidates(const axes *a, bool estimates, candidate_set **sets);
void candidate_sets_free(candidate_set *sets, size_t count);

/* Returns its index. */
size_t add_candidate(candidate_set *c, const configuration *added);

/* own_candidates.c. Varies the cores where the source has them, and adds each version as it is. */
void complete_own_set(candidate_set *s, const axes *a, const tb_op *op);
bool is_as_written(const configuration *c);
bool differ_only_in_cores(const candidate_set *s, const configuration *a, const configuration *b);

#endif
