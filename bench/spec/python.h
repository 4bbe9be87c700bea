/* The python3 that runs host.py. It starts at the first request, and lives as long as the process
 * that started it: a fork starts its own. Only one thread may use it. */
#ifndef BENCH_SPEC_PYTHON_H
#define BENCH_SPEC_PYTHON_H

#include <jansson.h>

#include "tilebench/policy.h"

/* The memory that both processes see, of at least this size. It may move, and keeps its bytes. */
char *python_memory(int64_t bytes, tb_error *error);

/* The reply, which the caller releases; NULL if Python has ended, or takes more than the request's
 * "seconds". Its traceback is then on standard error. */
json_t *python_ask(const json_t *request, tb_error *error);

/* Whether the last request failed because python3 could not be started. */
bool python_is_missing(void);

#endif
