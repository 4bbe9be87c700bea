/* Which points to set against which, and what that shows. Prints nothing. docs/compare.md has the
 * method. */
#ifndef BENCH_COMPARE_COMPARISON_H
#define BENCH_COMPARE_COMPARISON_H

#include "bench/compare/speedup.h"
#include "bench/results/group.h"

typedef struct {
    const point *baseline, *candidate;
    speedup speedup; /* only if both are ok */
} pair;

typedef struct {
    pair *pairs;
    size_t count;
} pair_list;

/* The sum of some pairs. Starts as {0}. */
typedef struct {
    const point *candidate; /* one of them */
    size_t count, verdicts[4];
    double mean, raw_mean; /* geometric */
} tally;

/* One way to pair the points of a run. Its verdicts allow for the number of its pairs. */
typedef struct {
    pair_list list;
    field_set setting; /* what the two points of a pair share, and other pairs may not */
    tally *tallies;    /* for each candidate value that has a pair */
    size_t tally_count;
    size_t unpaired; /* ok candidates whose baseline is missing or not ok */
} view;

typedef struct {
    const field *by;
    const point *baseline; /* has the baseline's value; NULL if no point is ok */
    view like;             /* all else equal */
    view best;             /* each value at its own best tile; empty unless tiles vary */
    size_t superseded;     /* points passed over for a later measurement of the same */
} comparison;

/* Compares the values of one field with the value that `baseline` has. If that is NULL, takes the
 * value with the most ok points, and of those the first. Group by `estimated` beforehand: a tally
 * must not mix the two kinds. */
comparison compare_within(point_list points, const field *by, const point *baseline);
void comparison_free(comparison *c);

typedef struct {
    pair_list timed;   /* ok in both */
    pair_list changed; /* with another status than before */
    point_list only_old, only_new;
    field_set setting; /* tells the points apart */
    size_t repeats;    /* the fewest measurements that any side of a timed pair was the best of */
    size_t superseded; /* early measurements, beyond the number that the other side has */
    double scatter;    /* of the limit loops' changes: 0.05 is 5% */
    double doubt;      /* the most that the scatter added to a standard error */
} changes;

/* Points match even if they differ in the `ignored` fields. */
changes compare_runs(point_list old, point_list new, field_set ignored);
void changes_free(changes *c);

void tally_add(tally *t, const pair *p);

/* The counted figures that may explain a gap, the candidate's first: "idle cores 3 vs 0". Empty if
 * none does. The caller frees it. */
char *explain_gap(const pair *p);

#endif
