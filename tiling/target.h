/* The machines that can be modelled: built-in chips, platform files and the host. */
#ifndef TILING_TARGET_H
#define TILING_TARGET_H

#include "tiling/generation.h"

struct hwloc_topology;
struct hwloc_bitmap_s;

/* The built-in chip at this index, or NULL past the last. */
const tb_target *tb_chip_at(int index);

/* By name, in any letter case; NULL if there is none. */
const tb_target *tb_chip_find(const char *name);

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

/* The host that these CPUs of the topology make up. */
tb_target tb_target_host(struct hwloc_topology *topology, const struct hwloc_bitmap_s *cpus);

/* Reads a platform .ini file. The target borrows `path` as its name. */
bool tb_target_read(const char *path, tb_target *target, tb_error *error);

/* A chip as a platform file, with its cost model's values. The caller frees it. */
char *tb_target_text(const tb_target *target);

#endif
