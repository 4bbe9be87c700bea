/* What the parts of a search over policies share. */
#ifndef BENCH_SEARCH_STATE_H
#define BENCH_SEARCH_STATE_H

#include "bench/search/search.h"

/* Kernels run on operands of this size, which fill any UB. */
enum { UB_FILLING_BYTES = 1 << 20 };

/* Many configurations have the same boundaries, and a footprint costs more than a plan. */
enum { KNOWN_FOOTPRINTS = 1021 };

typedef struct {
    const workload *workload; /* or NULL */
    extents at;
    tb_footprint footprint;
} known_footprint;

typedef struct {
    search_case where; /* with its one workload and configuration, or NULL while all is well */
    tb_diagnostic diagnostic;
    char *reason; /* of a kernel, from trial_reason() */
} search_failure;

typedef struct {
    search_request request;
    search_result result;
    letters letters; /* of the workloads in hand: all that have some, or all that have none */
    trial *prover;   /* for plans, whatever their workload */
    known_footprint *known; /* likewise */
    bool hung;
    tb_error error; /* or empty */

    search_failure latest;  /* of the last attempt that failed */
    search_failure failure; /* the smallest */
} search;

static inline bool has_failed(const search *s) {
    return s->failure.where.workload;
}

static inline bool is_in_hand(const search *s, const workload *w) {
    return has_letters(w) == (s->letters.count > 0);
}

/* candidates.c: for workloads without letters, the cases beyond those. Each goes to try_case(). */
void try_further_cases(search *s);

/* search.c: attempts the case unless a smaller one has failed, and keeps its failure. */
case_verdict try_case(search *s, search_case c);

/* attempt.c: goes through the case's workloads and configurations up to a failure, and counts. */
case_verdict attempt(search *s, const search_case *c);

#endif
