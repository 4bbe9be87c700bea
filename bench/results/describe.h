/* Points in words. The caller frees each string. */
#ifndef BENCH_RESULTS_DESCRIBE_H
#define BENCH_RESULTS_DESCRIBE_H

#include "bench/results/point.h"

/* The name of the field's option: "store" for store_choice. */
const char *field_label(const field *f);

/* The value as its option takes it: "8x2048", "4096", "balanced". Lists other than the shape are
 * joined by spaces. "" if the point's record has no such field. */
char *field_text(const field *f, const point *p);

/* "add f32 8x2048", then the layout unless contiguous, and any inputs, dim and attributes. */
char *describe_workload(const point *p);

/* These fields, none of them the workload's: "balanced, tile 4 KiB, 8 cores, staged". */
char *describe_fields(const point *p, field_set fields);

#endif
