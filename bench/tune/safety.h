/* A choice is safe if `check`'s search over the operator's sizes finds no call that it refuses or
 * gets wrong, and the source as it is gets right. */
#ifndef BENCH_TUNE_SAFETY_H
#define BENCH_TUNE_SAFETY_H

#include "bench/search/search.h"
#include "bench/sources/ascendc/operator.h"

/* What the searches for one operator have found. Starts with only the first two members. */
typedef struct {
    criteria criteria;
    double effort;
    search_result *results;
    size_t result_count;
    finding *breaks; /* calls that tell bad choices from the source */
    size_t break_count;
} safety;

typedef enum { SAFE, UNCHECKED, UNSAFE } safety_verdict;

/* Searches the operator under the configuration; or with `edits`, which then stand for that.
 * `*words` says what became of it, and the caller frees it. */
safety_verdict check_safety(safety *s, const ascendc_op *op, const configuration *c,
                            const edited_files *edits, char **words);

/* Tries only the calls that broke earlier choices, which takes no search. Returns the words for
 * the first that breaks this one too, which the caller frees; or NULL. */
char *break_shared_with_others(const safety *s, const ascendc_op *op, const configuration *c);

void safety_free(safety *s);

#endif
