/* The one search. It tries cases on plans or on kernels, and shrinks those that fail.
 *
 *     candidates.c   the cases for a policy's plans, which follow from its arithmetic
 *     attempt.c      what it takes to try one of those
 *     steered.h      the cases for a tiling function, which follow from what its code does
 *     shrink.c       the smallest size that fails
 *     size_rule.c    the sizes that pass, in words */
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

    /* For an operator with a tiling function. */
    double effort;       /* 1 for the usual budget */
    bool cores_chosen;   /* if not, they are varied */
    bool is_full;        /* no flag keeps it from a tiling key */
    bool hides_progress; /* which goes to standard error */
    tb_waivers *waivers; /* as a trial's */
} search_request;

/* A fault, and its smallest case. */
typedef struct {
    workload workload;
    configuration configuration;
    criteria criteria;
    tb_diagnostic diagnostic;
    const char *reason; /* of a kernel, from trial_reason() */
    bool is_further;    /* its launch has another fault first */
    bool is_rare;       /* it takes an empty tensor, or over 2^32 elements */
} finding;

/* A tiling key in effect chooses another kernel, so a verdict holds only for the keys that ran. */
typedef struct {
    uint64_t key;
    bool has_run; /* on data */
} tiling_key;

typedef struct {
    int64_t checked, infeasible, too_large; /* plans, or runs */
    int64_t outside;                        /* of the domain */
    int64_t not_followed;                   /* cases that took too long past 2^32 elements */
    tb_error why_not;                       /* of one that was infeasible */
    tb_error doubt;                         /* why nothing was proved, or empty */
    finding *findings;                      /* the plainest first */
    size_t finding_count;
    size_rule sound_when;

    bool fails_on_guesses;      /* the finding is none of the operator's faults */
    const char *passing_shapes; /* then, as a spec states them; or NULL */
    const char *failed_guess;   /* shapes beyond a given domain on which it fails; or NULL */
    const char *failed_attrs;   /* likewise, as --attr takes them, where the spec has a result */

    finding *refusals; /* calls with elements that the tiling function refuses; no diagnostics */
    size_t refusal_count;
    const char *refused_shapes; /* the smallest of those that a spec allows; or NULL */
    tb_error misinferred;       /* how InferShape differs from the reference; or empty */

    bool has_doubt;      /* as a trial may have */
    unsigned uncompared; /* a bit for each output without a reference */
    tb_site *lines_not_run;
    size_t line_count;
    tiling_key *keys; /* that the kernel tests */
    size_t key_count;
    int64_t work;
    bool is_cut_short, timed_out; /* by the budget, and by the clock */
    pool storage;
} search_result;

/* False if the search itself could not go on. Either way, the caller releases the result. */
bool search_run(const search_request *request, search_result *result, tb_error *error);
void search_result_free(search_result *r);

/* Without a fault, this makes the verdict "sound". */
static inline bool left_nothing_out(const search_result *r) {
    bool keys_ran = true;
    for (size_t i = 0; i < r->key_count; i++)
        keys_ran &= r->keys[i].has_run;
    return keys_ran && !r->uncompared && !r->line_count && !r->has_doubt && !r->failed_attrs &&
           !r->refused_shapes && !*r->misinferred.message;
}

static inline bool is_faulty(const search_result *r) {
    return r->finding_count && !r->fails_on_guesses;
}

#endif
