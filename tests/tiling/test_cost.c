/* The cost model, against the published timings and against physics. */
#include <math.h>

#include "tests/tiling/plans.h"
#include "tiling/cost.h"

static tb_estimate estimate(tb_footprint f, tb_tiling tiling) {
    tb_plan plan = sound_plan(&f, &tiling);
    return tb_plan_estimate(&f, &tiling, &plan);
}

static tb_estimate on_910b1(tb_footprint f, const char *policy, int cores, int64_t tile,
                            int buffers) {
    return estimate(f, tiling_of("ascend910b1", policy, cores, tile, buffers));
}

static void expect_near(double value, double expected, double share) {
    if (!(fabs(value / expected - 1) <= share))
        fail_msg("%g is not within %g%% of %g", value, 100 * share, expected);
}

static void published_timings_come_within_a_tenth_and_in_order(void **state) {
    (void)state;
    const struct {
        int cores, tile, buffers;
        double us;
    } published[] = {
        {1, 8192, 1, 6910}, {48, 8192, 1, 307}, {48, 32768, 1, 269}, {48, 32768, 2, 264}};
    const char *const policies[] = {"auto", "balanced", "ceil", "coarse", "cyclic"};
    for (size_t p = 0; p < COUNT_OF(policies); p++) {
        double before = INFINITY;
        for (size_t i = 0; i < COUNT_OF(published); i++) {
            double us = on_910b1(add_of(64 * MEGA, F16), policies[p], published[i].cores,
                                 published[i].tile, published[i].buffers)
                            .flushed_us;
            expect_near(us, published[i].us, 0.10);
            assert_true(us < before);
            before = us;
        }
    }
}

static void single_copies_follow_the_published_rates(void **state) {
    (void)state;
    const struct {
        const char *chip;
        int kib;
        double in_gib_s, out_gib_s;
    } rates[] = {{"ascend910b1", 1, 7.29, 11.39},   {"ascend910b1", 8, 42.74, 57.84},
                 {"ascend910b1", 16, 67.99, 86.85}, {"ascend910b1", 64, 77.05, 110.66},
                 {"ascend950pr", 2, 14.50, 11.26},  {"ascend950pr", 32, 93.62, 72.87}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        int bytes = rates[i].kib << 10;
        tb_estimate e =
            estimate(elementwise(bytes, 1, I8, I8), tiling_of(rates[i].chip, "ceil", 1, bytes, 1));
        expect_near(bytes / 0x1p30 / (e.copy_in_us * 1e-6), rates[i].in_gib_s, 0.06);
        expect_near(bytes / 0x1p30 / (e.copy_out_us * 1e-6), rates[i].out_gib_s, 0.06);
    }
}

static void time_grows_with_size_and_never_beats_the_memory(void **state) {
    (void)state;
    for (int inputs = 1; inputs <= 3; inputs++) {
        double before = 0;
        for (int64_t n = MEGA; n <= 128 * MEGA; n *= 2) {
            tb_footprint f = elementwise(n, inputs, F32, F32);
            double us = on_910b1(f, "auto", 48, 0, 2).flushed_us;
            assert_true(us > 1.3 * before);
            assert_true(us > 1 + f.bytes_read / 1.6e6);
            assert_true(us < 8 + (f.bytes_read + f.bytes_written) / 1.2e6);
            before = us;
        }
    }
}

static void the_l2_holds_back_only_output_that_fits(void **state) {
    (void)state;
    tb_footprint small = add_of(MEGA, F32), huge = add_of(1024 * MEGA, F32),
                 in_place = elementwise(48 * MEGA, 1, F32, F32);
    in_place.in_place = true;
    for (int i = 0; tb_chip_at(i); i++) {
        tb_tiling tiling = tiling_of(tb_chip_at(i)->name, "auto", tb_chip_at(i)->cores, 0, 2);
        tb_estimate fits = estimate(add_of(MEGA / 4, F32), tiling), spills = estimate(huge, tiling);
        expect_near(fits.flushed_us, tb_partly_cold_us(&fits, tiling.target, 2.0 / 3), 1e-9);
        expect_near(spills.flushed_us, spills.total_us, 0.01);
    }
    tb_estimate e = on_910b1(in_place, "auto", 48, 0, 2);
    expect_near(e.flushed_us, tb_partly_cold_us(&e, tb_chip_find("ascend910b1"), 0.5), 1e-9);
    /* These two chips differ only in their clocks. */
    expect_near(on_910b1(small, "auto", 48, 0, 2).total_us,
                estimate(small, tiling_of("ascend910b2", "auto", 48, 0, 2)).total_us, 0.03);
}

