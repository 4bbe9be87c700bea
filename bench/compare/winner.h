/* The best configuration of one workload, and how the others stand against it. The terminal and the
 * report both take their winners from here. */
#ifndef BENCH_COMPARE_WINNER_H
#define BENCH_COMPARE_WINNER_H

#include "bench/compare/speedup.h"
#include "bench/results/group.h"

/* Points are rivals only if they agree on these: workload, target, cache state, host, and being
 * measured or estimated. */
field_set rival_fields(void);

/* NULL if no point is ok. Finalists rank by their recheck, ahead of the rest of their batch. If any
 * point is measured, estimated ones are passed over. The order of the list does not matter. */
const point *best_point(point_list list);

/* Decides between equal times: fewer cores first, and then by the configuration's fields. */
int order_of_preference(const point *a, const point *b);

typedef struct {
    const point *point;
    speedup speed;       /* over the winner: 0.5 is half as fast */
    bool runs_as_winner; /* it is the winner, or has its plan */
} standing;

typedef struct {
    point_list points;   /* borrowed; whatever their status */
    const point *best;   /* NULL if no point is ok */
    standing *standings; /* of the ok points: the winner, and then the fastest first */
    size_t count;
} ranking;

/* The caller frees `standings`. */
ranking rank_rivals(point_list rivals);

/* Only the first standing for each value of these fields. The caller frees `standings`. */
ranking best_of_each(const ranking *r, field_set fields);

/* Not clearly slower, and not far behind either: noise alone makes no tie. */
bool is_tie(const speedup *s);

/* The other policies that tie with the winner: "ceil, coarse", or "". The caller frees
 * it. */
char *tied_policies(const ranking *r);

/* Whether two rivals that are ok run the same plan in the same way, and the fields that decide it.
 */
field_set execution_fields(void);
bool are_identical(const point *a, const point *b);

/* What a gain is measured from. For an operator's own tiling, that is its source as it is, in the
 * version of `like`. Otherwise it is the tutorial's tiling: the policy `even` with its own tile and
 * two buffers. This is the best such rival or, if none is ok, the one with the most cores. NULL if
 * there is none. */
const point *baseline_point(const ranking *r, const point *like);

#endif
