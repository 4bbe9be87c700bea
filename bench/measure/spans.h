/* Times each core's stages, and writes them in the Chrome trace format that Perfetto reads. */
#ifndef BENCH_MEASURE_SPANS_H
#define BENCH_MEASURE_SPANS_H

#include <stdio.h>

#include "bench/trial/trial.h"

void trace_begin(FILE *out);

/* Warms the job up, and writes one call as process `number`, with a row for each core. Each core
 * keeps its first stages, `most_spans` in all. Returns how many were left out, and leaves a
 * verdict. */
int64_t trace_job(FILE *out, trial *t, const planned_job *j, int number, const char *title,
                  int64_t most_spans);

void trace_end(FILE *out, int64_t left_out, bool estimated);

#endif
