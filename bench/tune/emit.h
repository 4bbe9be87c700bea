/* Winners as source code, for a user's own tiling function. */
#ifndef BENCH_TUNE_EMIT_H
#define BENCH_TUNE_EMIT_H

#include <stdio.h>

#include "bench/axes/axes.h"

typedef struct {
    const workload *workload;
    configuration configuration;
    tb_footprint footprint;
    tb_counts counts;
    bool estimated;
    double seconds;
} tuned;

/* A C header with a table of the winners, and a lookup. There is at least one. */
void emit_table(FILE *out, const tuned *winners, size_t count);

/* Whether one Ascend C tiling function can serve all of these axes' workloads. */
bool suits_one_function(const axes *a, tb_error *error);

/* That function and its data structure, for op_host. A NULL `class_name` follows the operator's. If
 * the checker does not prove it, it prints nothing and fails. */
bool emit_ascendc(FILE *out, const axes *a, const tuned *winners, size_t count,
                  const char *class_name, tb_error *error);

/* Whether tiles of one length take the same room in the UB. */
bool same_buffers(const tb_footprint *a, const tb_footprint *b);

/* The workload on contiguous inputs of one dimension. */
workload at_length(workload w, int64_t length);

/* How many plans the checker proved for the configuration, over all lengths of contiguous inputs; 0
 * if any was infeasible or faulty. */
int64_t prove_every_length(const workload *w, const configuration *c, tb_error *why_not);

#endif
