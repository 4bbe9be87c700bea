/* Looks for the smallest size at which a policy makes a faulty plan. */
#ifndef BENCH_TRIAL_PLAN_SEARCH_H
#define BENCH_TRIAL_PLAN_SEARCH_H

#include "bench/trial/trial.h"

/* Every size up to this is tried, and beyond it those around boundaries. */
enum { SEARCH_SMALL_SIZES = 1024 };

typedef struct {
    int64_t plans, infeasible; /* the plans that were checked, and the requests that had none */
    tb_error why_not;          /* of the first such request */
    int64_t failing_size;      /* the smallest found, or 0 */
    workload workload;         /* which fails, at that size */
    const configuration *configuration;
    tb_fault fault;
} search_result;

/* Goes through the axes' workloads, whatever their shapes, under their configurations with this
 * policy. It leaves those whose shapes have letters to open_search.h. */
search_result search_policy(const axes *a, const tb_policy *policy);

#endif
