/* The built-in policies, the registry, and the figures counted from a plan. */
#include "tests/tiling/plans.h"

static void expect_lengths(tb_footprint f, tb_tiling tiling, int cores, const int64_t *lengths) {
    tb_plan plan = sound_plan(&f, &tiling);
    assert_int_equal(plan.cores, cores);
    for (int core = 0; core < cores; core++)
        assert_int_equal(plan.shares[core].length, lengths[core]);
}

static void expect_equal_shares(tb_footprint f, tb_tiling tiling, int cores, int64_t length,
                                int64_t tile) {
    tb_plan plan = sound_plan(&f, &tiling);
    assert_int_equal(plan.cores, cores);
    for (int core = 0; core < cores; core++) {
        assert_int_equal(plan.shares[core].length, length);
        assert_int_equal(plan.shares[core].tile, tile);
    }
}

static void expect_infeasible(tb_footprint f, tb_tiling tiling, const char *reason) {
    tb_plan plan = empty_plan();
    tb_error why_not;
    assert_false(tb_plan_make(&f, &tiling, &plan, &why_not));
    assert_contains(why_not.message, reason);
}

static void worked_examples(void **state) {
    (void)state;
    expect_equal_shares(add_of(8 * 2048, F16), tiling_of("ascend910b2", "even", 8, 0, 2), 8, 2048,
                        128);
    expect_equal_shares(add_of(8 * 2048, F16), tiling_of("ascend910b2", "even", 8, 0, 1), 8, 2048,
                        256);
    expect_infeasible(add_of(1000, F16), tiling_of("ascend910b2", "even", 8, 0, 2),
                      "1000 elements");
    expect_lengths(add_of(1999, F16), tiling_of("ascend910b2", "balanced", 8, 0, 2), 8,
                   (int64_t[]){256, 256, 256, 256, 256, 240, 240, 239});
    expect_equal_shares(add_of(2048, F32), tiling_of("host", "ceil", 64, 0, 2), 64, 32, 32);
    expect_equal_shares(add_of(8192, F16), tiling_of("host", "coarse", 64, 0, 2), 4, 2048, 2048);
    expect_lengths(add_of(100, F16), tiling_of("ascend910a", "cyclic", 2, 32, 2), 2,
                   (int64_t[]){52, 48});
    expect_lengths(elementwise(100, 2, F32, I8), tiling_of("ascend910a", "balanced", 8, 0, 2), 4,
                   (int64_t[]){32, 32, 32, 4});
}

static void a_tile_fills_the_ub_with_every_buffer(void **state) {
    (void)state;
    tb_footprint f = add_of(48 * MEGA, F16);
    expect_equal_shares(f, tiling_of("ascend910b2", "balanced", 48, 0, 2), 48, MEGA, 196608 / 12);
    expect_equal_shares(f, tiling_of("ascend910b2", "auto", 48, TB_TILE_MAX, 1), 48, MEGA,
                        196608 / 6);
}

static void refusals_give_their_numbers(void **state) {
    (void)state;
    tb_footprint f = add_of(4 * MEGA, F16), bf16 = f;
    bf16.bf16 = true;
    expect_infeasible(f, tiling_of("ascend910b2", "even", 8, 0, 2),
                      "needs 393216 bytes, and ascend910b2 has 196608");
    expect_infeasible(f, tiling_of("ascend910b2", "even", 8, 96, 2), "tiles of 48");
    expect_infeasible(f, tiling_of("ascend910b2", "auto", 49, 0, 2), "needs 49 cores");
    expect_infeasible(f, tiling_of("ascend910b2", "auto", 8, 64 << 10, 2), "UB overflow");
    expect_infeasible(f, tiling_of("ascend910b2", "auto", 8, 33, 2), "not whole elements");
    expect_infeasible(f, tiling_of("ascend910a", "auto", 8, 48, 2), "not a multiple of 32");
    expect_infeasible(f, tiling_of("ascend910a", "ceil", 3, 0, 2), "unaligned");
    expect_infeasible(f, tiling_of("ascend910a", "auto", 8, 0, 3), "6 at VECIN");
    expect_infeasible(f, tiling_of("ascend910b2", "dynamic", 8, 0, 2), "only on the host");
    expect_infeasible(bf16, tiling_of("ascend310p3", "auto", 8, 0, 2), "no bf16");
}

