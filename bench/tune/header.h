/* Winners as a C header, for a user's own tiling function. */
#ifndef BENCH_TUNE_HEADER_H
#define BENCH_TUNE_HEADER_H

#include <stdio.h>

#include "bench/measure/batch.h"

/* A header is its start, at least one row, and its end. */
void header_start(FILE *out);
void header_row(FILE *out, const batch *b, const point *best);
void header_end(FILE *out);

#endif
