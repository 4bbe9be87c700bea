/* The plan checker, on faults that authors really make and against a count of every element. */
#include "tests/tiling/plans.h"
#include "tiling/coverage.h"
#include "tiling/progression.h"

static tb_plan spaced(int cores, int64_t apart, int64_t length) {
    tb_plan plan = empty_plan();
    for (int core = 0; core < cores; core++)
        tb_plan_add(&plan, core * apart, length, length, 0);
    return plan;
}

static tb_plan one_share(tb_share share) {
    tb_plan plan = empty_plan();
    plan.shares[plan.cores++] = share;
    return plan;
}

static void expect_fault(tb_footprint f, const char *chip, int buffers, tb_plan plan,
                         const char *name, int core, int64_t tile, const char *detail) {
    tb_fault fault;
    assert_false(tb_plan_check(&f, tb_chip_find(chip), buffers, &plan, &fault));
    assert_string_equal(fault.name, name);
    assert_contains(fault.detail.message, detail);
    assert_int_equal(fault.core, core);
    assert_int_equal(fault.tile, tile);
}

static void a_dropped_remainder_is_a_gap(void **state) {
    (void)state;
    expect_fault(add_of(328, F32), "ascend910b2", 2, spaced(40, 8, 8), "gap", 39, 0,
                 "elements 320 to 327 have no owner");
    expect_fault(add_of(1, F32), "ascend910b2", 2, empty_plan(), "gap", -1, -1, "element 0 has");
}

static void rounded_lengths_overlap(void **state) {
    (void)state;
    tb_footprint f = add_of(1904, F16);
    tb_plan plan = spaced(8, 238, 240);
    expect_fault(f, "ascend910b2", 2, plan, "overlap", 1, 0,
                 "cores 0 and 1 both write elements 238 and 239");
    tb_fault faults[TB_MAX_FAULTS];
    assert_int_equal(tb_plan_faults(&f, tb_chip_find("ascend910a"), 2, &plan, faults), 3);
    assert_string_equal(faults[1].name, "out-of-bounds");
    assert_string_equal(faults[2].name, "unaligned");
    expect_fault(f, "ascend910b2", 2, one_share((tb_share){0, 1904, 256, 128}), "overlap", 0, 1,
                 "only 128 apart");
}

