/* Which points make up each kind of figure. */
#ifndef BENCH_REPORT_FIGURES_H
#define BENCH_REPORT_FIGURES_H

#include "bench/report/folder.h"
#include "bench/report/survey.h"

typedef enum {
    FIGURE_POLICIES,
    FIGURE_TILE,
    FIGURE_CORES,
    FIGURE_THREADS,
    FIGURE_HEAT_MAP,
    FIGURE_SIZE, /* from here on, a figure spans several workloads */
    FIGURE_DTYPES,
} figure_kind;

/* The groups of these points that each fill a figure of this kind; at most `limit`, spread evenly
 * from the largest workload to the smallest. The caller frees the grouping. */
grouping choose_subjects(point_list points, figure_kind kind, size_t limit);

/* Adds a figure for each of choose_subjects(), and returns their number. The points are all
 * measured or all estimated. */
size_t put_figures(folder *f, survey *s, point_list points, figure_kind kind, size_t limit);

/* Each policy's distance from the fastest, over all measured workloads. */
void put_overview_figure(folder *f, survey *s);

#endif
