/* Keeps a kernel's calls as they lie on each core's pipes, and writes them into a trace. The times
 * are estimates for a chip. */
#ifndef BENCH_MEASURE_PIPE_SPANS_H
#define BENCH_MEASURE_PIPE_SPANS_H

#include <stdio.h>

#include "kernels/machine/timeline.h"

/* It lies in shared memory, so a worker that starts later may fill it. Each core keeps its first
 * calls. */
tb_span_sink *pipe_recorder_create(int cores, int64_t most_spans);

/* Writes them as process `number` between trace_begin() and trace_end(), and frees the recorder.
 * Returns how many were left out. */
int64_t pipe_recorder_finish(tb_span_sink *sink, FILE *out, int number, const char *title);

#endif
