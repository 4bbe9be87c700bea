#include "tests/tiling/plans.h"
#include "tiling/cost.h"
#include "tiling/rows/rows.h"

typedef enum { SOFTMAX, RMS_NORM, REDUCE } row_op;

static tb_footprint rows_of(row_op op, int64_t rows, int64_t columns, int size) {
    tb_footprint f = elementwise(rows * columns, 1, size, size);
    f.rows = (tb_row_shape){rows, columns, 1, 1, op == REDUCE ? 0 : size, .state_bytes = 24};
    f.vector_steps = 3;
    if (op == REDUCE) {
        f.slots[1].spans = TB_EACH_ROW;
        f.rows.value_bytes = size;
        f.bytes_written = rows * size;
    } else if (op == RMS_NORM) {
        f.slots[2] = (tb_slot){TB_SLOT_IN, 8 * size, .spans = TB_EACH_COLUMN, .late = true};
        f.slots[3] = (tb_slot){TB_SLOT_OUT, 32, .spans = TB_EACH_ROW};
        f.slot_count = 4;
        f.rows.value_bytes = 4;
    }
    return f;
}

static tb_counts counts_of(tb_footprint f, tb_tiling tiling, int split) {
    tiling.split = split;
    tb_plan plan = sound_plan(&f, &tiling);
    return tb_plan_count(&f, &tiling, &plan);
}

static tb_plan row_plan(void) {
    tb_plan plan = empty_plan();
    plan.columns = plan.shares + TB_MAX_CORES;
    return plan;
}

static void expect_fault(tb_footprint f, const char *chip, tb_plan plan, const char *name,
                         const char *text) {
    tb_fault fault;
    assert_false(tb_plan_check(&f, tb_chip_find(chip), 2, &plan, &fault));
    assert_contains(fault.detail.message, text);
    assert_string_equal(fault.name, name);
}

static void the_three_regimes_are_counted(void **state) {
    (void)state;
    tb_tiling b2 = tiling_of("ascend910b2", "balanced", 32, 0, 2);
    tb_counts n = counts_of(rows_of(SOFTMAX, 4096, 8, F16), b2, 0);
    assert_true(n.passes == 1 && n.split == 1 && n.tiles == 32);
    assert_int_equal(n.moved_bytes, 2 * 4096 * 16);
    assert_int_equal(n.padding_bytes, 2 * 4096 * 16);

    n = counts_of(rows_of(SOFTMAX, 32, 128000, F32), b2, 0);
    assert_true(n.passes == 2 && n.split == 1);
    assert_int_equal(n.moved_bytes, 3 * 32 * 128000 * 4);

    n = counts_of(rows_of(REDUCE, 1, 4 * MEGA, F32), b2, 32);
    assert_true(n.passes == 1 && n.split == 32 && n.cores_used == 32);
    assert_int_equal(n.moved_bytes, 16 * MEGA + 2 * 32 * 24 + 4);

    n = counts_of(rows_of(RMS_NORM, 64, 512, F16), tiling_of("host", "ceil", 2, 2048, 2), 0);
    assert_int_equal(n.moved_bytes, 2 * 64 * 1024 + 2 * 1024 + 64 * 4);
}

static void auto_chooses_the_regime(void **state) {
    (void)state;
    tb_tiling b2 = tiling_of("ascend910b2", "auto", 48, 0, 2),
              host = tiling_of("host", "auto", 4, 0, 2);
    assert_int_equal(counts_of(rows_of(REDUCE, 1, 4 * MEGA, F32), b2, 0).cores_idle, 0);
    assert_int_equal(counts_of(rows_of(REDUCE, 1, 4 * MEGA, F32), host, 0).split, 4);
    assert_int_equal(counts_of(rows_of(SOFTMAX, 2, 4 * MEGA, F32), host, 0).split, 2);
    assert_int_equal(counts_of(rows_of(SOFTMAX, 4096, 4096, F32), b2, 0).passes, 1);
    assert_int_equal(counts_of(rows_of(SOFTMAX, 1, 64, F32), b2, 0).cores_used, 1);
}

