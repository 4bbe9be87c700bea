/* Puts into words which sizes passed a search. */
#ifndef BENCH_TRIAL_SIZE_RULE_H
#define BENCH_TRIAL_SIZE_RULE_H

#include "bench/trial/open_shapes.h"

typedef struct {
    sizes sizes;
    bool chosen; /* to be tried; the others have no verdict */
    size_verdict verdict;
} size_cell;

/* The widest simple rule that no cell with the verdict `bad` meets, and that enough sound
 * ones meet for it to be no accident. It is "" if there is none, or no cell is bad. */
size_rule find_size_rule(const letters *l, const size_cell *cells, size_t count, size_verdict bad);

#endif
