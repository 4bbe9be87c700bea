/* Rivals in words, the same in the terminal and in a report. The caller frees each string. */
#ifndef BENCH_COMPARE_NAMING_H
#define BENCH_COMPARE_NAMING_H

#include "bench/results/group.h"

/* The target and the cache state where those are unusual, to follow a name: " on ascend910b2" for
 * an estimate, " planned for ascend910b2" for a host's timing. */
char *describe_conditions(const point *p);

/* The workload and its conditions. */
char *describe_rivals(const point *p);

/* The fields that tell these points apart, besides policy, tile, cores and buffers. */
field_set choices_among(point_list rivals);

/* "ceil, tile 4 KiB, 8 cores, 2 buffers", and then these further fields. A tile that the policy
 * chose is given as its size: "tile 4 KiB (auto)". */
char *describe_tiling(const point *p, field_set choices);

#endif
