/* The part of `check` that runs operators under checked execution. Each function prints what it
 * found and returns the exit status. */
#ifndef BENCH_TRIAL_KERNEL_SEARCH_H
#define BENCH_TRIAL_KERNEL_SEARCH_H

#include "bench/axes/axes.h"

/* Each operator over small and boundary sizes, whatever the workloads' shapes. */
int check_kernels_at_all_sizes(const axes *a);

/* Just the workloads that the axes name, leaving out those of more than `most_elements`. */
int check_kernels_at_shapes(const axes *a, int64_t most_elements);

#endif
