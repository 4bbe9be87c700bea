/* The order of CPUs, on synthetic machines with SMT, NUMA and several packages. */
#include <hwloc.h>
#include <stdio.h>

#include "kernels/model/placement.h"
#include "tests/support/unit.h"

static void expect_order(const char *description, const char *usable, tb_pin pin, int threads,
                         const char *expected) {
    tb_machine machine = {.cpus = hwloc_bitmap_alloc()};
    assert_int_equal(hwloc_topology_init(&machine.topology), 0);
    assert_int_equal(hwloc_topology_set_synthetic(machine.topology, description), 0);
    assert_int_equal(hwloc_topology_load(machine.topology), 0);
    assert_int_equal(hwloc_bitmap_list_sscanf(machine.cpus, usable), 0);

    int cpus[32];
    char order[128], *end = order;
    assert_true(tb_place(&machine, pin, threads, cpus));
    for (int t = 0; t < threads; t++)
        end += sprintf(end, " %d", cpus[t]);
    assert_string_equal(order + 1, expected);
    hwloc_bitmap_free(machine.cpus);
    hwloc_topology_destroy(machine.topology);
}

static void cores_come_before_their_siblings(void **state) {
    (void)state;
    expect_order("pack:2 core:2 pu:2", "0-7", TB_PIN_COMPACT, 8, "0 2 4 6 1 3 5 7");
    expect_order("pack:2 core:2 pu:2", "0-7", TB_PIN_SCATTER, 8, "0 4 2 6 1 5 3 7");
}

static void siblings_may_be_numbered_far_apart(void **state) {
    (void)state;
    const char *machine = "pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)";
    expect_order(machine, "0-7", TB_PIN_COMPACT, 8, "0 1 2 3 4 5 6 7");
    expect_order(machine, "0-7", TB_PIN_SCATTER, 4, "0 2 1 3");
}

static void scatter_takes_turns_among_packages_nodes_and_caches(void **state) {
    (void)state;
    const char *machine = "pack:2 numa:2 l3:2 core:2 pu:1";
    expect_order(machine, "0-15", TB_PIN_SCATTER, 9, "0 8 4 12 2 10 6 14 1");
    expect_order(machine, "0-15", TB_PIN_COMPACT, 5, "0 1 2 3 4");
    expect_order("pack:8 core:4 pu:2", "0-63", TB_PIN_SCATTER, 9, "0 8 16 24 32 40 48 56 2");
}

static void only_usable_cpus_are_taken(void **state) {
    (void)state;
    expect_order("pack:2 core:2 pu:2", "1,4-6", TB_PIN_COMPACT, 4, "1 4 6 5");
    expect_order("pack:2 core:2 pu:2", "3", TB_PIN_SCATTER, 2, "3 3");
}

static void no_cpu_repeats_until_all_are_taken(void **state) {
    (void)state;
    expect_order("pack:2 core:3 pu:1", "0-3", TB_PIN_SCATTER, 9, "0 3 1 2 0 3 1 2 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores_come_before_their_siblings),
        cmocka_unit_test(siblings_may_be_numbered_far_apart),
        cmocka_unit_test(scatter_takes_turns_among_packages_nodes_and_caches),
        cmocka_unit_test(only_usable_cpus_are_taken),
        cmocka_unit_test(no_cpu_repeats_until_all_are_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
