/* Rounds and flags, on an operator whose time the test dictates and a /sys that it writes. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "bench/axes/axes.h"
#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/measure/measure.h"
#include "bench/measure/timer.h"
#include "tests/support/unit.h"

static char root[] = "/tmp/tilebench-test-XXXXXX";

static void put(const char *name, const char *text) {
    char *path = format_text("%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    free(path);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int make_root(void **state) {
    (void)state;
    strcpy(strrchr(root, '-'), "-XXXXXX"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    system_root = mkdtemp(root);
    return !system_root;
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void limits_come_from_the_tightest_group_above(void **state) {
    (void)state;
    assert_true(cpu_quota() == 0 && !throttled_periods() && !has_huge_pages());
    put("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\n");
    assert_int_equal(free_memory(), 800 * 1024);

    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/job/memory.max", "500000\n");
    put("sys/fs/cgroup/job/memory.stat", "anon 100000\nfile 300000\n");
    put("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
    put("sys/fs/cgroup/job/cpu.stat", "nr_periods 9\nnr_throttled 4\n");
    assert_int_equal(free_memory(), 400000);
    assert_true(cpu_quota() == 1.5);
    assert_int_equal(throttled_periods(), 4);

    put("proc/self/cgroup", "5:cpuset:/\n4:memory:/job\n3:cpu,cpuacct:/hidden\n");
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "300000\n");
    put("sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(free_memory(), 200000);
    assert_true(cpu_quota() == 0.5);
}

static void count_and_sleep(void *calls) {
    ++*(int *)calls;
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void the_timer_counts_wall_time_and_can_run_again(void **state) {
    (void)state;
    for (int wanted = 1; wanted <= 3; wanted++) {
        int calls = 0;
        double start = seconds_now(), seconds = time_calls(count_and_sleep, &calls, wanted);
        assert_int_equal(calls, wanted);
        assert_true(seconds >= 1e-3 && seconds * wanted <= seconds_now() - start);
    }
}

static void (*disturb)(void);
static int calls_made;

static void disturbed_add(tb_core *core, const tb_tile *tile) {
    tb_op_find("add")->compute(core, tile);
    calls_made++;
    disturb();
}

/* Measures one point of one tile, and returns its flags. */
static unsigned measure_with(void (*disturbance)(void), int most_rounds, double fill_s,
                             int *rounds) {
    tb_op op = *tb_op_find("add");
    op.compute = disturbed_add;
    disturb = disturbance;
    axes a = {.defaults = {[AXIS_CORES] = "1"}};
    assert_true(axes_expand(&a, &(tb_error){""}));
    workload w = workload_of(&op, TB_F32, (extents){1, {64}});
    settings s = {.repetitions = 4,
                  .noisy_repetitions = most_rounds,
                  .max_repetitions = 2 * most_rounds,
                  .min_time_s = 1e-6,
                  .criteria = USUAL_CRITERIA};
    batch b;
    batch_start(&b, &w, &s);
    b.fill_s = fill_s;
    const point *p = &batch_add(&b, a.configurations)->point;
    batch_measure(&b);
    assert_int_equal(p->status, STATUS_OK);
    assert_int_equal(p->limit_samples_s.count, p->samples_s.count);
    assert_int_equal(p->probe_samples_s.count, p->samples_s.count);
    *rounds = p->samples_s.count;
    unsigned flags = p->flags;
    batch_free(&b);
    axes_free(&a);
    return flags;
}

static void sleep_unevenly(void) {
    nanosleep(&(struct timespec){.tv_nsec = 100000L << 3 * (calls_made / 2 % 3)}, NULL);
}

static void a_noisy_workload_gets_more_rounds_up_to_the_cap(void **state) {
    (void)state;
    int rounds;
    assert_true(measure_with(sleep_unevenly, 7, 0, &rounds) & FLAG_NOISY);
    assert_int_equal(rounds, 7);
}

static void a_quick_workload_fills_its_time_up_to_the_cap(void **state) {
    (void)state;
    int rounds;
    measure_with(sleep_unevenly, 5, 1000, &rounds);
    assert_int_equal(rounds, 10);
}

static void steadiness_is_judged_without_outliers(void **state) {
    (void)state;
    double times[] = {1, 1.01, 0.99, 1, 9, 1.02, 1, 0.98, 1, 1.01};
    assert_false(is_noisy(&(runner){.times = times, .count = 10}));
    times[0] = times[1] = times[2] = 2;
    assert_true(is_noisy(&(runner){.times = times, .count = 10}));
}

static void get_throttled_and_wait(void) {
    char text[64];
    snprintf(text, sizeof text, "nr_throttled %d\n", calls_made);
    put("sys/fs/cgroup/cpu.stat", text);
    snprintf(text, sizeof text, "1 %d000000000 1\n", calls_made);
    put("proc/thread-self/schedstat", text);
}

static void disturbances_are_flagged(void **state) {
    (void)state;
    put("proc/self/cgroup", "0::/\n");
    int cpu = pin_team(1, TB_PIN_COMPACT, &(tb_error){""})->cpus[0], rounds;
    char *governor = format_text("sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
    put(governor, "performance\n");
    assert_false(frequency_scales(cpu));
    put(governor, "schedutil\n");
    free(governor);
    assert_int_equal(measure_with(get_throttled_and_wait, 4, 0, &rounds) & ~FLAG_NOISY,
                     FLAG_THROTTLED | FLAG_OVERSUBSCRIBED | FLAG_FREQUENCY_SCALING);
}

static void each_round_has_a_new_order_that_follows_the_seed(void **state) {
    (void)state;
    runner runners[8], *a[8], *b[8];
    for (int i = 0; i < 8; i++)
        a[i] = b[i] = &runners[i];
    generator first = {.seed = 5}, second = {.seed = 5};
    unsigned leaders = 0;
    for (int round = 0; round < 100; round++) {
        shuffle_runners(a, 8, &first);
        shuffle_runners(b, 8, &second);
        assert_memory_equal(a, b, sizeof a);
        leaders |= 1U << (a[0] - runners);
    }
    assert_int_equal(leaders, 0xff);
}

#define IN_OWN_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_OWN_ROOT(limits_come_from_the_tightest_group_above),
        IN_OWN_ROOT(a_noisy_workload_gets_more_rounds_up_to_the_cap),
        IN_OWN_ROOT(disturbances_are_flagged),
        cmocka_unit_test(the_timer_counts_wall_time_and_can_run_again),
        cmocka_unit_test(a_quick_workload_fills_its_time_up_to_the_cap),
        cmocka_unit_test(steadiness_is_judged_without_outliers),
        cmocka_unit_test(each_round_has_a_new_order_that_follows_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