static void naive_plans_have_their_faults_named(void **state) {
    (void)state;
    tb_plan plan = row_plan();
    for (int core = 0; core < 8; core++)
        tb_plan_add_rows(&plan, (tb_share){core, 8, 1, 8}, (tb_share){0, 128, 128, 0});
    expect_fault(rows_of(REDUCE, 64, 128, F32), "ascend310p3", plan, "unaligned",
                 "cores 0 and 1 write one block, from rows 0 and 1: an output has 4 bytes a row");
    expect_fault(rows_of(REDUCE, 64, 130, F32), "ascend910b2", plan, "gap", "columns 128 and 129");
    expect_fault(rows_of(REDUCE, 65, 128, F32), "ascend910b2", plan, "gap", "row 64 has no owner");

    plan = row_plan();
    tb_plan_add_rows(&plan, (tb_share){0, 32, 1, 0}, (tb_share){0, 32000, 32000, 0});
    tb_footprint f = rows_of(SOFTMAX, 32, 32000, F32);
    expect_fault(f, "ascend910b2", plan, "ub-overflow", "1 by 32000 elements needs 512000 bytes");
    plan.columns[0].tile = plan.columns[0].step = 8000;
    f.rows.state_bytes = 0;
    expect_fault(f, "ascend910b2", plan, "cut-row", "sees 8000 of a row's 32000");

    plan = row_plan();
    tb_plan_add_rows(&plan, (tb_share){0, 2, 1, 0}, (tb_share){0, 60, 64, 0});
    tb_plan_add_rows(&plan, (tb_share){0, 2, 1, 0}, (tb_share){56, 44, 64, 0});
    expect_fault(rows_of(SOFTMAX, 2, 100, F32), "ascend910b2", plan, "overlap",
                 "cores 0 and 1 both take columns 56 to 59");
    plan.columns[0].length = 56;
    expect_fault(rows_of(SOFTMAX, 2, 100, F32), "ascend910a", plan, "unaligned",
                 "share rows of 400 bytes");
}

static void a_cut_is_infeasible_for_an_operator_of_whole_rows(void **state) {
    (void)state;
    tb_footprint f = rows_of(SOFTMAX, 2, 128000, F32);
    f.rows.state_bytes = 0;
    for (int i = 0; tb_policy_suits(tb_policy_at(i), false); i++) {
        tb_tiling tiling = tiling_of("ascend910b2", tb_policy_at(i)->name, 48, 0, 2);
        tb_plan plan = empty_plan();
        tb_error why_not;
        assert_false(tb_plan_make(&f, &tiling, &plan, &why_not));
        assert_contains(why_not.message, "takes only whole rows");
    }
}

static tb_footprint random_rows(generator *g, int most_bits) {
    tb_footprint f = rows_of(random_between(g, SOFTMAX, REDUCE),
                             random_between(g, 1, 1 << random_between(g, 0, most_bits)),
                             random_between(g, 1, 1 << random_between(g, 0, most_bits)),
                             random_between(g, 0, 1) ? F16 : F32);
    if (!random_between(g, 0, 3))
        f.rows.side_by_side = f.rows.count;
    if (!random_between(g, 0, 5))
        f.rows.state_bytes = 0;
    return f;
}