static void warm_operands_help_as_far_as_the_l2_holds_them(void **state) {
    (void)state;
    tb_tiling tiling = tiling_of("ascend910b4", "auto", 40, 0, 2);
    tb_estimate fits = estimate(add_of(4 * MEGA, F32), tiling);
    tb_estimate huge = estimate(add_of(1024 * MEGA, F32), tiling);
    assert_true(fits.warm_us < fits.total_us / 3 && fits.warm_us > fits.core_us);
    expect_near(huge.warm_us, huge.total_us, 0.01);
    expect_near(tb_partly_cold_us(&fits, tiling.target, 0), fits.warm_us, 1e-12);
    expect_near(tb_partly_cold_us(&fits, tiling.target, 1), fits.total_us, 1e-12);
}

static void each_core_adds_to_the_launch(void **state) {
    (void)state;
    tb_footprint f = add_of(48 * 256, F16);
    const tb_share share = {0, 256, 256, 256};
    const tb_target *chip = tb_chip_find("ascend910b2");
    double each = (tb_share_estimate(&f, chip, 2, 48, &share).total_us -
                   tb_share_estimate(&f, chip, 2, 1, &share).total_us) /
                  47;
    assert_true(each > 0.084 && each < 0.161);
}

static void a_second_buffer_hides_the_vector_work(void **state) {
    (void)state;
    tb_footprint f = add_of(16 * MEGA, F16);
    f.vector_steps = 8;
    tb_estimate one = on_910b1(f, "ceil", 1, 32768, 1), two = on_910b1(f, "ceil", 1, 32768, 2);
    expect_near(one.core_us, one.copy_in_us + one.vector_us, 0.01);
    expect_near(two.core_us, two.copy_in_us, 0.01);
}

static void unaligned_copies_cost_what_the_chip_charges(void **state) {
    (void)state;
    tb_footprint f = add_of(MEGA, F16);
    const tb_share aligned = {0, MEGA, 4096, 4096}, shifted = {16, MEGA, 4096, 4096};
    const struct {
        const char *chip;
        double ratio;
    } cases[] = {{"ascend910b2", 1.28}, {"ascend950pr", 1.02}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const tb_target *chip = tb_chip_find(cases[i].chip);
        expect_near(tb_share_estimate(&f, chip, 2, 1, &shifted).copy_in_us,
                    cases[i].ratio * tb_share_estimate(&f, chip, 2, 1, &aligned).copy_in_us, 1e-9);
    }
}

static void the_bottleneck_is_named(void **state) {
    (void)state;
    tb_footprint f = add_of(64 * MEGA, F16), heavy = f, widening = elementwise(MEGA, 1, I8, I8);
    heavy.vector_steps = 100;
    widening.slots[1].bits = 32;
    assert_contains(on_910b1(add_of(100, F16), "auto", 48, 0, 2).bottleneck,
                    "longer than the work");
    tb_estimate many = on_910b1(add_of(16384, F16), "balanced", 48, 0, 2);
    assert_contains(many.bottleneck, "fewer would be faster");
    assert_true(on_910b1(add_of(16384, F16), "balanced", 24, 0, 2).total_us < many.total_us);
    assert_contains(on_910b1(f, "auto", 48, 0, 2).bottleneck, "memory");
    assert_contains(on_910b1(f, "auto", 48, 256, 2).bottleneck, "short copies");
    assert_contains(on_910b1(f, "auto", 1, 16384, 2).bottleneck, "copies in, while half");
    assert_contains(on_910b1(widening, "ceil", 1, 0, 2).bottleneck, "copies out");
    assert_contains(on_910b1(heavy, "auto", 48, 0, 2).bottleneck, "vector");
}

