/* The searches of plan_search.h and kernel_search.h, for workloads whose shapes have letters. A
 * failing workload borrows from the pool. */
#ifndef BENCH_TRIAL_OPEN_SEARCH_H
#define BENCH_TRIAL_OPEN_SEARCH_H

#include "bench/trial/kernel_search.h"
#include "bench/trial/open_shapes.h"
#include "bench/trial/plan_search.h"

/* Adds to the result of the axes' other workloads. */
void search_open_policy(const axes *a, const tb_policy *policy, pool *storage, search_result *r,
                        size_rule *sound_when);

void search_open_kernel(kernel_search *s, const workload *first, const workload *end, pool *storage,
                        size_rule *sound_when);

#endif
