/* Runs one operator's workloads under every configuration, up to the first that is wrong. */
#ifndef BENCH_TRIAL_KERNEL_SEARCH_H
#define BENCH_TRIAL_KERNEL_SEARCH_H

#include "bench/trial/trial.h"

/* The largest operand in a search over all sizes. */
enum { UB_FILLING_BYTES = 1 << 20 };

typedef struct {
    /* For the caller to set. */
    const configuration *configurations;
    size_t configuration_count;
    criteria criteria;
    int64_t most_elements; /* larger workloads are not run */
    bool path_chosen;      /* if not, an operator without a direct path is not asked for one */
    bool split_chosen;     /* if not, nor is one asked for a split that it cannot have */

    int64_t runs, infeasible, too_large;
    int64_t not_followed; /* cases of an Ascend C kernel that took too long past 2^32 elements */
    tb_error doubt;       /* why such a kernel cannot be called sound, or empty */
    tb_error why_not;     /* of one that was infeasible */
    trial *failing;       /* NULL while all is well; the caller closes it */
} kernel_search;

/* Over small and boundary sizes, whatever the workloads' shapes, for the smallest that fails. */
void search_all_sizes(kernel_search *s, const workload *first, const workload *end);

void search_shapes(kernel_search *s, const workload *first, const workload *end);

#endif