static tb_footprint random_footprint(generator *g) {
    int64_t n = random_between(g, 1, INT64_C(1) << random_between(g, 1, 44));
    if (random_between(g, 0, 3) == 0)
        n = tb_round_up(n, 3 << 12);
    int size = 1 << random_between(g, 0, 4);
    tb_footprint f =
        elementwise(n, random_between(g, 1, 2), size, random_between(g, 0, 1) ? size : 1);
    if (random_between(g, 0, 1))
        f.slots[f.slot_count++] =
            (tb_slot){TB_SLOT_TEMP, 1, .bytes = random_between(g, 0, 1) * 100};
    return f;
}

static void every_policy_is_sound_on_every_target(void **state) {
    (void)state;
    generator g = {.seed = 1};
    int planned[7] = {0};
    for (int round = 0; round < 200000; round++) {
        tb_footprint f = random_footprint(&g);
        const tb_target *chip = tb_chip_at(random_between(&g, 0, 8));
        tb_target target = chip ? *chip : test_host;
        if (round % 5 == 0)
            target.ub_bytes = random_between(&g, 32, 1 << random_between(&g, 6, 20));
        int64_t tiles[] = {TB_TILE_AUTO, TB_TILE_MAX, 512, random_between(&g, 1, 300) * f.widest};
        int policy = round % COUNT_OF(planned);
        tb_tiling tiling = {&target,
                            tb_policy_at(policy),
                            tiles[random_between(&g, 0, 3)],
                            random_between(&g, 1, chip ? chip->cores : 100),
                            random_between(&g, 1, 2),
                            .path = random_between(&g, TB_PATH_STAGED, TB_PATH_DIRECT)};
        tb_plan plan = empty_plan();
        tb_fault fault;
        if (!tb_plan_make(&f, &tiling, &plan, &fault.detail))
            continue;
        planned[policy]++;
        if (!tb_plan_check(&f, &target, tiling.buffers, &plan, &fault))
            fail_msg("round %d, %s: %s", round, tiling.policy->name, fault.detail.message);
        if (tiling.tile_bytes > 0)
            assert_int_equal(tb_plan_tile(&plan) * f.widest, tiling.tile_bytes);
    }
    for (size_t policy = 0; policy < COUNT_OF(planned); policy++)
        assert_true(planned[policy] > 100);
}

static void the_largest_tile_is_the_last_that_fits(void **state) {
    (void)state;
    generator g = {.seed = 2};
    for (int round = 0; round < 5000; round++) {
        tb_footprint f = random_footprint(&g);
        tb_target target = test_host;
        target.ub_bytes = random_between(&g, 4096, 1 << 20);
        int64_t tile = tb_max_tile(&f, &target, 2), block = tb_block_elements(&f, &target);
        assert_int_equal(tile % block, 0);
        assert_true(tb_ub_bytes(&f, &target, tile, 2) <= target.ub_bytes);
        assert_true(tb_ub_bytes(&f, &target, tile + block, 2) > target.ub_bytes);
    }
}

static void sizes_past_32_bits_are_planned(void **state) {
    (void)state;
    tb_footprint f = add_of((INT64_C(1) << 32) + 5, I8);
    expect_lengths(f, tiling_of("ascend910a", "balanced", 1, 0, 2), 1, &f.elements);
    expect_lengths(f, tiling_of("host", "ceil", 2, 0, 2), 2, (int64_t[]){2147483651, 2147483650});
}

static void counts_agree_with_a_walk_through_the_tiles(void **state) {
    (void)state;
    generator g = {.seed = 3};
    for (int round = 0; round < 3000; round++) {
        int64_t sources = random_between(&g, 1, 5), run = random_between(&g, 1, 90);
        tb_footprint f = elementwise(sources * run * random_between(&g, 1, 20), 1, F16, F16);
        f.sources = sources;
        f.source_run = run;
        tb_tiling tiling = tiling_of("host", round % 2 ? "cyclic" : "ceil",
                                     random_between(&g, 1, 9), F16 * random_between(&g, 1, 120), 2);
        tb_plan plan = sound_plan(&f, &tiling);
        int64_t tiles = 0, copies = 0, padding = 0;
        for (const tb_share *s = plan.shares; s < plan.shares + plan.cores; s++) {
            for (int64_t done = 0, at = s->start; done < s->length;
                 done += s->tile, at += s->step) {
                int64_t length = tb_min(s->tile, s->length - done);
                tiles++;
                copies += 1 + tb_min((at + length - 1) / run - at / run + 1, sources);
                padding += 2 * (tb_round_up(F16 * length, 32) - F16 * length);
            }
        }
        tb_counts counts = tb_plan_count(&f, &tiling, &plan);
        assert_int_equal(counts.tiles, tiles);
        assert_int_equal(counts.copies, copies);
        assert_int_equal(counts.padding_bytes, padding);
    }
}

