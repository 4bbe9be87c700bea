/* What the parts of a search share. */
#ifndef BENCH_SEARCH_STATE_H
#define BENCH_SEARCH_STATE_H

#include "bench/search/search.h"

/* Kernels run on operands of this size, which fill any UB. Where only running a kernel shows its
 * plan, they also run on so many elements that the UB of every core is full. */
enum { UB_FILLING_BYTES = 1 << 20, CHIP_FILLING_SIZE = 3000017 };

/* Many configurations have the same boundaries, and a footprint costs more than a plan. */
enum { KNOWN_FOOTPRINTS = 1021 };

typedef struct {
    const workload *workload; /* or NULL */
    extents at;
    tb_footprint footprint;
} known_footprint;

typedef struct {
    search_request request;
    search_result result;
    letters letters; /* of the workloads in hand: all that have some, or all that have none */
    trial *prover;   /* for plans, whatever their workload */
    known_footprint *known; /* likewise */
    bool can_probe; /* the trials plan by launching the kernel, and can do so on addresses alone */
    bool hung;
    tb_error error; /* or empty */

    search_failure latest; /* of the last attempt that failed */
    bool gave_up;          /* on the last attempt, a probe that took too long */
} search;

static inline bool is_in_hand(const search *s, const workload *w) {
    return has_letters(w) == (s->letters.count > 0);
}

/* candidates.c: the combinations of the letters' sizes, from the smallest up. The caller frees
 * them. `requests` is the number of plans or runs that each stands for. */
size_cell *list_cells(const search *s, int64_t requests, size_t *count);

/* candidates.c: for workloads without letters, the cases beyond those. Each goes to try_case(). */
void try_further_cases(search *s);

/* search.c: attempts the case unless a smaller one has failed, and keeps its failure. */
case_verdict try_case(search *s, search_case c);

/* attempt.c: the key's entry in the result, which it adds if need be. */
tiling_key *key_entry(search_result *r, uint64_t key);

/* attempt.c: goes through the case's workloads and configurations up to a failure, and counts. */
case_verdict attempt(search *s, const search_case *c);

#endif
