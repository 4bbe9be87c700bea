/* Where an input of a case gets its data: from the case itself, a .bin file or a distribution. */
#ifndef BENCH_SOURCES_CASES_SOURCE_H
#define BENCH_SOURCES_CASES_SOURCE_H

#include <jansson.h>

#include "kernels/tensor/tensor.h"

typedef struct distribution distribution;

typedef struct {
    const json_t *values; /* nested lists with a number for each element; or NULL */
    const char *path;     /* or NULL */
    const distribution *distribution;
    double a, b;     /* its value_range */
    bool non_finite; /* NaNs and infinities replace some of the numbers drawn */
} source;

/* By name, in any letter case; or NULL with the known names in `error`. */
const distribution *distribution_find(const char *name, tb_error *error);

/* Fills a contiguous tensor. The same seed gives the same numbers. Only a file can fail. */
bool source_fill(const source *s, uint64_t seed, const tb_tensor *tensor, tb_error *error);

#endif