static void only_the_chip_with_timings_is_calibrated(void **state) {
    (void)state;
    const tb_target *chip;
    for (int i = 0; (chip = tb_chip_at(i)); i++)
        assert_int_equal(
            estimate(add_of(MEGA, F16), tiling_of(chip->name, "auto", 1, 0, 2)).calibrated,
            !strcmp(chip->name, "ascend910b1"));
}

static double best_of_the_rest(const tb_footprint *f, tb_tiling tiling) {
    double best = INFINITY;
    for (; tiling.cores > 0; tiling.cores -= 1 + tiling.cores / 8) {
        for (int policy = 0; (tiling.policy = tb_policy_at(policy)) != &tb_policy_auto; policy++) {
            for (tiling.tile_bytes = 0; tiling.tile_bytes <= 128 << 10;
                 tiling.tile_bytes = tb_max(2 * tiling.tile_bytes, 512)) {
                tb_plan plan = empty_plan();
                tb_error why_not;
                if (tb_plan_make(f, &tiling, &plan, &why_not))
                    best = fmin(best, tb_plan_estimate(f, &tiling, &plan).total_us);
            }
        }
    }
    return best;
}

static void auto_ties_with_the_best_that_the_model_knows(void **state) {
    (void)state;
    generator g = {.seed = 7};
    for (int round = 0; round < 400; round++) {
        int size = 1 << random_between(&g, 0, 3), inputs = random_between(&g, 1, 2);
        int64_t n = random_between(&g, 1, INT64_C(1) << random_between(&g, 8, 28));
        tb_footprint f = elementwise(n, inputs, size, round % 3 ? size : 1);
        f.vector_steps = random_between(&g, 1, 8);
        const tb_target *chip = tb_chip_at(round % 7);
        tb_tiling tiling = tiling_of(chip->name, "auto", chip->cores, 0, 1 + round % 2);
        double us = estimate(f, tiling).total_us, best = best_of_the_rest(&f, tiling);
        if (us > 1.03 * best)
            fail_msg("round %d: auto takes %g us, and the best %g", round, us, best);
    }
}

static void a_plan_takes_as_long_as_its_slowest_share(void **state) {
    (void)state;
    /* Equal shares, of which only the first starts on a burst. */
    for (int blocks = 1; blocks <= 40; blocks++) {
        tb_footprint f = add_of(INT64_C(8) * 16 * blocks, F16);
        tb_tiling tiling = tiling_of("ascend910b1", "balanced", 8, 512, 2);
        tb_plan plan = sound_plan(&f, &tiling);
        double slowest = 0;
        for (int i = 0; i < plan.cores; i++)
            slowest =
                fmax(slowest,
                     tb_share_estimate(&f, tiling.target, 2, plan.cores, &plan.shares[i]).total_us);
        expect_near(tb_plan_estimate(&f, &tiling, &plan).total_us, slowest, 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_timings_come_within_a_tenth_and_in_order),
        cmocka_unit_test(single_copies_follow_the_published_rates),
        cmocka_unit_test(time_grows_with_size_and_never_beats_the_memory),
        cmocka_unit_test(the_l2_holds_back_only_output_that_fits),
        cmocka_unit_test(warm_operands_help_as_far_as_the_l2_holds_them),
        cmocka_unit_test(each_core_adds_to_the_launch),
        cmocka_unit_test(a_second_buffer_hides_the_vector_work),
        cmocka_unit_test(unaligned_copies_cost_what_the_chip_charges),
        cmocka_unit_test(a_plan_takes_as_long_as_its_slowest_share),
        cmocka_unit_test(the_bottleneck_is_named),
        cmocka_unit_test(only_the_chip_with_timings_is_calibrated),
        cmocka_unit_test(auto_ties_with_the_best_that_the_model_knows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
