/* The kernels' casts against the reference's, and the reference's against known values. */
#include <math.h>

#include "kernels/tensor/reference.h"
#include "tests/support/guarded.h"
#include "tests/support/unit.h"

enum { HALVES = 1 << 16 };

static void expect_cast(tb_dtype to, const void *from, tb_dtype dtype, int64_t count) {
    static char expected[GUARDED_BYTES];
    int size = tb_dtype_size(dtype), to_size = tb_dtype_size(to);
    for (int64_t i = 0; i < count; i++)
        tb_encode(tb_decode(dtype, (const char *)from + i * size), dtype, to,
                  expected + i * to_size);
    const tb_isa *isa;
    for (int i = 0; (isa = tb_isa_at(i)) && isa->supported(); i++) {
        char *got = memset(guarded(1, count * to_size, true), 0xa5, count * to_size);
        isa->loops->cast(got, to, from, dtype, count);
        int64_t at = tb_first_difference(to, got, expected, count);
        if (at >= 0)
            fail_msg("%s: %s %s became the %s %s, not %s", isa->name, tb_dtype_name(dtype),
                     tb_show_element(dtype, (const char *)from + at * size).text, tb_dtype_name(to),
                     tb_show_element(to, got + at * to_size).text,
                     tb_show_element(to, expected + at * to_size).text);
    }
}

static void every_half_goes_to_every_dtype_and_back(void **state) {
    (void)state;
    static uint16_t all[HALVES];
    for (int i = 0; i < HALVES; i++)
        all[i] = i;
    for (tb_dtype half = TB_F16; half <= TB_BF16; half++) {
        for (tb_dtype other = 0; other < TB_MASK; other++) {
            expect_cast(other, all, half, HALVES);
            char *there = guarded(0, HALVES * tb_dtype_size(other), true);
            tb_isa_best()->loops->cast(there, other, all, half, HALVES);
            expect_cast(half, there, other, HALVES);
        }
    }
}

static void halfway_floats_round_to_even(void **state) {
    (void)state;
    static float near[3 * HALVES];
    for (tb_dtype half = TB_F16; half <= TB_BF16; half++) {
        for (int i = 0; i < HALVES; i++) {
            uint16_t low = i, high = i + 1, rounded;
            double a = tb_decode(half, &low).re, b = tb_decode(half, &high).re;
            float middle = near[3 * i] = (float)((a + b) / 2);
            near[3 * i + 1] = nextafterf(middle, INFINITY);
            near[3 * i + 2] = nextafterf(middle, -INFINITY);
            tb_encode(tb_real(middle), TB_F32, half, &rounded);
            assert_true(!isfinite(middle) || rounded == (low % 2 ? high : low));
        }
        expect_cast(half, near, TB_F32, 3 * HALVES);
    }
}

static void every_pair_of_dtypes_agrees(void **state) {
    (void)state;
    generator g = {.seed = 1};
    for (tb_dtype dtype = 0; dtype < TB_MASK; dtype++) {
        for (tb_dtype to = 0; to < TB_MASK; to++) {
            int64_t count = random_between(&g, 1000, 1100);
            char *from = guarded(0, count * tb_dtype_size(dtype), true);
            fill_awkwardly(&g, dtype, from, count);
            expect_cast(to, from, dtype, count);
        }
    }
}

static void the_reference_knows_the_standard_values(void **state) {
    (void)state;
    static const struct {
        double value;
        tb_dtype dtype;
        uint16_t bits;
    } known[] = {
        {1, TB_F16, 0x3c00},       {-2, TB_F16, 0xc000},   {65519, TB_F16, 0x7bff},
        {65520, TB_F16, 0x7c00},   {0x1p-24, TB_F16, 1},   {0x1p-25, TB_F16, 0},
        {1.0 / 3, TB_F16, 0x3555}, {1, TB_BF16, 0x3f80},   {3.14159, TB_BF16, 0x4049},
        {3.4e38, TB_BF16, 0x7f80}, {-1.9, TB_I16, 0xffff}, {1e9, TB_I16, 0x7fff},
        {-5, TB_U16, 0},           {NAN, TB_I16, 0},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        uint16_t bits;
        tb_encode(tb_real(known[i].value), TB_F64, known[i].dtype, &bits);
        assert_true(bits == known[i].bits);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_goes_to_every_dtype_and_back),
        cmocka_unit_test(halfway_floats_round_to_even),
        cmocka_unit_test(every_pair_of_dtypes_agrees),
        cmocka_unit_test(the_reference_knows_the_standard_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
