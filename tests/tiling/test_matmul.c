/* Plans for matmul: their blocks, their proofs, the Cube's buffers and the estimate. */
#include <math.h>
#include <stdio.h>

#include "tests/tiling/cube_timings.h"
#include "tiling/matmul/cube_tiling.h"

enum { SIDE = 40, BATCHES = 3 };

static const char *const policies[] = {"auto", "rows", "square", "split-k", "stream-k"};

static tb_footprint random_matmul(generator *g, int64_t most) {
    tb_footprint f = matmul_of(random_between(g, 1, most), random_between(g, 1, most),
                               random_between(g, 1, most), 1 << random_between(g, 0, 2));
    f.matmul.grain = (tb_mnk){3, 4, 2};
    f.matmul.a_transposed = random_between(g, 0, 1);
    f.matmul.b_transposed = random_between(g, 0, 1);
    return f;
}

static tb_plan random_plan(generator *g, tb_footprint *f, tb_tiling *tiling) {
    *f = random_matmul(g, SIDE);
    f->elements *= f->matmul.batches = random_between(g, 1, BATCHES);
    int policy = (int)random_between(g, 0, 4), cores = (int)random_between(g, 1, 24);
    *tiling =
        tiling_of(random_between(g, 0, 2) ? "host" : "ascend910b2", policies[policy], cores, 0, 2);
    tiling->order = random_between(g, TB_ORDER_AUTO, TB_ORDER_SWIZZLE);
    tiling->split = policy < 4 ? (int)random_between(g, 0, tb_min(cores, 3)) : 0;
    if (random_between(g, 0, 3))
        tiling->block =
            (tb_mnk){random_between(g, 1, 12), random_between(g, 1, 12), random_between(g, 1, 12)};
    return sound_plan(f, tiling);
}

/* Runs the plan as a kernel would, with each term of K counting as k + 1. */
static void run_plan(const tb_footprint *f, const tb_plan *plan, int64_t c[BATCHES][SIDE][SIDE]) {
    int64_t *sums = calloc(1 + tb_matmul_workspace_bytes(f, plan) / TB_SUM_BYTES, sizeof *sums);
    assert_non_null(sums);
    for (int turn = 0; turn < 2 * plan->cores; turn++) {
        bool joins = turn >= plan->cores;
        tb_block_walk walk = tb_walk_blocks(f, plan, turn % plan->cores);
        for (tb_block b; tb_next_block(&walk, &b);) {
            int64_t part = b.size.k * (2 * b.start.k + b.size.k + 1) / 2;
            for (int64_t i = 0; i < b.size.m * b.size.n; i++) {
                int64_t *out = &c[b.batch][b.start.m + i / b.size.n][b.start.n + i % b.size.n];
                if (!joins)
                    *(b.partial < 0 ? out : &sums[b.partial + i]) += part;
                for (int64_t at = b.partial, later = 1; joins && !b.start.k && at >= 0;
                     at = tb_later_partial(&walk, &b, (int)later++))
                    *out += sums[at + i];
            }
        }
    }
    free(sums);
}

static void blocks_add_each_term_of_each_element_once(void **state) {
    (void)state;
    generator g = {.seed = 1};
    for (int round = 0; round < 1500; round++) {
        tb_footprint f;
        tb_tiling tiling;
        tb_plan plan = random_plan(&g, &f, &tiling);
        int64_t c[BATCHES][SIDE][SIDE] = {0};
        run_plan(&f, &plan, c);
        tb_mnk size = f.matmul.size;
        for (int64_t i = 0; i < f.elements; i++)
            assert_int_equal(c[i / size.n / size.m][i / size.n % size.m][i % size.n],
                             size.k * (size.k + 1) / 2);
        assert_int_equal(tb_matmul_split(&plan) > 1, tb_matmul_workspace_bytes(&f, &plan) > 0);
    }
}

static void any_share_that_is_moved_or_resized_is_a_fault(void **state) {
    (void)state;
    generator g = {.seed = 2};
    for (int round = 0; round < 5000; round++) {
        tb_footprint f;
        tb_tiling tiling;
        tb_plan plan = random_plan(&g, &f, &tiling);
        tb_share *share = &tb_plan_side(
            &plan,
            random_between(&g, 0, TB_MATMUL_RANK - 1))[random_between(&g, 0, plan.cores - 1)];
        const int64_t changes[] = {-1, 1, INT64_C(1) << 62};
        *(round % 2 ? &share->start : &share->length) += changes[round % 3];
        tb_fault fault;
        assert_false(tb_plan_check(&f, tiling.target, 2, &plan, &fault));
    }
}

