/* Did my change help? Each run against the first that has much the same points, with the verdicts
 * of `compare`. Runs may also differ in some choice throughout, such as the path. */
#ifndef BENCH_REPORT_CHANGES_H
#define BENCH_REPORT_CHANGES_H

#include "bench/report/figures.h"

/* The gravest first. */
typedef enum {
    CHANGE_WRONG,
    CHANGE_SLOWER,
    CHANGE_INFEASIBLE,
    CHANGE_MISSING,
    CHANGE_FASTER,
    CHANGE_FIXED,
    CHANGE_SAME,
    CHANGE_UNCLEAR,
    CHANGE_NEW,
    CHANGE_KINDS
} change_kind;

/* Of one configuration. */
typedef struct {
    const subject *subject;
    change_kind kind;
    const point *old, *new; /* either may be NULL */
    speedup speed;          /* its ratio is 0 unless both are ok */
} change;

typedef struct {
    const named_run *old, *new;
    field_set apart; /* the choices in which all their points differ */
    change *changes; /* by subject, and then the gravest first */
    size_t count;
} run_changes;

typedef struct {
    run_changes *runs;
    size_t count;
} change_list;

change_list list_changes(const survey *s);
void change_list_free(change_list *list);

/* On the front page: a row for each workload. */
const char *changes_title(const change_list *list);
void put_changes(report *r, const change_list *list);

/* On a workload's page: a row for each configuration. */
void put_workload_changes(report *r, const change_list *list, const subject *w);

#endif
