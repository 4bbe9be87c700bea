/* What `tilebench compare` prints and warns of, and when it fails. */
#ifndef BENCH_COMPARE_REVIEW_H
#define BENCH_COMPARE_REVIEW_H

#include "bench/results/group.h"
#include "bench/results/run_file.h"

typedef struct {
    bool json, all;
} listing;

/* The fields whose values can be compared inside a run. */
field_set comparable_fields(void);

/* "op, dtype, shape", or NULL for no field. The caller frees it. */
char *list_labels(field_set fields);

/* `by` and `baseline` are as for compare_within(). False if there is nothing to compare. */
bool review_run(point_list points, const field *by, const point *baseline, listing how,
                tb_error *error);

/* Returns the exit status, with an error if that is EXIT_USAGE. `tolerance` is the slowdown that
 * fails, as a share; below 0, none does. */
int review_changes(const results *old, const results *new, double tolerance, listing how,
                   tb_error *error);

#endif
