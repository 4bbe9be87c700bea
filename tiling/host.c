#include <hwloc.h>

#include "tiling/target.h"

/* For machines, often virtual ones, that report no caches. */
enum { USUAL_LINE = 64, USUAL_L1 = 32 << 10, USUAL_L2 = 512 << 10 };

typedef struct {
    int64_t smallest, total; /* 0 if there is no such cache */
    int line;
} cache_level;

static cache_level caches_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus,
                             hwloc_obj_type_t type) {
    cache_level level = {0};
    hwloc_obj_t cache = NULL;
    while ((cache = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, type, cache))) {
        int64_t size = (int64_t)cache->attr->cache.size;
        level.smallest = level.smallest ? tb_min(level.smallest, size) : size;
        level.total += size;
        level.line = (int)cache->attr->cache.linesize;
    }
    return level;
}

tb_target tb_target_host(struct hwloc_topology *topology, const struct hwloc_bitmap_s *cpus) {
    cache_level l1 = caches_of(topology, cpus, HWLOC_OBJ_L1CACHE);
    cache_level l2 = caches_of(topology, cpus, HWLOC_OBJ_L2CACHE);
    cache_level l3 = caches_of(topology, cpus, HWLOC_OBJ_L3CACHE);
    int cores = (int)tb_min(tb_max(hwloc_bitmap_weight(cpus), 1), TB_MAX_CORES);
    int64_t ub_bytes = l2.smallest ? l2.smallest : USUAL_L2;
    int64_t l2_total = l2.total ? l2.total : cores * ub_bytes;
    return (tb_target){
        .name = "host",
        .is_host = true,
        .cores = cores,
        .ub_bytes = ub_bytes,
        .block_bytes = 32,
        .burst_bytes = (int)tb_max(l1.line, USUAL_LINE),
        .partial_blocks = true,
        .bf16 = true,
        .l1_bytes = l1.smallest ? l1.smallest : USUAL_L1,
        .shared_cache_bytes = l3.total ? l3.total : l2_total,
    };
}
