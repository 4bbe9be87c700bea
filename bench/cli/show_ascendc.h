/* Trials of an Ascend C operator as people read them, on standard output. */
#ifndef BENCH_CLI_SHOW_ASCENDC_H
#define BENCH_CLI_SHOW_ASCENDC_H

#include "bench/trial/trial.h"

/* The tiling function's answer, and then the fault or the counted figures. True if it is sound. */
bool show_ascendc_plan(const trial *t);

/* Each configuration as a row. Returns whether any is wrong. */
bool show_ascendc_table(trial *t, const configuration *configurations, size_t count);

/* For an output that has no reference. */
void show_that_values_go_unchecked(void);

#endif
