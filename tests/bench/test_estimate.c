#include <math.h>

#include "bench/base/memory.h"
#include "bench/base/statistics.h"
#include "tests/support/unit.h"

static void assert_close(double value, double expected) {
    if (!(fabs(value - expected) <= 1e-6 * fabs(expected)))
        fail_msg("%.10g is not %.10g", value, expected);
}

static void quantiles_interpolate(void **state) {
    (void)state;
    const double values[] = {4, 1, 3, 2};
    assert_close(median_of(values, 4), 2.5);
    assert_close(median_of(values, 3), 3);
    assert_close(median_of(values, 1), 4);
    assert_close(quantile_of(values, 4, 0.25), 1.75);
    assert_close(quantile_of(values, 4, 1), 4);
}

/* Expected values here and in the next test are SciPy's. */
static void p_values_and_intervals_follow_students_t(void **state) {
    (void)state;
    static const struct {
        double t, freedom, p;
    } cases[] = {{1, 1, 0.5},          {2.5, 2, 0.12961172}, {2.5, 5, 0.054490099},
                 {4, 8, 0.0039497728}, {8, 9, 2.2134817e-5}, {2, 60, 0.050033044}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        estimate e = {-0.1 * cases[i].t, 0.1, cases[i].freedom};
        assert_close(p_value(e), cases[i].p);
        assert_close(ratio_interval(e, cases[i].p).high, 1);
        assert_close(ratio_interval(e, cases[i].p).low, exp(2 * e.value));
    }
}

static void trimming_follows_yuen(void **state) {
    (void)state;
    const double a[] = {1.1, 1.3, 0.9, 1.0, 5, 1.2, 1.05, 0.95, 1.15, 0.2};
    const double b[] = {2.1, 2, 2.4, 1.7, 1.9, 2.2, 9, 2.05, 1.8, 2.6};
    assert_close(log_ratio(a, NULL, 10).value, 0.069148425);
    estimate d = difference_of(log_ratio(a, NULL, 10), log_ratio(b, NULL, 10));
    assert_close(d.value / d.error, -8.6790230);
    assert_true(d.freedom > 9 && d.freedom <= 10);
}

static void one_sample_proves_nothing(void **state) {
    (void)state;
    estimate e = log_ratio((double[]){2}, (double[]){1}, 1);
    assert_close(e.value, log(2));
    assert_close(p_value(e), 1);
    assert_true(ratio_interval(e, 0.05).low == 0 && isinf(ratio_interval(e, 0.05).high));
}

static void risk_is_shared_by_the_differences_found(void **state) {
    (void)state;
    assert_close(shared_risk((double[]){0.9, 0.5, 0.2, 0.04}, 4, 0.05), 0.05 / 4);
    assert_close(shared_risk((double[]){0.9, 0.02, 0.2, 0.024}, 4, 0.05), 0.05 / 2);
    assert_close(shared_risk((double[]){0.01, 0.02, 0.03, 0.04}, 4, 0.05), 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_interpolate),
        cmocka_unit_test(p_values_and_intervals_follow_students_t),
        cmocka_unit_test(trimming_follows_yuen),
        cmocka_unit_test(one_sample_proves_nothing),
        cmocka_unit_test(risk_is_shared_by_the_differences_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
