/* Compares an output with what was expected, and says where it differs and who owns that place. */
#ifndef BENCH_TRIAL_MISMATCH_H
#define BENCH_TRIAL_MISMATCH_H

#include <stdio.h>

#include "kernels/tensor/reference.h"

/* An element agrees if |actual - expected| <= absolute + relative * |expected|. With both at 0,
 * its bits must match. A NaN agrees with any NaN, and an infinity only with itself. */
typedef struct {
    double absolute, relative;
} tolerance;

typedef struct {
    int64_t index;
    int core; /* -1 under a dynamic plan, where any core may take the tile */
    int64_t tile;
    tb_element_text actual, expected;
    bool unwritten;
} mismatch;

enum { SHOWN_MISMATCHES = 8 };

typedef struct {
    int64_t elements, count;
    int64_t non_finite; /* of those counted, the ones with a NaN or an infinity on either side */
    int64_t unwritten;  /* and the ones that still hold their poison */
    mismatch first[SHOWN_MISMATCHES];
} mismatches;

/* `out` is contiguous, and was poisoned before it was written under `plan`. */
void find_mismatches(const tb_tensor *out, const void *expected, tolerance t, const tb_plan *plan,
                     mismatches *found);

/* "3 of 2048 elements differ, 1 of them never written". The caller frees it. */
char *mismatches_text(const mismatches *found);

/* A table of the first few, if there are any. */
void mismatches_print(const mismatches *found, const tb_tensor *out, FILE *stream);

#endif
