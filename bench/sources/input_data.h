/* Data that a user gives an input: listed values, a .bin file or a distribution. */
#ifndef BENCH_SOURCES_INPUT_DATA_H
#define BENCH_SOURCES_INPUT_DATA_H

#include <jansson.h>

#include "kernels/tensor/tensor.h"

typedef struct distribution distribution;

typedef struct input_data {
    const json_t *values; /* nested lists with a number for each element; or NULL */
    const char *path;     /* or NULL */
    const distribution *distribution;
    double a, b;     /* its value_range */
    bool non_finite; /* NaNs and infinities replace some of the numbers drawn */
} input_data;

static inline bool is_given(const input_data *data) {
    return data->values || data->path || data->distribution;
}

/* By name, in any letter case; or NULL with the known names in `error`. */
const distribution *distribution_find(const char *name, tb_error *error);

/* Fills a contiguous tensor. The same seed gives the same numbers. Only a file can fail. */
bool input_data_fill(const input_data *s, uint64_t seed, const tb_tensor *tensor, tb_error *error);

#endif
