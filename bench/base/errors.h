/* Exit statuses, and messages on standard error. */
#ifndef BENCH_BASE_ERRORS_H
#define BENCH_BASE_ERRORS_H

#include "tilebench/policy.h"

/* EXIT_USAGE also stands for bad input, a bad environment, and a check that proved nothing. */
enum { EXIT_WRONG = 1, EXIT_USAGE = 2, EXIT_REGRESSION = 3 };

/* Prints "tilebench: MESSAGE" as one line. */
void print_error(const char *message);

/* Prints "tilebench: warning: MESSAGE" as one line. */
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts a place and a colon before the message. Returns false. */
bool fail_within(tb_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
