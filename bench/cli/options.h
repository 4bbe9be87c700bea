/* What the commands `test` and `run` ask of their arguments. Each ends the program on bad ones. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include "bench/axes/axes.h"

/* The one value of an axis in this text. */
axis_value single_value(axis_id axis, const char *text);

/* A finite number from 0 to `most`. */
double amount_option(const char *flag, const char *text, double most);

/* Refuses the axes that bear only on timing. */
void refuse_timing_axes(const axes *a);

/* Refuses an output that is the same file as an input, which may be NULL. */
void refuse_overwriting(const char *flag, const char *output, const char *input);

/* Refuses a file that cannot be written. It leaves what is there, and creates nothing. */
void require_writable(const char *path);

#endif
