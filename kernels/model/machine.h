/* This machine, as hwloc sees it. */
#ifndef KERNELS_MODEL_MACHINE_H
#define KERNELS_MODEL_MACHINE_H

#include "tilebench/policy.h"

typedef struct {
    struct hwloc_topology *topology;
    struct hwloc_bitmap_s *cpus; /* usable: those that cpusets and taskset leave us */
    tb_target host;
} tb_machine;

/* Loaded at the first call, from any thread, and kept. NULL if hwloc fails. */
const tb_machine *tb_this_machine(void);

#endif
