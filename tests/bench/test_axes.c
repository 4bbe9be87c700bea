/* Axes, from their text to workloads and configurations, and back to flags. */
#include <stdlib.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "tests/support/unit.h"

static void values_are_read_as_users_type_them(void **state) {
    (void)state;
    static const struct {
        axis_id axis;
        const char *text, *values;
    } cases[] = {
        {AXIS_TILE, "256..2K", "256 512 1K 2K"},
        {AXIS_TILE, " 4kib, 4096 ,4 KB,MAX,,Auto\r\n", "4K max auto"},
        {AXIS_TILE, "96..500", "96 192 384"},
        {AXIS_CORES, "1..10:4", "1 5 9"},
        {AXIS_CORES, "1..all", "1 2 4 8 16 32 48"},
        {AXIS_CORES, "48,ALL", "48"},
        {AXIS_SHAPE, "8X2048,64m,1000003,2 x 1K", "8x2048 64M 1000003 2x1024"},
        {AXIS_DTYPE, "Half,fp16,FLOAT,int8", "f16 f32 i8"},
        {AXIS_SHAPE, "8x4 + 4,8x4+8x4,8x4+1", "8x4+4 8x4 8x4+1"},
        {AXIS_DTYPE, "Float + BF16,f16+half", "f32+bf16 f16"},
        {AXIS_OUT_DTYPE, "double,f16", "f64 f16"},
        {AXIS_PATH, "all", "staged direct"},
        {AXIS_POLICY, "EVEN,auto,even", "even auto"},
        {AXIS_ATTR, "alpha=2,0.1,ALPHA = -3", "alpha=2 alpha=0.1 alpha=-3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        axis_id axis = cases[i].axis;
        axes a = {.defaults = {[AXIS_TARGET] = "ascend910b2"}};
        a.defaults[axis] = cases[i].text;
        assert_true(axes_expand(&a, &(tb_error){""}));
        char *values = NULL;
        for (size_t w = 0; w < a.workload_count; w++) {
            for (size_t c = 0; c < a.configuration_count; c++) {
                char *text = axis_text(axis, &a.workloads[w], &a.configurations[c]);
                append_text(&values, " ", "%s", text);
                free(text);
            }
        }
        assert_string_equal(values, cases[i].values);
        free(values);
        axes_free(&a);
    }
}

static void bad_values_are_named_with_what_is_allowed(void **state) {
    (void)state;
    static const struct {
        axis_id axis;
        const char *text, *cause, *allowed;
    } cases[] = {
        {AXIS_OP, "ad", "unknown", "nan_to_num"},
        {AXIS_DTYPE, "f8", "unknown", "bf16"},
        {AXIS_TARGET, "ascend9", "unknown", "FILE.ini"},
        {AXIS_ISA, "sse9", "not available", "portable"},
        {AXIS_DTYPE, "f16+", "unknown", "bf16"},
        {AXIS_SHAPE, "8+", "not a shape", "8x2048"},
        {AXIS_SHAPE, "8x0", "below 1", "8x2048"},
        {AXIS_SHAPE, "1Gx1G", "too many elements", "2^48"},
        {AXIS_SHAPE, "99999999999999999999T", "too many elements", "2^48"},
        {AXIS_SHAPE, "1x1x1x1x1x1x1x1x1", "too many dimensions", "8 dimensions"},
        {AXIS_TILE, "4K..256", "backwards", "max"},
        {AXIS_TILE, "1.5K", "not a whole number", "max"},
        {AXIS_CORES, "1..8:0", "never advances", "1 to 1024"},
        {AXIS_CORES, "1025", "out of range", "1 to 1024"},
        {AXIS_BUFFERS, ",", "empty", "1 to 2"},
        {AXIS_ATTR, "alpha=x", "no number", "NAME=NUMBER"},
        {AXIS_SHAPE, "1..1G:1", "goes past", "10000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        axes a = {0};
        tb_error error;
        assert_false(axis_parse(&a, cases[i].axis, cases[i].text, &error));
        assert_contains(error.message, cases[i].text);
        assert_contains(error.message, cases[i].cause);
        assert_contains(error.message, cases[i].allowed);
        axes_free(&a);
    }
}

static void repeated_ranges_count_towards_the_limit(void **state) {
    (void)state;
    axes a = {0};
    tb_error error;
    assert_true(axis_parse(&a, AXIS_INPUTS, "1..5000:1,1..5000:1", &error));
    assert_int_equal(a.lists[AXIS_INPUTS].count, 5000);
    assert_false(axis_parse(&a, AXIS_SHAPE, "1..4000:1,1..4000:1,1..4000:1", &error));
    assert_contains(error.message, "goes past the 10000 values");
    axes_free(&a);
}

static void an_axis_multiplies_only_the_operators_that_have_it(void **state) {
    (void)state;
    axes a = {.defaults = {[AXIS_OP] = "add,less_equal,stack",
                           [AXIS_INPUTS] = "2,3",
                           [AXIS_DIM] = "0,-1",
                           [AXIS_ATTR] = "alpha=2,3",
                           [AXIS_TARGET] = "ascend310p3",
                           [AXIS_UB] = "64K"}};
    assert_true(axes_expand(&a, &(tb_error){""}));
    assert_int_equal(a.workload_count, 2 + 1 + 4);
    assert_int_equal(a.configurations[0].job.tiling.target->ub_bytes, 65536);
    char *flags = axes_flags(&a.workloads[6], a.configurations);
    assert_string_equal(flags, "--op stack --dtype f32 --shape 1M --inputs 3 --dim -1 --target "
                               "ascend310p3 --ub 64K --cores 8 --policy auto --tile auto");
    free(flags);
    axes_free(&a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_users_type_them),
        cmocka_unit_test(bad_values_are_named_with_what_is_allowed),
        cmocka_unit_test(repeated_ranges_count_towards_the_limit),
        cmocka_unit_test(an_axis_multiplies_only_the_operators_that_have_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
