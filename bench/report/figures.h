/* The report's plots. Each function leaves out a plot that its points cannot fill. */
#ifndef BENCH_REPORT_FIGURES_H
#define BENCH_REPORT_FIGURES_H

#include "bench/report/folder.h"
#include "bench/report/survey.h"

/* What every part of a report works with. */
typedef struct {
    folder *folder;
    const survey *survey;
    document page;
} report;

enum { MAX_PLOT_ROWS = 12, MAX_SHAPES = 24 };

/* Some workloads that have a winner. */
typedef struct {
    report *report;
    const char *name, *slug;
    const finding *findings[MAX_SHAPES];
    size_t count;
    const char *remark;
} family;

/* A workload's name, without the operator, and without the words at its end that all share. */
const char *short_name_among(point_list workloads, size_t index);
const char *row_name(const family *f, size_t row);

/* One workload: its policies, and then its tiles, cores and other choices, against the winner. */
void put_workload_figures(report *r, const subject *w, const finding *f);

/* One of those, for a front page that has no other. */
void put_first_workload_figure(report *r, const subject *w);

/* One operator. The leading figures stand beside its advice: what was compared, over all workloads.
 * The others show how speed and the best tiling change with the shape. */
void put_leading_figures(report *r, const operator_summary *op);
void put_operator_figures(report *r, const operator_summary *op, bool with_leading);

/* Returns the fields that it drew. */
field_set put_constant_figures(report *r, const family *f);

/* The policies of a ranking, each at its best. Those with identical plans share a row. */
typedef struct {
    const char *names;
    standing standing;
} policy_row;

/* Returns their number. The caller frees the rows. */
size_t list_policy_rows(const ranking *r, policy_row **rows);

/* Whether both of its roofs were measured; and the roofline of such points of one dtype. */
bool has_roofs(const point *p);
void put_roofline(report *r, point_list winners, const char *subject_name, const char *slug);

/* Heat maps over the sides of a matmul's block, where two or more of them vary. */
void put_block_maps(report *r, const subject *w, const finding *f, const char *slug);

/* For the files of figures. */
int policy_style(const survey *s, const char *policy);
const char *shorter_names(const char *names);
const char *short_bytes(int64_t bytes); /* "4K" */
interval range_of(const standing *s);   /* of no width, if it has none */
void add_ranking_row(plot *p, const char *name, int style, double ratio, interval range);

#endif
