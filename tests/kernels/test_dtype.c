/* The rules for mixing dtypes. */
#include <stdio.h>

#include "kernels/tensor/dtype.h"
#include "tests/support/unit.h"

/* From torch.promote_types in PyTorch 2.10, but u16, u32 and u64 combine only with themselves. */
static const char *const promotions[TB_DTYPE_COUNT] = {
    /*           f16  bf16 f32  f64  i8   u8   i16  u16 i32  u32 i64  u64 bool c64  c128 */
    [TB_F16] = " f16  f32  f32  f64  f16  f16  f16  -   f16  -   f16  -   f16  c64  c128",
    [TB_BF16] = "f32  bf16 f32  f64  bf16 bf16 bf16 -   bf16 -   bf16 -   bf16 c64  c128",
    [TB_F32] = " f32  f32  f32  f64  f32  f32  f32  -   f32  -   f32  -   f32  c64  c128",
    [TB_F64] = " f64  f64  f64  f64  f64  f64  f64  -   f64  -   f64  -   f64  c128 c128",
    [TB_I8] = "  f16  bf16 f32  f64  i8   i16  i16  -   i32  -   i64  -   i8   c64  c128",
    [TB_U8] = "  f16  bf16 f32  f64  i16  u8   i16  -   i32  -   i64  -   u8   c64  c128",
    [TB_I16] = " f16  bf16 f32  f64  i16  i16  i16  -   i32  -   i64  -   i16  c64  c128",
    [TB_U16] = " -    -    -    -    -    -    -    u16 -    -   -    -   -    -    -",
    [TB_I32] = " f16  bf16 f32  f64  i32  i32  i32  -   i32  -   i64  -   i32  c64  c128",
    [TB_U32] = " -    -    -    -    -    -    -    -   -    u32 -    -   -    -    -",
    [TB_I64] = " f16  bf16 f32  f64  i64  i64  i64  -   i64  -   i64  -   i64  c64  c128",
    [TB_U64] = " -    -    -    -    -    -    -    -   -    -   -    u64 -    -    -",
    [TB_BOOL] = "f16  bf16 f32  f64  i8   u8   i16  -   i32  -   i64  -   bool c64  c128",
    [TB_C64] = " c64  c64  c64  c128 c64  c64  c64  -   c64  -   c64  -   c64  c64  c128",
    [TB_C128] = "c128 c128 c128 c128 c128 c128 c128 -   c128 -   c128 -   c128 c128 c128",
};

static void every_pair_promotes_as_in_pytorch(void **state) {
    (void)state;
    for (int a = 0; a < TB_DTYPE_COUNT; a++) {
        const char *row = promotions[a];
        for (int b = 0, used = 0; b < TB_DTYPE_COUNT; b++, row += used) {
            char expected[8];
            assert_int_equal(sscanf(row, "%7s%n", expected, &used), 1);
            tb_dtype promoted;
            const char *got = tb_promote(a, b, &promoted) ? tb_dtype_name(promoted) : "-";
            if (strcmp(got, expected) != 0)
                fail_msg("%s with %s gives %s, not %s", tb_dtype_name(a), tb_dtype_name(b), got,
                         expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_pair_promotes_as_in_pytorch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
