/* Shapes with letters, such as MxN+N, and the search through the sizes that the letters stand for.
 * In a workload a letter is a size below 0: minus its character. */
#ifndef BENCH_TRIAL_OPEN_SHAPES_H
#define BENCH_TRIAL_OPEN_SHAPES_H

#include "bench/axes/axes.h"

enum { MAX_LETTERS = 4 };

typedef struct {
    int count;
    char names[MAX_LETTERS]; /* the last runs along the first input's rows */
} letters;

/* A size for each letter. */
typedef struct {
    int64_t of[MAX_LETTERS];
} sizes;

/* The letters of all these workloads. More than MAX_LETTERS end the program. */
letters letters_of(const workload *first, const workload *end);

static inline bool is_open(const workload *w) {
    return letters_of(w, w + 1).count;
}

/* Gives the shape MxN to workloads whose operator works by rows. */
void open_row_shapes(axes *a);

/* The workload at these sizes. Its lists come from the pool. */
workload with_sizes(const workload *w, const letters *l, const sizes *s, pool *storage);

typedef enum { SIZES_INFEASIBLE, SIZES_SOUND, SIZES_FAULTY, SIZES_FATAL } size_verdict;

/* What tells the sizes that passed from the rest, as "N is a multiple of 16"; or "". */
typedef struct {
    char text[120];
} size_rule;

typedef struct size_search {
    /* For the caller to set. `judge` tries these sizes, and keeps what it needs of a failure if
     * they are the `smallest` to fail so far. With `again` it need only try what failed for those.
     * After SIZES_FATAL, no larger sizes are tried. */
    size_verdict (*judge)(struct size_search *self, const sizes *s, bool smallest, bool again);
    letters letters;
    int64_t most_shapes;
    bool runs_kernels;      /* so the sizes must stay small */
    bool explains_refusals; /* there is one request a shape, so a rule can say when it has a plan */

    size_rule sound_when;
} size_search;

void search_sizes(size_search *s);

#endif
