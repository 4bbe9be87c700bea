/* Verdicts and winners on simulated timings, whose truth is known. */
#include <math.h>
#include <stdlib.h>

#include "bench/base/pool.h"
#include "bench/base/random.h"
#include "bench/compare/comparison.h"
#include "bench/compare/winner.h"
#include "tests/support/unit.h"

enum { ROUNDS = 10, WORKLOADS = 400 };

static pool storage;
static generator noise = {.seed = 1};

/* The machine's speed swings by half from round to round, and alike for a workload's points. Each
 * sample has 1% of noise of its own, and one in thirty is doubled. */
static samples simulate(double seconds, uint64_t machine) {
    double *values = pool_allocate(&storage, ROUNDS, sizeof *values);
    generator swings = {.seed = machine};
    for (int i = 0; i < ROUNDS; i++)
        values[i] = seconds * (1 + random_unit(&swings) / 2) *
                    (1 + 0.025 * (random_unit(&noise) - random_unit(&noise))) *
                    (random_next(&noise) % 30 ? 1 : 2);
    return (samples){values, ROUNDS};
}

static point timed(int workload, const char *policy, double seconds) {
    point p = {.op = "add", .rank = 1, .shape = {workload}, .policy = policy};
    p.samples_s = simulate(seconds, workload);
    p.median_s = median_of(p.samples_s.values, ROUNDS);
    return p;
}

static point with_limit(point p, double seconds) {
    p.limit_samples_s = simulate(seconds, p.shape[0]);
    p.limit_gbps = 1 / median_of(p.limit_samples_s.values, ROUNDS);
    return p;
}

/* The candidate takes `factor` times as long in every `stride`th workload. */
static tally within(double factor, int stride) {
    static point points[2 * WORKLOADS];
    for (int i = 0; i < WORKLOADS; i++) {
        points[2 * i] = timed(i, "a", 1);
        points[2 * i + 1] = timed(i, "b", i % stride ? 1 : factor);
    }
    point_list list = list_points(points, 2 * (size_t)WORKLOADS);
    comparison c = compare_within(list, &point_fields[FIELD_policy], NULL);
    assert_int_equal(c.like.tally_count, 1);
    tally sum = c.like.tallies[0];
    assert_int_equal(sum.count, WORKLOADS);
    comparison_free(&c);
    free(list.points);
    return sum;
}

static tally across(double factor, double drift) {
    static point old[WORKLOADS], new[WORKLOADS];
    for (int i = 0; i < WORKLOADS; i++) {
        old[i] = with_limit(timed(i, "a", 1), 0.5);
        new[i] = with_limit(timed(i, "a", factor * drift), 0.5 * drift);
    }
    point_list a = list_points(old, WORKLOADS), b = list_points(new, WORKLOADS);
    changes c = compare_runs(a, b, 0);
    tally sum = {0};
    for (size_t i = 0; i < c.timed.count; i++)
        tally_add(&sum, &c.timed.pairs[i]);
    changes_free(&c);
    free(a.points);
    free(b.points);
    return sum;
}

static void equal_points_get_no_verdict(void **state) {
    (void)state;
    tally sum = within(1, 1);
    assert_int_equal(sum.verdicts[VERDICT_FASTER] + sum.verdicts[VERDICT_SLOWER], 0);
    assert_in_range(sum.verdicts[VERDICT_SAME], WORKLOADS * 0.8, WORKLOADS);
}

static void ten_rounds_catch_a_tenth(void **state) {
    (void)state;
    tally sum = within(1.1, 1);
    assert_in_range(sum.verdicts[VERDICT_SLOWER], WORKLOADS * 0.95, WORKLOADS);
    assert_true(fabs(sum.mean - 1 / 1.1) < 0.005);
    assert_in_range(within(1.1, 20).verdicts[VERDICT_SLOWER], 18, 22);
}

static void a_hundredth_is_too_small_to_count(void **state) {
    (void)state;
    assert_in_range(within(1.01, 1).verdicts[VERDICT_SLOWER], 0, WORKLOADS * 0.03);
}

static void drift_is_not_a_regression(void **state) {
    (void)state;
    tally sum = across(1, 1.4);
    assert_int_equal(sum.verdicts[VERDICT_FASTER] + sum.verdicts[VERDICT_SLOWER], 0);
    assert_true(fabs(sum.raw_mean - 1 / 1.4) < 0.02 && fabs(sum.mean - 1) < 0.01);
    assert_in_range(across(1.25, 0.8).verdicts[VERDICT_SLOWER], WORKLOADS * 0.95, WORKLOADS);
}

static point probed(const char *path, double seconds, double limit, double probe) {
    point p = with_limit(timed(1, "a", seconds), limit);
    p.path = path;
    p.gbps = 1 / p.median_s;
    p.probe_samples_s = simulate(probe, 1);
    return p;
}

static speedup change_to(point new) {
    point old = probed(new.path, 1, 1, 1);
    return speedup_across(&old, &new);
}

static void a_shared_core_is_not_a_regression(void **state) {
    (void)state;
    point shared = probed("staged", 1.45, 1.1, 1.7);
    assert_true(fabs(change_to(shared).ratio - 1) < 0.05);
    shared.probe_samples_s.count = 0;
    assert_int_equal(change_to(shared).verdict, VERDICT_SLOWER);
    assert_int_equal(change_to(probed("staged", 1.25 * 1.45, 1.1, 1.7)).verdict, VERDICT_SLOWER);
    assert_int_equal(change_to(probed("direct", 1.45, 1.1, 1.7)).verdict, VERDICT_SLOWER);
}

