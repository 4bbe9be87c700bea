/* What can be tuned in an Ascend C operator's source, and how that source chooses its cores. */
#ifndef BENCH_TUNE_KNOBS_H
#define BENCH_TUNE_KNOBS_H

#include "bench/sources/ascendc/operator.h"

/* As find_members(), in the operator's host code. The caller frees them. */
place_list host_members(const project_op *op, const char *name, const char *next);

/* The calls that ask the platform for its cores. */
place_list core_queries(const project_op *op);

/* A source that never asks has its cores in a constant, or in the call of SetBlockDim(). */
typedef struct {
    axis_id axis; /* AXIS_CORES, AXIS_SET or AXIS_TILING */
    char name[TB_HOST_NAME];
} core_knob;

core_knob find_core_knob(const project_op *op);

/* Flags for further searches, as "--set takes A, B; --tiling takes c". The caller frees it. */
char *describe_knobs(const ascendc_op *op);

#endif