static const char *names_of(const tb_fault *faults, int count) {
    static char names[200];
    *names = '\0';
    for (int i = 0; i < count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s ", faults[i].name);
    return names;
}

static const char *overflows(tb_mnk block, int size, int64_t l1_blocks) {
    tb_footprint f = matmul_of(block.m, block.n, block.k, size);
    tb_tiling tiling = tiling_of("host", "rows", 1, 0, 2);
    tiling.block = block;
    tb_plan plan = sound_plan(&f, &tiling);
    plan.l1_blocks[0] = plan.l1_blocks[1] = l1_blocks;
    tb_fault faults[TB_MAX_FAULTS];
    return names_of(faults, tb_plan_faults(&f, tb_chip_find("ascend910b2"), 2, &plan, faults));
}

static void each_buffer_overflows_by_its_padded_blocks(void **state) {
    (void)state;
    assert_string_equal(overflows((tb_mnk){128, 256, 64}, F16, 8), "");
    assert_string_equal(overflows((tb_mnk){128, 256, 64}, F16, 11), "l1-overflow ");
    assert_string_equal(overflows((tb_mnk){257, 16, 64}, F16, 2), "l0a-overflow ");
    assert_string_equal(overflows((tb_mnk){16, 256, 65}, F16, 2), "l0b-overflow ");
    assert_string_equal(overflows((tb_mnk){129, 256, 16}, F16, 2), "l0c-overflow ");
    /* Each of these would fit but for its padding. */
    assert_string_equal(overflows((tb_mnk){80, 16, 200}, F16, 2), "l0a-overflow ");
    assert_string_equal(overflows((tb_mnk){16, 48, 544}, I8, 2), "l0b-overflow ");
    assert_string_equal(overflows((tb_mnk){180, 180, 16}, F16, 2), "l0c-overflow ");
}

static const char *judged(const tb_footprint *f, const tb_target *chip, tb_cube_tiling tiling) {
    tb_fault faults[TB_MAX_FAULTS];
    return names_of(faults, tb_cube_tiling_faults(&f->matmul, chip, chip->cores, &tiling, faults));
}

static void cube_tilings_of_auto_are_sound_on_every_chip(void **state) {
    (void)state;
    generator g = {.seed = 3};
    const tb_target *chip;
    for (int i = 0; (chip = tb_chip_at(i)); i++) {
        for (int round = 0; round < 40; round++) {
            tb_footprint f = random_matmul(&g, 1 << random_between(&g, 1, 15));
            f.matmul.bias_bytes = round % 2 * F32;
            tb_cube_wishes asked = {chip, (int)random_between(&g, 1, chip->cores), round % 3 == 0,
                                    .base.n = round % 5 ? 0 : 160,
                                    .variant = round / 2 % TB_CUBE_VARIANTS};
            tb_cube_tiling made;
            tb_error error;
            assert_true(tb_make_cube_tiling(&f.matmul, &asked, &made, &error));
            assert_string_equal(judged(&f, chip, made), "");
            assert_true(!asked.base.n || made.base.n == asked.base.n);
            assert_true(asked.may_split_k || made.single.k == f.matmul.size.k);
        }
    }
}

static void round_sizes_give_no_tails_in_any_variant(void **state) {
    (void)state;
    const tb_mnk sizes[] = {{1024, 640, 256}, {512, 1024, 512}, {4096, 5120, 4096}, {64, 64, 64}};
    for (size_t i = 0; i < COUNT_OF(sizes) * TB_CUBE_VARIANTS; i++) {
        tb_mnk size = sizes[i / TB_CUBE_VARIANTS];
        tb_footprint f = matmul_of(size.m, size.n, size.k, F16);
        tb_cube_wishes asked = {tb_chip_find("ascend910b2"), 48, .variant = i % TB_CUBE_VARIANTS};
        tb_cube_tiling made;
        assert_true(tb_make_cube_tiling(&f.matmul, &asked, &made, &(tb_error){""}));
        assert_int_equal(tb_cube_tails(size, made.single, made.base), 0);
        assert_int_equal(made.order == TB_ORDER_ROWS, asked.variant == TB_OTHER_ORDER);
    }
}

static void an_edited_cube_tiling_is_named(void **state) {
    (void)state;
    const tb_target *chip = tb_chip_find("ascend910b2");
    tb_footprint f = matmul_of(1024, 1024, 512, F16);
    const tb_cube_tiling sound = {4, {512, 512, 512}, {128, 256, 64}, 1, 1, 4, 4, {8, 8, 2, 2, 1}};
    assert_string_equal(judged(&f, chip, sound), "");
#define EDITED(member, value, names)                                                               \
    do {                                                                                           \
        tb_cube_tiling edited = sound;                                                             \
        edited.member = value;                                                                     \
        assert_string_equal(judged(&f, chip, edited), names);                                      \
    } while (0)
    EDITED(single.m, 511, "gap ");
    EDITED(cores, 49, "out-of-bounds too-many-cores ");
    EDITED(staging.l1_a, 10, "bad-tiling ");
    EDITED(base.k, 0, "bad-tiling ");
    EDITED(base.m, 120, "unaligned ");
    EDITED(staging.l0c, 2, "l0c-overflow ");
    f.matmul.bias_bytes = F32;
    EDITED(base, ((tb_mnk){16, 512, 32}), "bias-overflow ");
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median and the worst error in percent, on the timings that the rates were not fitted to. */
static void the_estimate_has_its_documented_errors(void **state) {
    (void)state;
    static const int documented[SOURCE_COUNT][2] = {{10, 22}, {13, 32}, {61, 76}, {44, 166}};
    for (timing_source source = 0; source < SOURCE_COUNT; source++) {
        double errors[COUNT_OF(timings)];
        size_t count = 0;
        for (const timing *t = timings; t < timings + COUNT_OF(timings); t++) {
            tb_target chip = chip_of(t);
            if (t->source == source && t->use == JUDGED)
                errors[count++] = 100 * fabs(estimate_of(t, &chip).total_us / t->us - 1);
        }
        qsort(errors, count, sizeof *errors, by_value);
        assert_int_equal(lround((errors[count / 2] + errors[(count - 1) / 2]) / 2),
                         documented[source][0]);
        assert_int_equal(lround(errors[count - 1]), documented[source][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_add_each_term_of_each_element_once),
        cmocka_unit_test(any_share_that_is_moved_or_resized_is_a_fault),
        cmocka_unit_test(each_buffer_overflows_by_its_padded_blocks),
        cmocka_unit_test(cube_tilings_of_auto_are_sound_on_every_chip),
        cmocka_unit_test(round_sizes_give_no_tails_in_any_variant),
        cmocka_unit_test(an_edited_cube_tiling_is_named),
        cmocka_unit_test(the_estimate_has_its_documented_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
