/* A caller of the library may hold several projects, and gets errors back. */
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/sources/ascendc/operator.h"
#include "tests/support/unit.h"

static const char PROJECT[] = "tests/e2e/fixtures/ascendc/EqualShares";

static bool expand(ascendc_options *o, const char *expected, axes *a, tb_error *error) {
    words_add(&o->expectations, expected);
    return ascendc_open(o, PROJECT, error) && ascendc_adjust_axes(o, a, error) &&
           axes_expand(a, error);
}

static double expected_of_2_and_3(const axes *a) {
    tb_call call;
    assert_true(workload_call(a->workloads, &call, &(tb_error){""}));
    element_reader r = reader_for(&call, 0);
    r.numbers[0] = 2;
    r.numbers[1] = 3;
    double scale, value = reference_value(&r, &scale);
    call_free(&call);
    return value;
}

static void projects_keep_apart(void **state) {
    (void)state;
    static ascendc_options sums, products, mistaken;
    axes a = {0}, b = {0}, c = {0}, plain = {0};
    tb_error error;
    assert_true(expand(&sums, "x + y", &a, &error));
    assert_false(expand(&mistaken, "x + nothing", &c, &error));
    assert_contains(error.message, "--expect 'x + nothing'");
    assert_true(expand(&products, "x * y", &b, &error));
    assert_true(expected_of_2_and_3(&a) == 5 && expected_of_2_and_3(&b) == 6);

    assert_false(axis_parse(&plain, AXIS_OP, "add_custom", &error));
    assert_false(axis_parse(&plain, AXIS_POLICY, OWN_POLICY, &error));
    for (axes **each = (axes *[]){&a, &b, &c, &plain, NULL}; *each; each++)
        axes_free(*each);
}

int main(int argc, char **argv) {
    (void)argc;
    autofree char *cache = format_text("%s.cache", argv[0]);
    setenv("TILEBENCH_CACHE", cache, true);
    const struct CMUnitTest tests[] = {cmocka_unit_test(projects_keep_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
