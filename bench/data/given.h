/* Data that a user gives a tensor, by a flag or in a case file. */
#ifndef BENCH_DATA_GIVEN_H
#define BENCH_DATA_GIVEN_H

#include "kernels/tensor/tensor.h"

typedef struct distribution distribution;

/* The first of the three that is not NULL counts. It borrows its texts. */
typedef struct input_data {
    const char *path;   /* of a .bin file */
    const char *values; /* as "4,4,2"; they repeat to the tensor's end */
    const distribution *distribution;
    double a, b;     /* its range */
    bool non_finite; /* NaNs and infinities replace some of the numbers drawn */
} input_data;

static inline bool is_given(const input_data *data) {
    return data->values || data->path || data->distribution;
}

/* As LOW..HIGH. */
input_data range_data(double low, double high);

/* By name, in any letter case; or NULL with the known names in `error`. */
const distribution *distribution_find(const char *name, tb_error *error);

/* From LOW..HIGH, a list of numbers, or a file's path. */
bool input_data_parse(const char *text, input_data *data, tb_error *error);

/* Fills a contiguous tensor. The same seed gives the same numbers. Only a file can fail. */
bool input_data_fill(const input_data *s, uint64_t seed, const tb_tensor *tensor, tb_error *error);

#endif
