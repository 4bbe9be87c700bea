#include "kernels/model/machine.h"

#include <hwloc.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

#include "tiling/target.h"

static tb_machine machine;

/* Under OMP_PROC_BIND or OMP_PLACES, libgomp narrows the affinity before main(). Its places still
 * hold the CPUs that the process started with. */
static void add_openmp_places(hwloc_bitmap_t cpus) {
    for (int place = 0; place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place);
        int *ids = calloc(count, sizeof *ids);
        if (!ids)
            return;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(cpus, ids[i]);
        free(ids);
    }
}

/* hwloc's allowed set follows cpusets but not taskset. */
static bool find_usable_cpus(hwloc_topology_t topology, hwloc_bitmap_t cpus) {
    if (hwloc_get_cpubind(topology, cpus, HWLOC_CPUBIND_PROCESS))
        hwloc_bitmap_fill(cpus);
    add_openmp_places(cpus);
    return !hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_allowed_cpuset(topology)) &&
           !hwloc_bitmap_iszero(cpus);
}

static void load(void) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    /* Without this flag, discovery moves the calling thread from CPU to CPU. */
    if (cpus && !hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) &&
        !hwloc_topology_load(topology) && find_usable_cpus(topology, cpus)) {
        machine = (tb_machine){topology, cpus, tb_target_host(topology, cpus)};
        return;
    }
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);
}

const tb_machine *tb_this_machine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return machine.topology ? &machine : NULL;
}
