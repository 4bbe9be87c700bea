/* What a sweep says when it ends: each workload's winner, and a count of its points. */
#ifndef BENCH_MEASURE_SUMMARY_H
#define BENCH_MEASURE_SUMMARY_H

#include "bench/base/table.h"
#include "bench/compare/totals.h"
#include "bench/compare/versions.h"

typedef struct {
    table winners[2]; /* matmuls have the second */
    bool has_winners[2];
    policy_totals totals;
    version_bests versions;
    size_t points[STATUS_WRONG + 1]; /* by status */
    size_t measured, flagged[8];     /* for each flag that earns a warning */
    size_t uncompared;
    char *first_wrong;
} summary;

summary summary_start(bool estimated);

/* Takes all the points of one workload. */
void summary_add(summary *s, point_list points);

/* Prints and frees the summary, and returns the exit status. */
int summary_finish(summary *s);

#endif
