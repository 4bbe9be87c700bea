/* Comparisons on standard output. */
#ifndef BENCH_COMPARE_PRINT_H
#define BENCH_COMPARE_PRINT_H

#include "bench/compare/comparison.h"

/* Tables for people. Unless `all`, a long list is cut to the rows that matter most. */
void print_comparison(const comparison *c, bool all);
void print_changes(const changes *c, bool all);

/* One JSON object for each pair with a verdict. */
void print_comparison_json(const comparison *c);
void print_changes_json(const changes *c, const char *old_name, const char *new_name);

/* The workload, then the other fields of `setting`. The caller frees it. */
char *describe_setting(const point *p, field_set setting);

#endif
