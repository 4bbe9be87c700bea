/* How each type of field is written, read and ordered. */
#ifndef BENCH_RESULTS_FIELD_TYPES_H
#define BENCH_RESULTS_FIELD_TYPES_H

#include "bench/base/pool.h"
#include "bench/results/point.h"

/* Each function gets the address of the member in a point. */
typedef struct field_type {
    const char *expected; /* for messages: "a whole number" */
    json_t *(*write)(const void *member);
    bool (*read)(const json_t *value, void *member, pool *storage);
    int (*order)(const void *a, const void *b); /* NULL if nothing is matched on this type */
} field_type;

extern const field_type text_type, tile_type, int_type, int64_type, nonzero_type, dim_type,
    dtypes_type, shapes_type, real_type, bool_type, shape_type, status_type, cpus_type,
    samples_type, lines_type, flags_type, settings_type;

/* Whether the member is a `const char *`. */
static inline bool holds_text(const field *f) {
    return f->type == &text_type || f->type == &tile_type || f->type == &dtypes_type ||
           f->type == &shapes_type || f->type == &settings_type;
}

#endif
