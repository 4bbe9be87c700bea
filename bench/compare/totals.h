/* What each policy would cost a whole model: its best time on each workload, times the calls. */
#ifndef BENCH_COMPARE_TOTALS_H
#define BENCH_COMPARE_TOTALS_H

#include "bench/base/pool.h"
#include "bench/results/group.h"

typedef struct {
    const char *target, *cache;
    const char *policy; /* NULL: the best one for each workload */
    bool estimated, calibrated;
    size_t workloads; /* that some policy can run */
    size_t missing;   /* those that this one cannot, which count at the best policy's time */
    double seconds;
    double over_best; /* as a ratio */
} policy_total;

/* Starts as {0}. */
typedef struct {
    policy_total *rows;
    size_t count;
    pool storage;
} policy_totals;

/* Takes the points of one workload on one target. Those without `calls` add nothing. */
void totals_add(policy_totals *t, point_list rivals);

/* Completes the rows, and puts each target's in order, the quickest first. */
void totals_finish(policy_totals *t);

/* For the rows of one target. The caller frees it. */
char *totals_heading(const policy_total *row);

/* Each finishes, prints and frees the totals. */
void print_totals(policy_totals *t);
void print_totals_as_json(policy_totals *t);

void totals_free(policy_totals *t);

#endif
