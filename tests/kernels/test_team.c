/* Pinning on this machine, read back from the kernel. tests/e2e/pinning.bats has the cases that
 * need an environment of their own. */
#include <omp.h>
#include <sched.h>

#include "kernels/model/team.h"
#include "kernels/model/threads.h"
#include "tests/support/unit.h"

static tb_team team;

static void pin(int threads, tb_pin how) {
    tb_error error;
    assert_true(tb_team_pin(tb_this_machine(), threads, how, &team, &error));
    assert_int_equal(team.threads, threads);
}

/* In a later parallel region, each thread may use this many CPUs, and its own among them. */
static void expect_masks(int threads, int cpus_each) {
    int right = 0;
#pragma omp parallel num_threads(threads) reduction(+ : right)
    {
        cpu_set_t mask;
        right = !sched_getaffinity(0, sizeof mask, &mask) && CPU_COUNT(&mask) == cpus_each &&
                CPU_ISSET(team.cpus[omp_get_thread_num()], &mask);
    }
    assert_int_equal(right, threads);
}

static void a_team_that_shrinks_and_grows_is_pinned_again(void **state) {
    (void)state;
    static const int sizes[] = {4, 2, 4, 1, 5};
    for (int i = 0; i < 5; i++) {
        int wanted[5];
        pin(sizes[i], TB_PIN_COMPACT);
        assert_true(team.pinned);
        assert_true(tb_place(tb_this_machine(), TB_PIN_COMPACT, sizes[i], wanted));
        assert_memory_equal(team.cpus, wanted, sizes[i] * sizeof *wanted);
        expect_masks(sizes[i], 1);
    }
}

static void none_gives_every_usable_cpu_back(void **state) {
    (void)state;
    pin(2, TB_PIN_SCATTER);
    pin(3, TB_PIN_NONE);
    assert_false(team.pinned);
    expect_masks(3, tb_this_machine()->host.cores);
}

static void a_dynamic_team_does_not_shrink(void **state) {
    (void)state;
    omp_set_dynamic(1);
    pin((int)tb_min(tb_this_machine()->host.cores + 2, TB_MAX_THREADS), TB_PIN_COMPACT);
}

static void a_smaller_team_is_refused(void **state) {
    (void)state;
    tb_error error;
    omp_set_max_active_levels(0);
    assert_false(tb_team_pin(tb_this_machine(), 2, TB_PIN_COMPACT, &team, &error));
    omp_set_max_active_levels(1);
    assert_contains(error.message, "1 of 2 threads");
}

static void stack_sizes_read_as_openmp_reads_them(void **state) {
    (void)state;
    assert_int_equal(tb_stack_bytes("32"), 32 << 10);
    assert_int_equal(tb_stack_bytes(" 10 m "), 10 << 20);
    assert_int_equal(tb_stack_bytes("70000B"), 70000);
    assert_int_equal(tb_stack_bytes("2 MB"), 0);
    assert_int_equal(tb_stack_bytes("99999999999999G"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_that_shrinks_and_grows_is_pinned_again),
        cmocka_unit_test(none_gives_every_usable_cpu_back),
        cmocka_unit_test(a_dynamic_team_does_not_shrink),
        cmocka_unit_test(a_smaller_team_is_refused),
        cmocka_unit_test(stack_sizes_read_as_openmp_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
