/* Run files, sorted into what a report talks about: runs, workloads and operators. */
#ifndef BENCH_REPORT_SURVEY_H
#define BENCH_REPORT_SURVEY_H

#include "bench/compare/advice.h"
#include "bench/compare/naming.h"
#include "bench/report/runs.h"

/* What one run found for one workload. */
typedef struct {
    const named_run *run;
    ranking ranking;
    const point *baseline;
    field_set choices; /* that vary among the rivals */
} finding;

/* A workload on one target and in one cache state, measured or estimated. It has a page. */
typedef struct {
    const point *point;      /* any of its points */
    const char *name, *slug; /* the slug is unique */
    const finding *findings; /* its operator's best run first, and then the latest */
    size_t count;
    bool plotted;
} subject;

/* The subjects of one operator that share a target, a cache state and a kind of figure. */
typedef struct {
    const char *name, *slug;
    const subject *subjects;
    size_t count;
    advice advice; /* from each subject's first finding */

    /* The run whose winners are clearly the fastest, or else the latest. */
    const named_run *best_run;
    const named_run *runner_up; /* NULL if no other run shares a winner's workload */
    speedup lead;               /* of the best run over that */
} operator_summary;

typedef struct {
    results results;
    run_list runs;
    grouping policies;
    finding *findings;
    subject *subjects;
    operator_summary *operators; /* the measured ones first */
    size_t finding_count, subject_count, operator_count;
    size_t counts[2][STATUS_WRONG + 1]; /* of points, by `estimated` and by status */
    size_t uncompared;
} survey;

/* Takes the results over. Of each operator's workloads, at most `detail` are to be plotted. */
survey survey_of(results r, int file_count, size_t detail);
void survey_free(survey *s);

/* The subject of any of the survey's points. */
const subject *subject_of(const survey *s, const point *p);

/* NULL if the run lacks the subject. */
const finding *finding_in(const subject *w, const named_run *run);

/* The page's name, as links take it. */
const char *page_of(const subject *w);

/* The policy and these fields; of an operator's own tiling, only the fields. */
const char *choice_text(const point *p, field_set fields);
const char *candidate_name(const candidate *c);

/* What this point's gain is measured from. */
const char *baseline_name(const point *p);

/* The point's policy, tile size, cores and buffers, and whatever else sets it apart from its
 * rivals. */
const char *tiling_text(const finding *f, const point *p);

#endif
