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

/* Its points are copies without samples, whose `median_s` is their time; infinite unless ok. */
typedef struct {
    grouping rows, columns;
    bool estimated;
} version_grid;

/* Shows the measured grid and the estimated one, each if it has several versions. Frees `v`. */
void show_versions(version_bests *v, void (*show)(const version_grid *g, void *context),
                   void *context);

static inline const char *version_heading(const version_grid *g, size_t column) {
    return g->columns.groups[column].points[0]->version;
}

/* NULL if the version lacks that workload. */
const point *version_cell(const version_grid *g, size_t row, size_t column);
double fastest_version_seconds(point_list row);

/* "12.5 us (1.30x)", and "v2, v3". The caller frees them. */
char *describe_version_cell(const version_grid *g, size_t row, size_t column);
char *list_fastest_versions(point_list row);

/* Prints the table after an empty line, unless there is only one version. Frees `v`. */
void print_versions(version_bests *v);

#endif
