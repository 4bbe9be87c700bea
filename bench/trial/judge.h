/* The one judge: compares a call's outputs with its reference or with golden files. */
#ifndef BENCH_TRIAL_JUDGE_H
#define BENCH_TRIAL_JUDGE_H

#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "bench/data/data.h"
#include "kernels/tensor/reference.h"

/* How a kernel is judged. */
typedef struct {
    double absolute, relative; /* each replaces the operator's tolerance, unless it is NaN */
    double share;              /* of the elements, that may lie beyond the tolerance */
    const char *const *golden; /* .bin files for the first outputs, and then NULL; or NULL */
    bool checked;              /* under checked execution too */
    uint64_t seed;             /* of the data */
    data_kind data;            /* for an Ascend C operator */
    bool has_atomics;          /* the kernel adds atomically, so its sums' order is open */
    const json_t *reference;   /* a question for spec_reference(), in place of the operator's own */
} criteria;

#define USUAL_CRITERIA                                                                             \
    ((criteria){.absolute = NAN, .relative = NAN, .seed = 1, .data = DATA_FINITE})

static inline bool has_usual_data(const criteria *c) {
    return c->data == USUAL_CRITERIA.data && c->seed == USUAL_CRITERIA.seed;
}

tb_tolerance tolerance_of(const criteria *c, const tb_call *call, int output);

typedef struct {
    int output;
    int64_t index;
    int core; /* -1 where any core may take the tile */
    int64_t tile;
    tb_element_text actual, expected;
    bool unwritten;
} mismatch;

enum { SHOWN_MISMATCHES = 8 };

typedef struct {
    int64_t elements, count;
    int64_t non_finite; /* of those counted, the ones with a NaN or an infinity on either side */
    int64_t unwritten;  /* or else the ones that still hold their poison */
    int64_t nans;       /* that are right: they prove little */
    int64_t unjudged;   /* as their right values are undefined, or do not fit */
    double bias; /* if the one mismatch stands for a rounding that leans one way: its mean signed
                    error, in steps of the dtype */
    mismatch first[SHOWN_MISMATCHES];
} mismatches;

/* `outputs` were filled with `poison` and then written. They stand for the call's own, so that an
 * operator in place can have its input back. The mismatches' cores and tiles are left at -1.
 * False if a golden file cannot be read, or the reference fails. */
bool judge_outputs(const tb_call *call, const tb_tensor *outputs, const criteria *c, int poison,
                   int threads, mismatches *found, tb_error *error);

/* A share excuses rounding. It cannot excuse a NaN, an infinity or an element left out. */
static inline bool are_excused(const mismatches *found, const criteria *c) {
    return !found->non_finite && !found->unwritten &&
           (!found->count || (double)found->count / (double)found->elements <= c->share);
}

#endif