static void counts_of_a_small_plan(void **state) {
    (void)state;
    tb_footprint f = add_of(40, F16);
    tb_tiling tiling = tiling_of("ascend910b2", "balanced", 8, 0, 2);
    tb_plan plan = sound_plan(&f, &tiling);
    tb_counts counts = tb_plan_count(&f, &tiling, &plan);
    assert_int_equal(counts.cores_used, 3);
    assert_int_equal(counts.cores_idle, 5);
    assert_float_equal(counts.imbalance, 0.2, 1e-6);
    assert_int_equal(counts.ub_bytes, 6 * 32);
    assert_int_equal(counts.copy_bytes, 27);
}

static bool add_too_many(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    for (int64_t start = 0; start < request->elements; start++)
        tb_plan_add(plan, start, 1, 1, 0);
    return true;
}

static bool claim_too_many(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    static tb_share own[2];
    own[0] = own[1] = (tb_share){0, request->elements, 1, 1};
    *plan = (tb_plan){.cores = 5000, .shares = own};
    return true;
}

static bool refuse_silently(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)request, (void)plan, (void)why_not;
    return false;
}

static void a_buggy_policy_stays_within_its_shares(void **state) {
    (void)state;
    const tb_policy policies[] = {{"adds", "", add_too_many}, {"claims", "", claim_too_many}};
    tb_footprint f = add_of(5000, F16);
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        tb_share shares[3] = {[2] = {.start = 77}};
        tb_plan plan = {.shares = shares};
        tb_fault fault;
        assert_true(tb_plan_make(
            &f, &(tb_tiling){&test_host, &policies[i], 0, 2, 2, .path = TB_PATH_STAGED}, &plan,
            &fault.detail));
        assert_ptr_equal(plan.shares, shares);
        assert_int_equal(plan.cores, 2);
        assert_int_equal(shares[2].start, 77);
        assert_false(tb_plan_check(&f, &test_host, 2, &plan, &fault));
        assert_string_equal(fault.name, "too-many-cores");
        assert_contains(fault.detail.message, "5000 cores, and the request has 2");
    }
    const tb_policy silent = {"silent", "", refuse_silently};
    expect_infeasible(f, (tb_tiling){&test_host, &silent, 0, 2, 2, .path = TB_PATH_STAGED},
                      "silent gave no reason");
}

static bool fill_the_ub(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    tb_plan_add(plan, 0, request->elements, request->max_tile, 0);
    return true;
}

static void a_policy_may_not_exceed_the_requested_tile(void **state) {
    (void)state;
    const tb_policy deaf = {"deaf", "", fill_the_ub};
    expect_infeasible(add_of(5000, F16),
                      (tb_tiling){&test_host, &deaf, 256, 2, 2, .path = TB_PATH_STAGED},
                      "deaf does not honour a tile of 128 elements");
}

static void the_registry_refuses_a_taken_name(void **state) {
    (void)state;
    static const tb_policy mine = {"mine", "", refuse_silently},
                           taken = {"EVEN", "", refuse_silently};
    tb_error error;
    assert_true(tb_policy_register(&mine, &error));
    assert_ptr_equal(tb_policy_find("Mine"), &mine);
    assert_false(tb_policy_register(&taken, &error));
    assert_contains(error.message, "already a policy named 'EVEN'");
    assert_false(tb_policy_register(&(tb_policy){.name = "empty"}, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worked_examples),
        cmocka_unit_test(a_tile_fills_the_ub_with_every_buffer),
        cmocka_unit_test(refusals_give_their_numbers),
        cmocka_unit_test(every_policy_is_sound_on_every_target),
        cmocka_unit_test(the_largest_tile_is_the_last_that_fits),
        cmocka_unit_test(sizes_past_32_bits_are_planned),
        cmocka_unit_test(counts_agree_with_a_walk_through_the_tiles),
        cmocka_unit_test(counts_of_a_small_plan),
        cmocka_unit_test(a_buggy_policy_stays_within_its_shares),
        cmocka_unit_test(a_policy_may_not_exceed_the_requested_tile),
        cmocka_unit_test(the_registry_refuses_a_taken_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
