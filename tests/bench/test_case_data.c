/* The data that cases get, and how outputs are compared. */
#include <math.h>

#include "bench/base/memory.h"
#include "bench/data/given.h"
#include "bench/trial/trial.h"
#include "tests/support/unit.h"

enum { COUNT = 40000 };

static double numbers[COUNT];
static tb_error error;

static tb_tensor vector(tb_dtype dtype, int64_t count, void *data) {
    return (tb_tensor){data, dtype, 1, {count}, {1}};
}

static void draw(const char *name, double a, double b, tb_tensor tensor) {
    input_data s = {.distribution = distribution_find(name, &error), .a = a, .b = b};
    assert_true(input_data_fill(&s, 1, &tensor, &error));
}

static void distributions_have_their_mean_and_variance(void **state) {
    (void)state;
    const struct {
        const char *name;
        double a, b, mean, variance;
    } rows[] = {
        {"uniform", 2, 8, 5, 3},
        {"normal", 2, 3, 2, 9},
        {"laplace", 2, 3, 2, 18},
        {"beta", 2, 8, 5, 1.8},
        {"triangular", 2, 8, 5, 1.5},
        {"relu", -4, 4, 1, 5.0 / 3},
        {"tanh", -2, 2, 0, 1 - tanh(2) / 2},
        {"sigmoid", -2, 2, 0.5, (1 - tanh(1)) / 4},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        draw(rows[r].name, rows[r].a, rows[r].b, vector(TB_F64, COUNT, numbers));
        double mean = 0, variance = 0;
        for (int i = 0; i < COUNT; i++) {
            mean += numbers[i] / COUNT;
            variance += pow(numbers[i] - rows[r].mean, 2) / COUNT;
        }
        assert_true(fabs(mean - rows[r].mean) < 4 * sqrt(rows[r].variance / COUNT));
        assert_true(fabs(variance / rows[r].variance - 1) < 0.04);
    }
}

static void softmax_rows_sum_to_one_without_overflow(void **state) {
    (void)state;
    draw("softmax", 1000, 1002, (tb_tensor){numbers, TB_F64, 2, {5, 3}, {3, 1}});
    for (int i = 0; i < 15; i += 3)
        assert_true(fabs(numbers[i] + numbers[i + 1] + numbers[i + 2] - 1) < 1e-9 &&
                    numbers[i] != numbers[i + 1]);
}

static void bools_and_imaginary_parts_vary(void **state) {
    (void)state;
    draw("uniform", 0.1, 1, vector(TB_BOOL, 64, numbers));
    assert_true(memchr(numbers, 0, 64) && memchr(numbers, 1, 64));
    draw("uniform", 0.1, 1, vector(TB_C128, 1, numbers));
    assert_true(numbers[1] >= 0.1 && numbers[1] != numbers[0]);
}

static void given_values_keep_every_bit(void **state) {
    (void)state;
    input_data s = {.values = "9007199254740993, 1, -2.5, nan"};
    int64_t whole[4];
    tb_tensor integers = vector(TB_I64, 4, whole), reals = vector(TB_F64, 4, numbers);
    assert_true(input_data_fill(&s, 0, &integers, &error) &&
                input_data_fill(&s, 0, &reals, &error));
    assert_true(whole[0] == 9007199254740993 && whole[1] == 1 && whole[2] == -2);
    assert_true(numbers[2] == -2.5 && isnan(numbers[3]));
}

static void a_flag_gives_a_range_a_list_or_a_file(void **state) {
    (void)state;
    input_data s;
    int16_t whole[64] = {0};
    tb_tensor integers = vector(TB_I16, 64, whole), reals = vector(TB_F64, 5, numbers);
    assert_true(input_data_parse("-1 .. 1", &s, &error) &&
                input_data_fill(&s, 0, &integers, &error));
    int seen = 0;
    for (int i = 0; i < 64; i++) {
        assert_in_range(whole[i] + 1, 0, 2);
        seen |= 1 << (whole[i] + 1);
    }
    assert_int_equal(seen, 7);
    assert_true(input_data_parse("[-0, 1e3 ,0x10]", &s, &error) &&
                input_data_fill(&s, 0, &reals, &error));
    assert_memory_equal(numbers, ((double[]){-0.0, 1000, 16, -0.0, 1000}), 5 * sizeof *numbers);
    assert_true(input_data_parse("../x.bin", &s, &error) && s.path);
    const char *const refused[] = {"", "2..1", "0..inf", "1..2x", "1,,2", "1 2", "ones"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(input_data_parse(refused[i], &s, &error));
}

static tb_value first_input(const tb_call *call, int64_t index) {
    return tb_read(call, 0, index);
}

static bool agrees(tb_dtype dtype, void *actual, void *expected, double absolute, double relative) {
    tb_tensor input = vector(dtype, 1, expected);
    tb_call call = {&(tb_op){.reference = first_input}, &input, 1, dtype, dtype,
                    .out = vector(dtype, 1, actual)};
    criteria c = {.absolute = absolute, .relative = relative};
    mismatches found;
    assert_true(judge_outputs(&call, &call.out, &c, NAN_POISON, 1, &found, &error));
    return !found.count;
}

#define AGREES(dtype, type, a, b, ...) agrees(dtype, (type[]){a}, (type[]){b}, __VA_ARGS__)

static void tolerances_cover_only_finite_numbers(void **state) {
    (void)state;
    assert_false(AGREES(TB_F32, float, -0.0F, 0, 0, 0));
    assert_true(AGREES(TB_F32, float, -0.0F, 0, 0, 1e-9));
    assert_true(AGREES(TB_F32, float, NAN, -NAN, 0, 0));
    assert_false(AGREES(TB_F32, float, 1, INFINITY, 1, 1));
    assert_false(AGREES(TB_F32, float, NAN, 1, 1, 1));
    assert_true(AGREES(TB_F32, float, 1, 4, 1, 0.5));
    assert_false(AGREES(TB_F32, float, 4, 1, 1, 0.5));
    assert_false(AGREES(TB_I64, int64_t, INT64_MAX, INT64_MAX - 2, 1, 0));
    assert_false(AGREES(TB_I64, int64_t, INT64_MAX, INT64_MIN, 1, 0));
    assert_true(AGREES(TB_U64, uint64_t, INT64_MAX, UINT64_C(1) << 63, 1, 0));
    assert_false(AGREES(TB_BOOL, uint8_t, 2, 1, 1, 1));
    assert_false(agrees(TB_C64, (float[]){1, 3}, (float[]){1, 1}, 1, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distributions_have_their_mean_and_variance),
        cmocka_unit_test(softmax_rows_sum_to_one_without_overflow),
        cmocka_unit_test(bools_and_imaginary_parts_vary),
        cmocka_unit_test(given_values_keep_every_bit),
        cmocka_unit_test(a_flag_gives_a_range_a_list_or_a_file),
        cmocka_unit_test(tolerances_cover_only_finite_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
