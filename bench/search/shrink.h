/* Makes a failing case smaller. */
#ifndef BENCH_SEARCH_SHRINK_H
#define BENCH_SEARCH_SHRINK_H

#include "bench/search/case.h"

typedef struct {
    case_verdict (*attempt)(void *state, const extents *at);
    void *state;
    /* There is time to try each size below the first of these, and each in a gap up to the second.
     * Other gaps are halved. */
    int64_t first_scan, last_scan;
} size_trier;

/* Lowers one letter, but not to `passes`, until it fails next to a size that does not. An attempt
 * ends it early with CASE_HANGS. */
void shrink_size(extents *at, int letter, int64_t passes, size_trier t);

#endif
