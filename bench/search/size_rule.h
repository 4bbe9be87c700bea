/* Puts into words which sizes passed a search. */
#ifndef BENCH_SEARCH_SIZE_RULE_H
#define BENCH_SEARCH_SIZE_RULE_H

#include "bench/search/shrink.h"

typedef struct {
    extents at;
    bool chosen; /* to be tried; the others have no verdict */
    case_verdict verdict;
} size_cell;

/* What tells the sizes that passed from the rest, as "N is a multiple of 16"; or "". */
typedef struct {
    char text[120];
} size_rule;

enum { MOST_LISTED_LETTERS = 4 };

/* candidates.c: the combinations of the letters' sizes, from the smallest up. The caller frees
 * them. `requests` is the number of plans or runs that each stands for. */
size_cell *list_cells(const letters *l, bool for_kernels, int64_t requests, size_t *count);

/* The widest simple rule that no cell with the verdict `bad` meets, and that enough sound ones meet
 * for it to be no accident. It has also withstood sizes that were chosen to refute it, of up to
 * `most` elements. It is "" if there is none, or no cell is bad. */
size_rule find_size_rule(const letters *l, const size_cell *cells, size_t count, case_verdict bad,
                         size_trier trier, int64_t most);

#endif
