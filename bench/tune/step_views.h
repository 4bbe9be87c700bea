/* The views of a whole step, for the terminal, the report and JSON alike. */
#ifndef BENCH_TUNE_STEP_VIEWS_H
#define BENCH_TUNE_STEP_VIEWS_H

#include <jansson.h>

#include "bench/tune/analysis.h"

typedef struct {
    const char *name; /* for --by */
    const char *title, *note;
    const char *heading, *align; /* as a table takes them */
    size_t usual_rows;
    size_t (*rows)(const analysis *a);
    char *(*cells)(const analysis *a, size_t row);
    json_t *(*record)(const analysis *a, size_t row);
} step_view;

enum { STEP_VIEWS = 4 };
extern const step_view step_views[STEP_VIEWS];

/* With at most so many rows. */
table step_table(const step_view *view, const analysis *a, size_t most);

/* Its members "shapes", "dtypes", "out_shapes" and "out_dtypes". */
json_t *operands_to_json(const kernel_group *g);

#endif
