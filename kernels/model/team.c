#include "kernels/model/team.h"

#include <hwloc.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

static bool bind_to_cpu(hwloc_topology_t topology, int cpu) {
    hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(topology, cpu);
    return !hwloc_set_cpubind(topology, pu->cpuset, HWLOC_CPUBIND_THREAD);
}

bool tb_team_pin(const tb_machine *machine, int threads, tb_pin pin, tb_team *team,
                 tb_error *error) {
    int wanted[TB_MAX_THREADS];
    if (!tb_place(machine, pin, threads, wanted))
        return tb_fail(error, "out of memory");

    /* On a synthetic topology, binding reports success and does nothing. */
    atomic_bool pinned = pin != TB_PIN_NONE && hwloc_topology_is_thissystem(machine->topology);
    atomic_int started = 0; /* with a reduction, clang would export the name of its lock */
    omp_set_dynamic(0);
#pragma omp parallel num_threads(threads)
    {
        int t = omp_get_thread_num();
        if (pin == TB_PIN_NONE)
            hwloc_set_cpubind(machine->topology, machine->cpus, HWLOC_CPUBIND_THREAD);
        else if (!bind_to_cpu(machine->topology, wanted[t]))
            pinned = false;
        team->cpus[t] = sched_getcpu();
        if (team->cpus[t] != wanted[t])
            pinned = false;
        started++;
    }
    team->threads = started;
    team->pinned = pinned;
    return team->threads == threads ||
           tb_fail(error,
                   "OpenMP started %d of %d threads; ask for fewer, or unset OMP_THREAD_LIMIT and "
                   "OMP_MAX_ACTIVE_LEVELS",
                   team->threads, threads);
}