static void every_policy_cuts_rows_soundly(void **state) {
    (void)state;
    generator g = {.seed = 11};
    int planned[7] = {0};
    for (int round = 0; round < 60000; round++) {
        tb_footprint f = random_rows(&g, 22);
        const tb_target *chip = tb_chip_at(random_between(&g, 0, 8));
        int policy = random_between(&g, 0, 6);
        const int64_t tiles[] = {0, 0, TB_TILE_MAX, 32 * random_between(&g, 1, 600), 12};
        tb_tiling tiling = {chip ? chip : &test_host, tb_policy_at(policy),
                            tiles[random_between(&g, 0, 4)], .buffers = random_between(&g, 1, 2),
                            .path = random_between(&g, TB_PATH_STAGED, TB_PATH_DIRECT)};
        tiling.cores = random_between(&g, 1, tiling.target->cores);
        tiling.split = random_between(&g, 0, 2) ? 0 : random_between(&g, 1, tiling.cores);
        tb_plan plan = empty_plan();
        tb_fault fault;
        if (!tb_plan_make(&f, &tiling, &plan, &fault.detail)) {
            if (policy == 6 && f.rows.state_bytes && !tiling.tile_bytes && !tiling.split)
                fail_msg("round %d, auto: %s", round, fault.detail.message);
            continue;
        }
        planned[policy]++;
        if (!tb_plan_check(&f, tiling.target, tiling.buffers, &plan, &fault))
            fail_msg("round %d, %s: %s", round, tiling.policy->name, fault.detail.message);
        tb_counts n = tb_plan_count(&f, &tiling, &plan);
        assert_true(n.moved_bytes >= f.bytes_read + f.bytes_written && n.ub_use <= 1);
        assert_true(!chip || tb_plan_estimate(&f, &tiling, &plan).total_us > 1);
    }
    for (size_t policy = 0; policy < COUNT_OF(planned); policy++)
        assert_true(planned[policy] > 10);
}

static int64_t place_of(const tb_share *s, int64_t i) {
    return s->start + i / s->tile * s->step + i % s->tile;
}

/* Whether each element has one owner, and on a chip of whole blocks each block of results too. */
static bool walk_finds_no_fault(const tb_footprint *f, const tb_target *chip, const tb_plan *plan) {
    enum { SIDE = 32 };
    int owners[SIDE][SIDE] = {0}, writers[SIDE] = {0};
    int64_t owned = 0;
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *rows = &plan->shares[core], *columns = &plan->columns[core];
        for (int64_t i = 0; i < rows->length * columns->length; i++, owned++) {
            int64_t r = place_of(rows, i / columns->length),
                    c = place_of(columns, i % columns->length);
            if (r >= f->rows.count || c >= f->rows.columns || owners[r][c]++)
                return false;
            int *writer = &writers[r * f->rows.value_bytes / chip->block_bytes];
            if (!c && !chip->partial_blocks && *writer && *writer != core + 1)
                return false;
            *writer = c ? *writer : core + 1;
        }
    }
    return owned == f->elements;
}

static void the_checker_agrees_with_a_walk(void **state) {
    (void)state;
    generator g = {.seed = 12};
    int verdicts[2] = {0};
    for (int round = 0; round < 30000; round++) {
        bool pads = round % 2;
        tb_footprint f = rows_of(REDUCE, random_between(&g, 1, 32), random_between(&g, 1, 32), F32);
        tb_tiling tiling = tiling_of("ascend910b2", round % 4 < 2 ? "cyclic" : "ceil", 8,
                                     32 * random_between(&g, 1, 40), 2);
        tiling.split = random_between(&g, 1, 4);
        tb_plan plan = sound_plan(&f, &tiling);
        if (pads && random_between(&g, 0, 1)) {
            tb_share *s =
                &(round & 4 ? plan.shares : plan.columns)[random_between(&g, 0, plan.cores - 1)];
            *(round & 8 ? &s->start : &s->length) += 1;
        }
        const tb_target *chip = tb_chip_find(pads ? "ascend910b2" : "ascend910a");
        tb_fault fault;
        bool sound = tb_plan_check(&f, chip, 2, &plan, &fault);
        if (sound != walk_finds_no_fault(&f, chip, &plan))
            fail_msg("round %d: %s", round, sound ? "called sound" : fault.detail.message);
        verdicts[sound]++;
    }
    assert_true(verdicts[0] > 5000 && verdicts[1] > 5000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_three_regimes_are_counted),
        cmocka_unit_test(auto_chooses_the_regime),
        cmocka_unit_test(naive_plans_have_their_faults_named),
        cmocka_unit_test(a_cut_is_infeasible_for_an_operator_of_whole_rows),
        cmocka_unit_test(every_policy_cuts_rows_soundly),
        cmocka_unit_test(the_checker_agrees_with_a_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
