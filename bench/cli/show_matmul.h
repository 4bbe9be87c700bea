/* A matmul's plan, as text. */
#ifndef BENCH_CLI_SHOW_MATMUL_H
#define BENCH_CLI_SHOW_MATMUL_H

#include "bench/trial/trial.h"

/* The grid, each block's core and the counted figures of a sound plan that a policy made. */
void show_matmul_plan(const trial *t, const tb_counts *n);

/* The same in short, as cells of a table. The caller frees them. */
char *matmul_cells(const trial *t, const tb_counts *n);

#endif
