/* The host as a target, from an hwloc topology and the CPUs of it that may be used. */
#include <hwloc.h>

#include "tiling/target.h"

/* For machines, often virtual or Arm ones, that report no caches. */
enum { USUAL_LINE = 64, USUAL_L1 = 32 << 10, USUAL_L2 = 512 << 10 };
enum { AMPLE_PER_CORE = 4 << 20, AMPLE_AT_LEAST = 64 << 20 };

static hwloc_obj_t next_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus,
                           hwloc_obj_type_t type, hwloc_obj_t last) {
    /* Not by type: on unequal cores, hwloc may keep one type of cache at several depths. */
    int depth = last ? last->depth : 0;
    for (; depth < hwloc_topology_get_depth(topology); depth++, last = NULL)
        if (hwloc_get_depth_type(topology, depth) == type &&
            (last = hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus, depth, last)))
            return last;
    return NULL;
}

static tb_cache_level level_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus,
                               hwloc_obj_type_t type, bool *sizeless) {
    tb_cache_level level = {0};
    for (hwloc_obj_t cache = NULL; (cache = next_of(topology, cpus, type, cache));) {
        int64_t size = (int64_t)cache->attr->cache.size;
        *sizeless |= !size;
        if (size && (!level.smallest || size < level.smallest))
            level.smallest = size;
        level.total += size;
        level.line = (int)cache->attr->cache.linesize;
    }
    return level;
}

static int physical_cores(hwloc_topology_t topology, hwloc_const_cpuset_t cpus) {
    int cores = 0;
    for (hwloc_obj_t core = NULL; (core = next_of(topology, cpus, HWLOC_OBJ_CORE, core));)
        cores++;
    return cores ? cores : hwloc_bitmap_weight(cpus);
}

tb_caches tb_host_caches(struct hwloc_topology *topology, const struct hwloc_bitmap_s *cpus) {
    bool sizeless = false, l1_sizeless = false;
    tb_caches c = {
        .l1 = level_of(topology, cpus, HWLOC_OBJ_L1CACHE, &l1_sizeless),
        .l2 = level_of(topology, cpus, HWLOC_OBJ_L2CACHE, &sizeless),
        .l3 = level_of(topology, cpus, HWLOC_OBJ_L3CACHE, &sizeless),
    };
    c.capacity =
        c.l2.total + c.l3.total + level_of(topology, cpus, HWLOC_OBJ_L4CACHE, &sizeless).total;
    c.assumed = sizeless || !c.capacity;
    if (c.assumed)
        c.capacity +=
            tb_max((int64_t)physical_cores(topology, cpus) * AMPLE_PER_CORE, AMPLE_AT_LEAST);
    return c;
}

tb_target tb_target_host(struct hwloc_topology *topology, const struct hwloc_bitmap_s *cpus) {
    tb_caches c = tb_host_caches(topology, cpus);
    int64_t l2_total = c.l2.total ? c.l2.total : (int64_t)physical_cores(topology, cpus) * USUAL_L2;
    return (tb_target){
        .name = "host",
        .is_host = true,
        .generation = &tb_generations[TB_GEN_HOST],
        .cores = (int)tb_min(tb_max(hwloc_bitmap_weight(cpus), 1), TB_MAX_CORES),
        .ub_bytes = c.l2.smallest ? c.l2.smallest : USUAL_L2,
        .block_bytes = 32,
        .burst_bytes = (int)tb_max(c.l1.line, USUAL_LINE),
        .partial_blocks = true,
        .bf16 = true,
        .l1_bytes = c.l1.smallest ? c.l1.smallest : USUAL_L1,
        .shared_cache_bytes = c.l3.total ? c.l3.total : l2_total,
    };
}
