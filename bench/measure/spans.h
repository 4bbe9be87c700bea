/* Times each core's stages, and writes them in the Chrome trace format that Perfetto reads. */
#ifndef BENCH_MEASURE_SPANS_H
#define BENCH_MEASURE_SPANS_H

#include <stdio.h>

#include "kernels/model/job.h"

void trace_begin(FILE *out);

/* Runs the job once and writes it as process `number`, with a row for each core. Each core keeps
 * its first stages, `most_spans` in all. Returns how many were left out. */
int64_t trace_job(FILE *out, const tb_job *job, int number, const char *title, int64_t most_spans);

void trace_end(FILE *out, int64_t left_out, bool estimated);

#endif
