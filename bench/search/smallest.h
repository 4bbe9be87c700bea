/* Runs more cases around a fault that a search has seen, to say simply where it fails. */
#ifndef BENCH_SEARCH_SMALLEST_H
#define BENCH_SEARCH_SMALLEST_H

#include "bench/search/steered.h"

enum { SHRINKING_WORK = 1500000 };

/* The smallest and plainest case with that fault that so much work finds. */
steered_case shrunk(steering *s, const sighting *seen, int64_t work);

/* Only in the user's own letters, and not for a fault that needs other data. */
size_rule rule_for(steering *s, steered_case c);

/* A form that works, with the smallest size that passes in place of each letter that is not free.
 * The caller frees it. */
char *passing_shapes(steering *s, const form *f);

#endif
