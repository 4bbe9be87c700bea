/* Which sweeps make up one run of a report. Sweeps join if they have the same label or, without
 * one, the same file. A sweep that repeats a point of such a run starts a new one instead. The
 * exception is a repeat inside one of several files: that is a further sample, as it is for
 * `compare`. */
#ifndef BENCH_REPORT_RUNS_H
#define BENCH_REPORT_RUNS_H

#include "bench/results/group.h"
#include "bench/results/run_file.h"

typedef struct {
    const char *name;  /* unique */
    point_list points; /* in the order of the files */
    point_list latest; /* without those that were measured again */
    grouping rivals;   /* of the latest */
} named_run;

typedef struct {
    named_run *runs; /* in the order of the files */
    size_t count;
} run_list;

run_list list_runs(const results *r, int file_count);
void run_list_free(run_list *list);

#endif
