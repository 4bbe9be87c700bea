/* The pages of a report on run files, in the order of the reader's questions. */
#ifndef BENCH_REPORT_PAGES_H
#define BENCH_REPORT_PAGES_H

#include "bench/report/changes.h"

/* Writes every page and plot into an open folder. */
void put_report(folder *f, const survey *s);

/* Their parts, each in the file of its name. */
void put_advice(report *r, bool estimated);
/* Whether they stand beside its advice: the first operator's do, and those of a user's own. */
bool leads_with_figures(const survey *s, const operator_summary *op);
bool has_versions(const survey *s);
void put_versions(report *r);
void put_time_card(document *d, const subject *w, const point *p); /* if the point has lines */
void put_workload_page(report *r, const change_list *list, const subject *w);
void put_alarms(report *r); /* in trust.c: what no reader may miss */
void put_trust(report *r);

/* What the winner gains over the tutorial's tiling, or why that is not known. */
const char *gain_text(const finding *f);

/* "72%", or "" if the point has no limit. */
const char *limit_text(const point *p);

/* Its GB/s or, if it is estimated, its time; at this ratio of its speed. */
const char *figure_text(const point *p, double ratio);

#endif