static void a_stumble_of_the_limit_loop_is_no_change(void **state) {
    (void)state;
    assert_true(fabs(change_to(probed("direct", 1, 1.4, 1)).ratio - 1) < 0.05);
    assert_true(fabs(change_to(probed("direct", 1, 0.7, 1)).ratio - 1) < 0.05);
    assert_int_equal(change_to(probed("direct", 1.25, 0.7, 1)).verdict, VERDICT_SLOWER);

    point old = probed("direct", 1, 0.1, 1), new = probed("direct", 1.5, 0.1, 1.55);
    assert_true(fabs(speedup_across(&old, &new).ratio - 1) < 0.05); /* it waits for the core */
}

static void the_limit_alone_can_explain_a_change(void **state) {
    (void)state;
    point old = probed("staged", 1, 1, 1), new = old;
    double slower[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        slower[i] = 1.25 * old.samples_s.values[i];
    new.samples_s.values = slower;
    speedup s = speedup_across(&old, &new);
    assert_true(s.verdict == VERDICT_SLOWER && fabs(s.ratio - 0.8) < 1e-9);
    new.limit_gbps /= 1.25;
    s = speedup_across(&old, &new);
    assert_true(s.verdict == VERDICT_SAME && fabs(s.ratio - 1) < 1e-9);
}

static void only_the_same_rounds_pair(void **state) {
    (void)state;
    point a = with_limit(timed(1, "a", 1), 1), b = with_limit(timed(1, "b", 1), 1);
    assert_int_equal(speedup_of(&a, &b).basis, BASIS_PAIRED);
    b.batch = 1;
    assert_int_equal(speedup_of(&a, &b).basis, BASIS_CORRECTED);
    b.threads = 2;
    assert_int_equal(speedup_of(&a, &b).basis, BASIS_UNPAIRED);
    b.threads = 0, b.host = "other";
    assert_int_equal(speedup_of(&a, &b).basis, BASIS_UNPAIRED);
}

typedef struct {
    const point *best;
    standing second;
    size_t ties;
} winner;

static winner winner_of(const point *points, size_t count) {
    point_list list = list_points(points, count);
    ranking r = rank_rivals(list);
    winner w = {.best = r.best};
    for (size_t i = r.count; i-- > 1;) {
        w.second = r.standings[i];
        w.ties += is_tie(&w.second.speed);
    }
    free(r.standings);
    free(list.points);
    return w;
}

static void the_recheck_names_the_winner(void **state) {
    (void)state;
    point points[] = {timed(1, "slow", 3), timed(1, "lucky", 0.8), timed(1, "best", 1)};
    assert_string_equal(winner_of(points, 3).best->policy, "lucky");
    points[1].recheck_samples_s = simulate(1.3, 7);
    points[2].recheck_samples_s = simulate(1, 7);
    winner w = winner_of(points, 3);
    assert_string_equal(w.best->policy, "best");
    assert_string_equal(w.second.point->policy, "lucky");
    assert_true(fabs(1 / w.second.speed.ratio - 1.3) < 0.05);
    assert_int_equal(w.ties, 0);
    points[1].recheck_samples_s = points[2].recheck_samples_s;
    assert_int_equal(winner_of(points, 3).ties, 1);
    points[1].recheck_samples_s = (samples){(double[]){0.5, 9}, 2};
    w = winner_of(points, 3);
    assert_true(w.second.speed.verdict == VERDICT_UNCLEAR && w.ties == 0);
}

/* A sweep has its points in one order, and a report has them in another and rounded. */
static void the_winner_does_not_depend_on_the_order(void **state) {
    (void)state;
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    for (int trial = 0; trial < WORKLOADS; trial++) {
        point points[6], reversed[6];
        for (int i = 0; i < 6; i++) {
            points[i] = timed(1, names[i], 1);
            points[i].recheck_samples_s = i % 2 ? points[i - 1].recheck_samples_s : simulate(1, 7);
            points[i].estimated = trial % 2;
            points[i].estimate_us = 1 + 1e-15 * random_unit(&noise);
            points[i].recheck_samples_s.count *= !points[i].estimated;
            reversed[5 - i] = points[i];
            reversed[5 - i].estimate_us = 1;
        }
        assert_string_equal(winner_of(points, 6).best->policy, winner_of(reversed, 6).best->policy);
    }
}

static void estimates_tie_when_close_and_never_meet_measurements(void **state) {
    (void)state;
    point points[] = {{.status = STATUS_INFEASIBLE},
                      {.estimated = true, .estimate_us = 10.3},
                      {.estimated = true, .estimate_us = 10},
                      {.estimated = true, .estimate_us = 12},
                      timed(0, "measured", 1)};
    assert_null(winner_of(points, 1).best);
    winner w = winner_of(points, 4);
    assert_ptr_equal(w.best, &points[2]);
    assert_true(w.ties == 1 && w.second.speed.verdict == VERDICT_SAME);
    w = winner_of(points, 5);
    assert_ptr_equal(w.best, &points[4]);
    assert_null(w.second.point);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_points_get_no_verdict),
        cmocka_unit_test(ten_rounds_catch_a_tenth),
        cmocka_unit_test(a_hundredth_is_too_small_to_count),
        cmocka_unit_test(drift_is_not_a_regression),
        cmocka_unit_test(a_shared_core_is_not_a_regression),
        cmocka_unit_test(a_stumble_of_the_limit_loop_is_no_change),
        cmocka_unit_test(the_limit_alone_can_explain_a_change),
        cmocka_unit_test(only_the_same_rounds_pair),
        cmocka_unit_test(the_recheck_names_the_winner),
        cmocka_unit_test(the_winner_does_not_depend_on_the_order),
        cmocka_unit_test(estimates_tie_when_close_and_never_meet_measurements),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&storage);
    return failures;
}