static void bad_lengths_are_out_of_bounds(void **state) {
    (void)state;
    const struct {
        int64_t length, tile;
        const char *detail;
    } cases[] = {{96, 1, "64 too many"},
                 {-63, 0, "length of -63"},
                 {(uint32_t)-63, 1, "length of 4294967233"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tb_plan plan = spaced(3, 32, 32);
        plan.shares[2].length = cases[i].length;
        expect_fault(add_of(96, F32), "ascend910b2", 2, plan, "out-of-bounds", 2, cases[i].tile,
                     cases[i].detail);
    }
    expect_fault(add_of(96, F32), "ascend910b2", 2, one_share((tb_share){-8, 96, 8, 8}),
                 "out-of-bounds", 0, 0, "element -8");
}

static void tiles_must_advance(void **state) {
    (void)state;
    tb_footprint f = add_of(96, F32);
    expect_fault(f, "ascend910b2", 2, one_share((tb_share){0, 96, 0, 0}), "no-progress", 0, 0,
                 "tiles of 0");
    expect_fault(f, "ascend910b2", 2, one_share((tb_share){64, 96, 32, -32}), "no-progress", 0, 1,
                 "step of -32");
}

static void parts_of_blocks_are_unaligned_on_older_chips(void **state) {
    (void)state;
    tb_footprint f = add_of(16, F16);
    tb_plan plan = spaced(4, 4, 4);
    tb_fault fault;
    assert_true(tb_plan_check(&f, tb_chip_find("ascend910b2"), 2, &plan, &fault));
    expect_fault(f, "ascend910a", 2, plan, "unaligned", 0, 0,
                 "length of 4, which would round down to nothing");
    expect_fault(add_of(48, F16), "ascend310p3", 2, one_share((tb_share){0, 48, 24, 24}),
                 "unaligned", 0, 0, "round down to 16");
    expect_fault(elementwise(32, 2, F16, I8), "ascend910a", 2, spaced(2, 16, 16), "unaligned", 0, 0,
                 "blocks of 32");
}

static void the_target_has_limits(void **state) {
    (void)state;
    tb_footprint f = add_of(4 * MEGA, F16);
    expect_fault(f, "ascend910b2", 2, one_share((tb_share){0, f.elements, 32768, 32768}),
                 "ub-overflow", 0, 0, "needs 393216 bytes, and ascend910b2 has 196608");
    expect_fault(add_of(144, F16), "ascend310p3", 2, spaced(9, 16, 16), "too-many-cores", -1, -1,
                 "9 cores, and ascend310p3 has 8");
    tb_plan plan = one_share((tb_share){0, f.elements, 256, 256});
    expect_fault(f, "ascend910a", 3, plan, "too-many-buffers", -1, -1, "6 at VECIN");
    plan.dynamic = true;
    expect_fault(f, "ascend910b2", 2, plan, "unsupported", -1, -1, "dynamic");
    f.bf16 = true;
    expect_fault(f, "ascend910a", 2, plan, "unsupported", -1, -1, "no bf16");
}

static void one_tile_among_billions_is_found(void **state) {
    (void)state;
    tb_footprint f = add_of(INT64_C(1) << 36, I8);
    tb_tiling tiling = tiling_of("ascend910b2", "cyclic", 32, 32, 2);
    tb_plan plan = sound_plan(&f, &tiling);
    plan.shares[7].length--;
    expect_fault(f, "ascend910b2", 2, plan, "gap", 7, (1 << 26) - 1, "element 68719475967 has");

    /* These steps have no common factor, and first meet at 1000002 * 1000003. */
    plan = one_share((tb_share){0, 2000000, 1, 1000003});
    tb_plan_add(&plan, 1000002, 2000000, 1, 1000002);
    expect_fault(add_of(INT64_C(1) << 42, I8), "ascend910b2", 2, plan, "overlap", 1, 1000002,
                 "element 1000005000006,");
}

enum { MOST_ELEMENTS = 200 };

/* What a walk through every tile finds. */
typedef struct {
    int owners[MOST_ELEMENTS + 1], core[MOST_ELEMENTS];
    int64_t tile[MOST_ELEMENTS];
    bool past_end, unaligned;
} census;

static census walk(const tb_plan *plan, int64_t n, int64_t block) {
    census c = {0};
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *s = &plan->shares[core];
        for (int64_t k = 0; k * s->tile < s->length; k++) {
            int64_t start = s->start + k * s->step;
            int64_t end = start + tb_min(s->tile, s->length - k * s->tile);
            c.past_end |= end > n;
            c.unaligned |= start % block || (end % block && end != n);
            for (int64_t i = start; i < tb_min(end, n); i++) {
                c.owners[i]++;
                c.core[i] = core;
                c.tile[i] = k;
            }
        }
    }
    return c;
}

/* Random shares, or a policy's plan with its cores out of order and perhaps one number changed. */
static tb_plan random_plan(generator *g, const tb_footprint *f) {
    tb_plan plan = empty_plan();
    if (random_between(g, 0, 2) == 0) {
        for (int64_t cores = random_between(g, 1, 4); cores > 0; cores--) {
            int64_t tile = random_between(g, 1, 5), start = random_between(g, 0, 40);
            int64_t length = random_between(g, 1, 30);
            tb_plan_add(&plan, start, length, tile, tile + random_between(g, 0, 25));
        }
        return plan;
    }
    const char *policy = (const char *[]){"cyclic", "balanced", "ceil"}[random_between(g, 0, 2)];
    int cores = random_between(g, 1, 6);
    tb_tiling tiling = tiling_of("host", policy, cores, f->widest * random_between(g, 1, 12), 1);
    plan = sound_plan(f, &tiling);
    tb_share *s = &plan.shares[random_between(g, 0, plan.cores - 1)], other = *s;
    if (random_between(g, 0, 1)) {
        *s = plan.shares[0];
        plan.shares[0] = other;
    }
    int64_t *number =
        (int64_t *[]){&s->start, &s->length, &s->tile, &s->step}[random_between(g, 0, 3)];
    *number = tb_max(*number + random_between(g, -2, 2), number != &s->start);
    s->step = tb_max(s->step, s->tile);
    return plan;
}

static bool has_fault(const tb_fault *faults, int count, const char *name) {
    while (count > 0 && strcmp(faults[count - 1].name, name) != 0)
        count--;
    return count > 0;
}

static void expect_owners(const tb_plan *plan, int64_t n, const census *c) {
    for (int64_t i = 0; i < n; i++) {
        int core;
        int64_t tile;
        tb_plan_owner(&(tb_footprint){0}, plan, i, &core, &tile);
        assert_int_equal(core, c->core[i]);
        assert_int_equal(tile, c->tile[i]);
    }
}

