/* Calls and their mismatches, as `run` and `test` show them. The caller frees each string. */
#ifndef BENCH_CLI_SHOW_CALL_H
#define BENCH_CLI_SHOW_CALL_H

#include "bench/trial/trial.h"

/* "add f16 [8, 2048], f16 [1] -> f16 [8, 2048]". */
char *call_text(const workload *w, shape_list out_shapes);

/* "3 of 2048 elements differ, 1 never written". */
char *mismatches_text(const mismatches *found);

/* A table of the first few, if there are any. */
void show_mismatches(const mismatches *found, const tb_call *call);

#endif
