/* A C expression over named numbers. Every value is a double, so 1 / 2 is 0.5. */
#ifndef BENCH_SOURCES_ASCENDC_EXPRESSION_H
#define BENCH_SOURCES_ASCENDC_EXPRESSION_H

#include <stddef.h>

#include "tilebench/policy.h"

typedef struct expression expression;

/* NULL with the reason. A name may be NULL, and is then never matched. Release it with free(). */
expression *expression_parse(const char *text, const char *const *names, int name_count,
                             tb_error *error);

bool expression_uses(const expression *e, int name);
/* Whether it is an operand of &, |, ^ or ~. */
bool expression_takes_bits_of(const expression *e, int name);

enum { EXPRESSION_RUN = 128 };

/* For up to EXPRESSION_RUN elements. A name has a run of numbers, or where that or `runs` is NULL,
 * one of `values` for all. Also gives the largest magnitude among the terms that were added up on
 * the way, on which the rounding error of a result near zero depends. */
void expression_values(const expression *e, const double *values, const double *const *runs,
                       int count, double *to, double *scales);

static inline double expression_value(const expression *e, const double *values, double *scale) {
    double value;
    expression_values(e, values, NULL, 1, &value, scale);
    return value;
}

#endif
