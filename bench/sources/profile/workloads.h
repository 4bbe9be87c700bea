/* A profile's groups as workloads of our operators. */
#ifndef BENCH_SOURCES_PROFILE_WORKLOADS_H
#define BENCH_SOURCES_PROFILE_WORKLOADS_H

#include "bench/axes/workload.h"
#include "bench/sources/profile/profile.h"

/* False if no operator can make the group's call. The workload's lists live in `storage`. */
bool group_workload(const kernel_group *g, pool *storage, workload *w, tb_footprint *footprint);

/* The same for a project's operator, which takes the inputs as they are. */
bool group_workload_for(const tb_op *op, const kernel_group *g, pool *storage, workload *w);

/* A kernel that moves the group's bytes through the UB, with one instruction for each element.
 * False if the table of types has no row for it, or it moves nothing. */
bool stream_footprint(const kernel_group *g, tb_footprint *footprint);

/* The instructions for each element that would explain the group's time in the vector pipe. */
int measured_steps(const kernel_group *g, const tb_footprint *footprint, int cores, int mhz);

#endif
