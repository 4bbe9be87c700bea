/* The caches of synthetic machines. */
#include <hwloc.h>

#include "tests/support/unit.h"
#include "tiling/target.h"

enum { MIB = 1 << 20 };

static tb_caches caches_of(const char *description, const char *usable) {
    hwloc_topology_t topology;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    assert_int_equal(hwloc_topology_init(&topology), 0);
    assert_int_equal(hwloc_topology_set_synthetic(topology, description), 0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    assert_int_equal(hwloc_bitmap_list_sscanf(cpus, usable), 0);
    tb_caches caches = tb_host_caches(topology, cpus);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);
    return caches;
}

static void a_shared_cache_counts_once(void **state) {
    (void)state;
    const char *smt = "pack:2 l3:1(size=8388608) l2:2(size=1048576) core:1 pu:2";
    assert_int_equal(caches_of(smt, "0-7").capacity, 20 * MIB);
    assert_int_equal(caches_of(smt, "0-1").capacity, 9 * MIB);
    assert_false(caches_of(smt, "0-7").assumed);
    assert_int_equal(caches_of("l2:2(size=2097152) core:4 pu:1", "0-7").capacity, 4 * MIB);
}

static void unreported_caches_are_taken_to_be_large(void **state) {
    (void)state;
    assert_true(caches_of("core:2 pu:1", "0-1").assumed);
    assert_int_equal(caches_of("core:2 pu:1", "0-1").capacity, 64 * MIB);
    assert_int_equal(caches_of("l1:64(size=65536) core:1 pu:2", "0-127").capacity, 256 * MIB);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_cache_counts_once),
        cmocka_unit_test(unreported_caches_are_taken_to_be_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
