#include "kernels/model/placement.h"

#include <hwloc.h>

typedef struct {
    hwloc_bitmap_t open;  /* the CPUs on offer: at most one of each core */
    hwloc_bitmap_t taken; /* by earlier threads */
} progress;

static int count_within(hwloc_const_bitmap_t set, hwloc_const_bitmap_t within) {
    int count = 0;
    for (int cpu = hwloc_bitmap_first(within); cpu >= 0; cpu = hwloc_bitmap_next(within, cpu))
        count += hwloc_bitmap_isset(set, cpu);
    return count;
}

static bool offer_a_cpu_of_each_core(const tb_machine *machine, progress *p) {
    hwloc_obj_t pu = NULL;
    while ((pu = hwloc_get_next_obj_by_type(machine->topology, HWLOC_OBJ_PU, pu))) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine->topology, HWLOC_OBJ_CORE, pu);
        if (hwloc_bitmap_isset(machine->cpus, pu->os_index) &&
            !hwloc_bitmap_isset(p->taken, pu->os_index) &&
            !(core && hwloc_bitmap_intersects(core->cpuset, p->open)) &&
            hwloc_bitmap_set(p->open, pu->os_index))
            return false;
    }
    return true;
}

/* Walks down to an open CPU, through the first child that has one or through the least busy. */
static int choose(hwloc_obj_t parent, tb_pin pin, const progress *p) {
    hwloc_obj_t best = NULL;
    for (hwloc_obj_t child = parent->first_child; child; child = child->next_sibling) {
        if (!hwloc_bitmap_intersects(child->cpuset, p->open))
            continue;
        if (!best || (pin == TB_PIN_SCATTER &&
                      count_within(p->taken, child->cpuset) < count_within(p->taken, best->cpuset)))
            best = child;
    }
    return best ? choose(best, pin, p) : (int)parent->os_index;
}

bool tb_place(const tb_machine *machine, tb_pin pin, int threads, int *cpus) {
    int usable = hwloc_bitmap_weight(machine->cpus);
    progress p = {hwloc_bitmap_alloc(), hwloc_bitmap_alloc()};
    bool ok = p.open && p.taken;
    for (int t = 0; ok && t < threads; t++) {
        if (t >= usable) {
            cpus[t] = cpus[t - usable];
            continue;
        }
        ok = !hwloc_bitmap_iszero(p.open) || offer_a_cpu_of_each_core(machine, &p);
        cpus[t] = choose(hwloc_get_root_obj(machine->topology), pin, &p);
        ok = ok && !hwloc_bitmap_clr(p.open, cpus[t]) && !hwloc_bitmap_set(p.taken, cpus[t]);
    }
    hwloc_bitmap_free(p.open);
    hwloc_bitmap_free(p.taken);
    return ok;
}
