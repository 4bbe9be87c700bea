/* The expressions of --expect, and the edits of --set. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/sources/ascendc/expression.h"
#include "bench/sources/ascendc/source_text.h"
#include "tests/support/unit.h"

static const char *const names[] = {"x", "y"};

static double value_of(const char *text, double x, double y) {
    expression *e = expression_parse(text, names, 2, &(tb_error){""});
    assert_non_null(e);
    double value = expression_value(e, (double[]){x, y}, &(double){0});
    free(e);
    return value;
}

#define AGREES(text) assert_true(value_of(#text, x, y) == (double)(text))

static void expressions_agree_with_c(void **state) {
    (void)state;
    for (int i = 0; i < 49; i++) {
        int row = i / 7;
        double x = (row - 3) * 0.75, y = i % 7 - 3.5;
        AGREES(x - y - 1 + x / y / 2 * -x);
        AGREES(x < y ? 1 : x <= 0 ? 2 : 3);
        AGREES(!(x > 0) || (y >= 0.5 && x != y));
        AGREES(fmax(x, 0) * 1.5f + pow(2, y) - sqrt(fabs(x)) / M_PI);
        AGREES(((int)x & 3) + (((int)y + 8) >> 1));
        AGREES((float)(x / 7));
    }
    assert_true(value_of("(half)x + (bfloat16_t)y", 2049, 257) == 2048 + 256);
    assert_true(value_of("1 / 2", 0, 0) == 0.5);
    assert_true(value_of("isnan(x) ? 7 : x", NAN, 0) == 7);
}

static void bad_expressions_are_refused(void **state) {
    (void)state;
    const char *const texts[] = {"",    "x +",    "(x",    "x y",  "z",
                                 "exp", "pow(x)", "x ? 1", "x; y", "(int"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        tb_error error = {""};
        assert_null(expression_parse(texts[i], names, 2, &error));
        assert_true(error.message[0]);
    }
}

static void only_definitions_are_changed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"constexpr int N = 2; int a[N];", "constexpr int N = 7; int a[N];"},
        {"const int M = 1, N = f(1, 2), K = 3;", "const int M = 1, N = 7, K = 3;"},
        {"constexpr int M{2}, K{f({1})}, N = 3;", "constexpr int M{2}, K{f({1})}, N = 7;"},
        {"static constexpr size_t N{\n2};", "static constexpr size_t N = 7\n;"},
        {"# define N 1 + \\\r\n 2 // two\r\nN", "# define N 7\n // two\r\nN"},
        {"// const int N = 1;\nconst int NN = 1; int N = 2;", NULL},
        {"void f(const int N = 1); template <const int N = 2> struct S;", NULL},
        {"const char *s = \"const int N = 1;\"; const bool b = N == 2;\n#define N(x) x", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = format_text("%s", cases[i][0]);
        assert_int_equal(redefine(&text, "N", "7", false) != NOT_DEFINED, cases[i][1] != NULL);
        assert_string_equal(text, cases[i][cases[i][1] != NULL]);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(expressions_agree_with_c),
                                       cmocka_unit_test(bad_expressions_are_refused),
                                       cmocka_unit_test(only_definitions_are_changed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
