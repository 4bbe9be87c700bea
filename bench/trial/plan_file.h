/* Plans as JSON: what `plan --json` writes and `check --plan` reads. See docs/formats.md. */
#ifndef BENCH_TRIAL_PLAN_FILE_H
#define BENCH_TRIAL_PLAN_FILE_H

#include <stdio.h>

#include <jansson.h>

#include "bench/trial/trial.h"

/* The keys of a core's shares, where it has several. */
static const char *const side_keys[TB_MATMUL_RANK] = {
    [TB_ROWS] = "rows",       [TB_COLUMNS] = "columns", [TB_DEPTH] = "depth",
    [TB_BATCHES] = "batches", [TB_STEPS] = "steps",
};

/* One line on standard output. */
void print_plan_json(const trial *t);
json_t *plan_to_json(const trial *t);

/* Steps over white space and byte-order marks, and says whether anything follows. */
bool plan_follows(FILE *in);

/* Reads the next plan and checks it, or gives NULL. No input ends the program. The trial borrows
 * from `owner`, which starts as {0} and needs axes_free() whatever the result. */
trial *plan_read(FILE *in, axes *owner, tb_error *error);

#endif
