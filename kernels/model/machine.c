#include "kernels/model/machine.h"

#include <hwloc.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static tb_machine machine;
static hwloc_bitmap_t every_kind; /* the usable CPUs, fast and slow */
static bool one_kind;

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

#if HWLOC_API_VERSION >= 0x20400
static const char *kind_info(int kind, const char *name) {
    unsigned count = 0;
    struct hwloc_info_s *infos;
    hwloc_cpukinds_get_info(machine.topology, kind, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (!strcmp(infos[i].name, name))
            return infos[i].value;
    return NULL;
}

/* hwloc also makes a kind of the few cores that may boost a little higher than their twins. */
static bool is_as_fast(int kind, int fastest) {
    const char *ours = kind_info(kind, "CoreType"), *best = kind_info(fastest, "CoreType");
    if (ours && best)
        return !strcmp(ours, best);
    static const char *const measures[] = {"LinuxCapacity", "FrequencyMaxMHz"};
    bool measured = false;
    for (int i = 0; i < 2; i++) {
        if (!(ours = kind_info(kind, measures[i])) || !(best = kind_info(fastest, measures[i])))
            continue;
        if (strtod(ours, NULL) < 0.9 * strtod(best, NULL))
            return false;
        measured = true;
    }
    return measured;
}

/* hwloc lists the kinds from slowest to fastest. */
static void drop_slower_kinds(hwloc_bitmap_t cpus) {
    hwloc_bitmap_t members = hwloc_bitmap_alloc();
    int fastest = -1;
    for (int kind = hwloc_cpukinds_get_nr(machine.topology, 0) - 1; members && kind >= 0; kind--) {
        if (hwloc_cpukinds_get_info(machine.topology, kind, members, NULL, NULL, NULL, 0) ||
            !hwloc_bitmap_intersects(members, cpus))
            continue;
        if (fastest < 0)
            fastest = kind;
        else if (!is_as_fast(kind, fastest))
            hwloc_bitmap_andnot(cpus, cpus, members);
    }
    hwloc_bitmap_free(members);
}
#else
static void drop_slower_kinds(hwloc_bitmap_t cpus) {
    (void)cpus;
}
#endif

static void describe(void) {
    hwloc_bitmap_copy(machine.cpus, every_kind);
    if (one_kind)
        drop_slower_kinds(machine.cpus);
    machine.slower_cpus = hwloc_bitmap_weight(every_kind) - hwloc_bitmap_weight(machine.cpus);
    machine.host = tb_target_host(machine.topology, machine.cpus);
    machine.caches = tb_host_caches(machine.topology, machine.cpus);
}

/* Left alone, discovery on x86 moves the calling thread from CPU to CPU. */
static int leave_binding_alone(hwloc_topology_t topology) {
#if HWLOC_API_VERSION >= 0x20500
    return hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#else
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    return 0; /* that fails where there is no such component */
#endif
}

static void load(void) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return;
    every_kind = hwloc_bitmap_alloc();
    if (every_kind && !leave_binding_alone(topology) && !hwloc_topology_load(topology) &&
        find_usable_cpus(topology, every_kind) && (machine.cpus = hwloc_bitmap_dup(every_kind))) {
        machine.topology = topology;
        describe();
        return;
    }
    hwloc_bitmap_free(every_kind);
    hwloc_topology_destroy(topology);
}

const tb_machine *tb_this_machine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return machine.topology ? &machine : NULL;
}

void tb_machine_keep_fastest(bool fastest_only) {
    one_kind = fastest_only;
    if (machine.topology)
        describe();
}
