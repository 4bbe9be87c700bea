/* Turns points into the series and marks of a plot. Each function takes the points that the figure
 * shows, of any status, and `anchor`, the best of them. */
#ifndef BENCH_REPORT_SERIES_H
#define BENCH_REPORT_SERIES_H

#include "bench/report/plot.h"
#include "bench/report/survey.h"

/* What a plot has room for. Callers cut their points down to these. */
enum { MAX_PLOTTED_POLICIES = 16, MAX_PLOTTED_RUNS = 5 };

/* A line through more places takes every so many. */
enum { MAX_PLOTTED_PLACES = 200 };

typedef struct {
    survey *survey;
    plot plot;
    point_list points;
    const point *anchor;
    bool thinned; /* set by drawing it */
} drawing;

/* Adds the runs to the legend, if the report has several. */
void name_overlaid_runs(drawing *d);

void draw_policies(drawing *d);
void draw_tiles(drawing *d);
void draw_cores(drawing *d);
void draw_threads(drawing *d);
void draw_heat_map(drawing *d);
void draw_sizes(drawing *d);
void draw_dtypes(drawing *d);

/* Takes the points of many workloads, and no anchor. */
void draw_overview(drawing *d);

#endif
