/* The one search. It tries cases from the smallest up, on plans or on kernels, and shrinks the
 * first that fails.
 *
 *     candidates.c   which cases are worth trying
 *     attempt.c      what it takes to try one
 *     search.c       the loop and the shrinker */
#ifndef BENCH_SEARCH_SEARCH_H
#define BENCH_SEARCH_SEARCH_H

#include "bench/search/size_rule.h"

/* Without letters, plans are proved at every size up to this, and at boundaries beyond. */
enum { EVERY_PLAN_SIZE = 1024 };

typedef struct {
    const workload *workloads;
    size_t workload_count;
    const configuration *configurations;
    size_t configuration_count;
    bool runs_kernels; /* and does not only prove plans */
    bool keeps_shapes; /* tries the workloads just as they are */

    /* For kernels. */
    criteria criteria;
    int64_t most_elements; /* larger workloads are not run */
    bool path_chosen;      /* if not, an operator without a direct path is not asked for one */
    bool split_chosen;     /* if not, nor is one asked for a split that it cannot have */
} search_request;

typedef struct {
    search_case
        where; /* with its one workload and configuration, which are NULL while all is well */
    tb_diagnostic diagnostic;
    char *reason; /* of a kernel, from trial_reason() */
} search_failure;

/* A tiling key in effect chooses another kernel, so a verdict holds only for the keys that ran. */
typedef struct {
    uint64_t key;
    bool has_run; /* on data */
} tiling_key;

typedef struct {
    int64_t checked, infeasible, too_large; /* plans, or runs */
    int64_t not_followed;                   /* cases that took too long past 2^32 elements */
    tb_error why_not;                       /* of one that was infeasible */
    tb_error doubt;                         /* why it cannot be called sound, or empty */
    search_failure failure;                 /* the smallest */
    workload workload;                      /* that fails, at its sizes */
    size_rule sound_when;
    bool has_uncompared_output;
    tiling_key *keys; /* those that the kernel tests, and those that it was given */
    size_t key_count;
    pool storage;
} search_result;

/* False if the search itself could not go on. Either way, the caller releases the result. */
bool search_run(const search_request *request, search_result *result, tb_error *error);
void search_result_free(search_result *r);

static inline bool has_failed(const search_result *r) {
    return r->failure.where.workload;
}

#endif
