/* From a workload and a configuration to a point. */
#ifndef BENCH_RESULTS_IDENTITY_H
#define BENCH_RESULTS_IDENTITY_H

#include "bench/axes/axes.h"
#include "bench/results/point.h"

/* Each sets the fields that name a point, with their texts in the pool. */
void point_set_workload(point *p, const workload *w, pool *storage);
void point_set_configuration(point *p, const configuration *c, pool *storage);

/* Sets the fields that describe the plan. */
void point_set_matmul_plan(point *p, const tb_plan *plan, pool *storage);

#endif
