/* Run files, sorted into what a report talks about. */
#ifndef BENCH_REPORT_SURVEY_H
#define BENCH_REPORT_SURVEY_H

#include "bench/compare/winner.h"
#include "bench/results/run_file.h"

/* The points that compete to be one workload's winner. */
typedef struct {
    point_list points;
    winner winner;
} contest;

typedef struct {
    const contest *contests; /* by operator, then by workload, then by run */
    size_t count;
} contest_list;

/* Starts as {0}. Here a run is all that shares a label or else a file, and a host. Each point's
 * `host` is replaced by the name of that run, so that contests and pairs stay inside it. */
typedef struct {
    results results;
    point_list points;              /* the latest measurement of each */
    point_list measured, estimated; /* the same in two parts, whatever their status */
    grouping runs;                  /* in the order of the files */
    grouping policies;
    contest_list contests, estimates;
    /* For measured points, and then for estimated ones: */
    field_set conditions[2]; /* what tells contests apart, besides workload and run */
    field_set choices[2];    /* what describes a configuration inside a contest */

    grouping groups[2];
    pool texts;
} survey;

void survey_load(survey *s, char *const *paths, int count);
void survey_free(survey *s);

/* The texts of these functions last as long as the survey. */
const char *say(survey *s, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *adopt(survey *s, char *text);                       /* frees the argument */
const char *counted(survey *s, size_t count, const char *noun); /* "1 point", "2 points" */
const char *say_gbps(survey *s, double gbps);
const char *say_workload(survey *s, const point *p); /* with its conditions */
const char *say_contest(survey *s, const point *p);  /* and its run, among several */
const char *say_choices(survey *s, const point *p);

/* What the contests of one workload share, in whichever run. */
static inline field_set subject_fields(void) {
    return contest_fields() & ~FIELD(host);
}

/* Measured or estimated, as the point is. */
static inline double gbps_of(const point *p) {
    return (double)p->bytes / seconds_of(p) / 1e9;
}

/* The best point on the staged path, where tiles matter; without one, the best. May be NULL. */
const point *best_staged(point_list list);

#endif
