/* The best configuration among some points. */
#ifndef BENCH_COMPARE_WINNER_H
#define BENCH_COMPARE_WINNER_H

#include "bench/compare/speedup.h"
#include "bench/results/group.h"

typedef struct {
    const point *best;      /* NULL if no point is ok */
    const point *runner_up; /* NULL if only one is */
    speedup margin;         /* of the best over the runner-up; a tie unless VERDICT_FASTER */
    size_t ties;            /* other points that the best does not clearly beat */
} winner;

/* Points compete only if they agree on these: workload, target, cache state, host, and being
 * measured or estimated. Group by them, then call find_winner() on each group. */
field_set contest_fields(void);

/* Finalists rank by their recheck, ahead of the rest of their batch. If any point is measured,
 * estimated ones are passed over. */
winner find_winner(point_list list);

/* Only the best point, or NULL. */
const point *best_point(point_list list);

#endif
