/* Trials of an Ascend C operator as people read them, on standard output. */
#ifndef BENCH_CLI_SHOW_OWN_H
#define BENCH_CLI_SHOW_OWN_H

#include "bench/trial/trial.h"

/* The tiling function's answer, and then the fault or the counted figures. True if it is sound. */
bool show_own_plan(const trial *t);

/* Each configuration as a row. Returns whether any is wrong. */
bool show_own_table(trial *t, const configuration *configurations, size_t count);

/* One line, if an output of the workload has no reference. */
void show_what_was_not_compared(const workload *w, criteria c);

/* Says which of an Ascend C kernel's tiling keys have not run, if any. */
void show_keys_not_run(const tb_op *op);

#endif
