/* A case is one thing for a search to try. Its workloads may have letters in their shapes, as in
 * MxN+N. In a workload, a letter is a size below 0: minus its character. */
#ifndef BENCH_SEARCH_CASE_H
#define BENCH_SEARCH_CASE_H

#include "bench/trial/trial.h"

enum { MAX_LETTERS = TB_MAX_RANK };

typedef struct {
    int count;
    char names[MAX_LETTERS]; /* the last runs along the first input's rows */
} letters;

typedef struct {
    /* A size for each letter. A workload without letters takes these as its shape, unless there
     * are none. */
    extents at;
    const workload *workload;           /* NULL for each of the search's */
    const configuration *configuration; /* likewise */
    int64_t passes_to; /* of a single size: the largest below it that was seen to pass; or 0 */
} search_case;

/* In rising order of weight. After a hang, nothing larger is tried. */
typedef enum { CASE_INFEASIBLE, CASE_SOUND, CASE_FAULTY, CASE_HANGS } case_verdict;

/* Adds the workload's letters. False if that makes too many. */
bool add_letters(letters *l, const workload *w, tb_error *error);

bool has_letters(const workload *w);

/* Its shapes as --shape takes them, letters included. The caller frees it. */
char *pattern_text(const workload *w);

/* The workload at these sizes. Its lists come from the pool. */
workload with_sizes(const workload *w, const letters *l, const extents *at, pool *storage);

/* Orders sizes by their product, and then letter by letter. */
int compare_sizes(const extents *a, const extents *b);
double product_of(const extents *at);

#endif
