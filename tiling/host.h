/* The host as a target, from an hwloc topology and the CPUs of it that may be used. */
#ifndef TILING_HOST_H
#define TILING_HOST_H

#include "tilebench/policy.h"

struct hwloc_topology;
struct hwloc_bitmap_s;

/* The caches of one level that the CPUs reach, each counted once. All 0 if none is reported. */
typedef struct {
    int64_t smallest, total;
    int line;
} tb_cache_level;

typedef struct {
    tb_cache_level l1, l2, l3;
    int64_t capacity; /* the most that all levels past L1 can hold together */
    bool assumed; /* no size is reported for some of them, and `capacity` errs on the high side */
} tb_caches;

tb_caches tb_host_caches(struct hwloc_topology *topology, const struct hwloc_bitmap_s *cpus);

#endif
