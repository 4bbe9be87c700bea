/* This machine, as hwloc sees it. */
#ifndef KERNELS_MODEL_MACHINE_H
#define KERNELS_MODEL_MACHINE_H

#include "tiling/target.h"

typedef struct {
    struct hwloc_topology *topology;
    struct hwloc_bitmap_s *cpus; /* usable: those that cpusets and taskset leave us */
    tb_target host;
    tb_caches caches;
    int slower_cpus; /* left out of `cpus` by tb_machine_keep_fastest() */
} tb_machine;

/* Loaded at the first call, from any thread, and kept. NULL if hwloc fails. */
const tb_machine *tb_this_machine(void);

/* On a CPU with fast and slow cores, whether this machine has only the fastest usable kind. It
 * starts with all. No job may be planned or run meanwhile. hwloc tells kinds apart since 2.4. */
void tb_machine_keep_fastest(bool fastest_only);

#endif