static void arithmetic_agrees_with_a_walk(void **state) {
    (void)state;
    generator g = {.seed = 4};
    int sound = 0;
    for (int round = 0; round < 100000; round++) {
        int64_t n = random_between(&g, 1, MOST_ELEMENTS), twice = 0, never = 0;
        tb_footprint f = add_of(n, 16);
        tb_plan plan = random_plan(&g, &f);
        census c = walk(&plan, n, 2);
        while (twice < n && c.owners[twice] < 2)
            twice++;
        while (c.owners[never])
            never++;

        tb_fault faults[TB_MAX_FAULTS];
        int count = tb_plan_faults(&f, tb_chip_find("ascend910a"), 1, &plan, faults);
        assert_int_equal(has_fault(faults, count, "overlap"), twice < n);
        assert_int_equal(has_fault(faults, count, "gap"), twice == n && never < n);
        assert_int_equal(has_fault(faults, count, "out-of-bounds"), c.past_end);
        if (!c.past_end)
            assert_int_equal(has_fault(faults, count, "unaligned"), c.unaligned);

        tb_overlap overlap;
        tb_span gap;
        if (tb_find_overlap(&plan, n, &overlap)) {
            assert_int_equal(overlap.span.first, twice);
            assert_true(c.owners[overlap.span.last] >= 2);
        } else if (tb_find_gap(&plan, n, &gap)) {
            assert_int_equal(gap.first, never);
            while (never < n && !c.owners[never])
                never++;
            assert_int_equal(gap.last, never - 1);
        } else if (!count) {
            expect_owners(&plan, n, &c);
            sound++;
        }
    }
    assert_in_range(sound, 5000, 50000);
}

static void extreme_numbers_are_judged_without_overflow(void **state) {
    (void)state;
    const int64_t values[] = {
        INT64_MIN,     -1,       0, 1, 16, 48, 1 << 20, INT64_C(1) << 47, TB_MAX_ELEMENTS,
        INT64_MAX - 1, INT64_MAX};
    generator g = {.seed = 5};
    for (int round = 0; round < 200000; round++) {
        tb_footprint f = add_of(values[random_between(&g, 3, 8)], F16);
        tb_plan plan = empty_plan();
        __int128 total = 0;
        for (int64_t cores = random_between(&g, 1, 3); cores > 0; cores--) {
            int64_t v[4];
            for (int i = 0; i < 4; i++)
                v[i] = values[random_between(&g, round % 2 * 2, COUNT_OF(values) - 1)];
            plan.shares[plan.cores++] = (tb_share){v[0], v[1], v[2], v[3]};
            total += v[1];
        }
        tb_fault fault;
        if (tb_plan_check(&f, tb_chip_at(round / 2 % 2), 2, &plan, &fault))
            assert_true(total == f.elements);
        else
            assert_true(*fault.detail.message);
    }
}

static void progressions_agree_with_a_loop(void **state) {
    (void)state;
    generator g = {.seed = 6};
    for (int round = 0; round < 50000; round++) {
        int64_t first = random_between(&g, 0, 99), step = random_between(&g, 0, 99);
        int64_t period = random_between(&g, 1, 60), width = random_between(&g, 1, period);
        int64_t terms = random_between(&g, 0, 60), hits = 0, first_hit = -1;
        for (int64_t k = 60; k >= 0; k--) {
            bool hit = (first + k * step) % period < width;
            hits += hit && k < terms;
            first_hit = hit ? k : first_hit;
        }
        assert_int_equal(tb_count_hits(first, step, terms, period, width), hits);
        assert_int_equal(tb_first_hit(first, step, period, width), first_hit);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dropped_remainder_is_a_gap),
        cmocka_unit_test(rounded_lengths_overlap),
        cmocka_unit_test(bad_lengths_are_out_of_bounds),
        cmocka_unit_test(tiles_must_advance),
        cmocka_unit_test(parts_of_blocks_are_unaligned_on_older_chips),
        cmocka_unit_test(the_target_has_limits),
        cmocka_unit_test(one_tile_among_billions_is_found),
        cmocka_unit_test(arithmetic_agrees_with_a_walk),
        cmocka_unit_test(extreme_numbers_are_judged_without_overflow),
        cmocka_unit_test(progressions_agree_with_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
