/* The workloads of a case file, for `sweep --cases`. */
#ifndef BENCH_SOURCES_CASES_WORKLOADS_H
#define BENCH_SOURCES_CASES_WORKLOADS_H

#include "bench/axes/axes.h"

/* In place of axes_expand(): the configurations come from the axes and the workloads from the
 * file. Warns of sub-cases that no workload describes. Bad input ends the program. */
void axes_expand_cases(axes *a, const char *path);

#endif
