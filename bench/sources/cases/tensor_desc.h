/* One entry of a case's input_desc or output_desc, and the tensors that it expands to. */
#ifndef BENCH_SOURCES_CASES_TENSOR_DESC_H
#define BENCH_SOURCES_CASES_TENSOR_DESC_H

#include <jansson.h>

#include "bench/base/pool.h"
#include "bench/data/given.h"

/* In the order of expansion: the last varies fastest. */
typedef enum { LIST_FORMAT, LIST_SHAPE, LIST_TYPE, LIST_DISTRIBUTION, LIST_RANGE, LISTS } list_id;

typedef struct {
    struct {
        const json_t *json; /* NULL if the key is missing */
        size_t count;       /* 1 then, as for a lone value */
        bool lone;
    } lists[LISTS];
    double entries; /* the product of their counts, which no integer need hold */
    const json_t *typical_shape, *shape_range;
    input_data data;     /* as far as `value` gives it */
    int64_t value_count; /* the numbers in data.values */
} tensor_desc;

/* Borrows from the pool and from `json`, in which it replaces a file's path with the one to open.
 */
bool desc_read(tensor_desc *desc, json_t *json, const char *case_path, pool *storage,
               tb_error *error);

/* Replaces a path that starts from the case file with the one to open. */
bool resolve_path(json_t *value, const char *case_path, tb_error *error);

/* The tensor of one sub-case. `leader` is the case's description with the most entries. One that
 * has as many gives its entry `index`. In one that has fewer, each list holds one value or goes in
 * step with the leader's. */
bool desc_entry(const tensor_desc *desc, const tensor_desc *leader, size_t index, tb_tensor *tensor,
                input_data *data, tb_error *error);

#endif
