/* The expressions of --expect, and the edits of --set. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/constants.h"
#include "bench/sources/ascendc/expression.h"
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

static void a_deep_expression_takes_a_whole_run(void **state) {
    (void)state;
    autofree char *text = format_text("x");
    for (int i = 0; i < 400; i++)
        append_text(&text, "", "+(1");
    for (int i = 0; i < 400; i++)
        append_text(&text, "", ")");
    autofree expression *e = expression_parse(text, (const char *[]){"x"}, 1, &(tb_error){""});
    double x[EXPRESSION_RUN], values[EXPRESSION_RUN], scales[EXPRESSION_RUN];
    for (int i = 0; i < EXPRESSION_RUN; i++)
        x[i] = i;
    expression_values(e, x, (const double *[]){x}, EXPRESSION_RUN - 1, values, scales);
    for (int i = 0; i < EXPRESSION_RUN - 1; i++)
        assert_true(values[i] == i + 400);
}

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

static unit unit_of(const char *text) {
    char *output = format_text("# 1 \"a.cpp\"\n%s", text);
    unit u;
    unit_read(&u, output, "/ours");
    free(output);
    return u;
}

static void only_definitions_are_changed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"constexpr int N = 2; int a[N];", "constexpr int N  = 7 ; int a[N];"},
        {"const int M = 1, N = f(1, 2), K = 3;", "const int M = 1, N  = 7  , K = 3;"},
        {"constexpr int M{2}, K{f({1})}, N = 3;", "constexpr int M{2}, K{f({1})}, N  = 7 ;"},
        {"static constexpr size_t N{\n2};", "static constexpr size_t N = 7\n;"},
        {"int k = 1'0; const int N=1; struct A { const int N=1; };",
         "int k = 1'0; const int N = 7; struct A { const int N=1; };"},
        {"const int NN = 1; int N = 2;", NULL},
        {"void f(const int N = 1); template <const int N = 2> struct S;", NULL},
        {"const char *s = \"const int N = 1;\"; const bool b = N == 2;", NULL},
        {"auto s = R\"x()\"\n#define N 1\n; const int N = 1;)x\";", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unit u = unit_of(cases[i][0]);
        set_constants(&u, WORDS("::N", "7"));
        char *text = unit_text(&u);
        text[strlen(text) - 1] = '\0';
        assert_string_equal(strchr(text, '\n') + 1, cases[i][cases[i][1] != NULL]);
        free(text);
        unit_free(&u);
    }
}

static void definitions_have_their_scopes(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"#define N 1\n#define N2 1", "::N"},
        {"namespace { extern \"C\" { const int N = 1; } }", "::N"},
        {"namespace a::b { inline namespace c { const int N = 1; } }", "::a::b::c::N"},
        {"template <class T, int K = (1 > 0)> struct alignas(8) A<T> final : B<T> { static const "
         "int N = 1; };",
         "::A::N"},
        {"struct A { static const int N; }; const int A::N = 1;", "::A::N"},
        {"class A { public: A() : x(1), y{2} {} private: static constexpr int N = 1; };", "::A::N"},
        {"template <class T> X<T> A<T>::f(int = 0) const { if (g()) { const int N = 1; } }",
         "::A::f::N"},
        {"__attribute__((cold)) void f() { each(1, [&](int) { constexpr int N = 1; }); }",
         "::f::N"},
        {"struct A { bool operator<(A) const { const int N = 1; return N; } };",
         "::A::operator::N"},
        {"template <int K, bool = K < 2> struct A; namespace b { const int N = 1; }", "::b::N"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unit u = unit_of(cases[i][0]);
        definitions found = {0};
        find_definitions(&u, "N", &found);
        assert_int_equal(found.names.count, 1);
        assert_string_equal(found.names.items[0], cases[i][1]);
        words_free(&found.names);
        places_free(&found.places);
        unit_free(&u);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(expressions_agree_with_c),
                                       cmocka_unit_test(a_deep_expression_takes_a_whole_run),
                                       cmocka_unit_test(bad_expressions_are_refused),
                                       cmocka_unit_test(only_definitions_are_changed),
                                       cmocka_unit_test(definitions_have_their_scopes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
