/* The table of versions by workloads: each one's best time, and its speedup over the first. A
 * built-in operator in a run with a project's counts as one more version. */
#ifndef BENCH_COMPARE_VERSIONS_H
#define BENCH_COMPARE_VERSIONS_H

#include "bench/base/pool.h"
#include "bench/results/group.h"

/* Keeps what the table needs of points that will not last. Starts as {0}. */
typedef struct {
    point *points;
    size_t count;
    pool storage;
} version_bests;

void versions_add(version_bests *v, point_list points);

/* Prints the table after an empty line, unless there is only one version. Frees `v`. */
void print_versions(version_bests *v);

#endif
