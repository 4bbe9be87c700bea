/* aclnnMatmul and aclnnAddmm: worked values, and refusals. */
#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_matmul.h"
#include "tests/support/aclnn_cases.h"

static float counting[] = {1, 2, 3, 4, 5, 6, 7, 8};

static void vectors_and_batches_follow_torch(void **state) {
    (void)state;
    float y[8];
    RUN(Matmul, F32(counting, 2, 3), F32(counting, 3, 2), F32(y, 2, 2), 0);
    EXPECT(y, 22, 28, 49, 64);
    RUN(Matmul, F32(counting, 2, 3), F32(counting, 3), F32(y, 2), 1);
    EXPECT(y, 14, 32);
    RUN(Matmul, F32(counting, 2), F32(counting, 2, 2, 2), F32(y, 2, 2), 0);
    EXPECT(y, 7, 10, 19, 22);
    RUN(Matmul, F32(counting, 2, 1, 1, 2), F32(counting, 3, 2, 1), F32(y, 2, 3, 1, 1), 0);
    EXPECT(y, 5, 11, 17, 11, 25, 39);
    aclTensor *number =
        keep_tensor(aclCreateTensor(NULL, 0, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, y));
    RUN(Matmul, F32(counting, 3), F32(counting, 3), number, 0);
    EXPECT(y, 14);
    RUN(Matmul, F32(NULL, 2, 2, 0), F32(NULL, 2, 0, 1), F32(y, 2, 2, 1), 0);
    EXPECT(y, 0, 0, 0, 0);
    RUN(Matmul, F32(NULL, 0, 2), F32(counting, 2, 2), F32(NULL, 0, 2), 0);
}

static void out_may_be_an_input_or_transposed(void **state) {
    (void)state;
    float x[] = {1, 2, 3, 4};
    RUN(Matmul, F32(x, 2, 2), F32(x, 2, 2), F32(x, 2, 2), 0);
    EXPECT(x, 7, 10, 15, 22);
    aclTensor *flipped = keep_tensor(handle_of(&(tb_tensor){x, TB_F32, 2, {2, 2}, {1, 2}}));
    RUN(Matmul, F32(counting, 2, 3), F32(counting, 3, 2), flipped, 0);
    EXPECT(x, 22, 49, 28, 64);
}

static void short_types_add_in_wide_ones(void **state) {
    (void)state;
    /* 2048 + 1 + 1, which f16 would round down twice. */
    uint16_t terms[] = {0x6800, 0x3c00, 0x3c00}, ones[] = {0x3c00, 0x3c00, 0x3c00}, half;
    RUN(Matmul, T(ACL_FLOAT16, terms, 1, 3), T(ACL_FLOAT16, ones, 3), T(ACL_FLOAT16, &half, 1), 0);
    assert_int_equal(half, 0x6801);
    int8_t lowest[] = {-128, -128, -128};
    int32_t sum;
    RUN(Matmul, T(ACL_INT8, lowest, 1, 3), T(ACL_INT8, lowest, 3), T(ACL_INT32, &sum, 1), 0);
    assert_int_equal(sum, 3 * 128 * 128);
}

static void subnormal_bf16_counts(void **state) {
    (void)state;
    /* 2^-127 * 2^100, and 2^-65 * 2^-65. */
    uint16_t a[] = {0x0040, 0, 0, 0x1f00}, b[] = {0x7180, 0x1f00}, y[2];
    RUN(Matmul, T(ACL_BF16, a, 2, 2), T(ACL_BF16, b, 2), T(ACL_BF16, y, 2), 0);
    assert_int_equal(y[0], (127 - 27) << 7);
    assert_int_equal(y[1], 0x0008);
}

static void addmm_scales_both_of_its_terms(void **state) {
    (void)state;
    float y[4], nans[] = {NAN, NAN, NAN, NAN, NAN, NAN};
    aclTensor *a = F32(counting, 2, 3), *b = F32(counting, 3, 2), *out = F32(y, 2, 2);
    RUN(Addmm, F32(counting, 2), a, b, NUMBER(100), NUMBER(2), out, 0);
    EXPECT(y, 144, 256, 198, 328);
    RUN(Addmm, out, a, b, NUMBER(1), NUMBER(-2), out, 0);
    EXPECT(y, 100, 200, 100, 200);
    RUN(Addmm, F32(nans, 1), a, b, NUMBER(0), NUMBER(1), out, 0);
    EXPECT(y, 22, 28, 49, 64);
    RUN(Addmm, F32(counting, 2, 1), F32(nans, 2, 3), b, NUMBER(3), NUMBER(0), out, 0);
    EXPECT(y, 3, 3, 6, 6);
}

static void a_refusal_names_its_argument_and_writes_nothing(void **state) {
    (void)state;
    float y[8] = {0};
    aclTensor *a = F32(counting, 2, 3), *b = F32(counting, 3, 2), *out = F32(y, 2, 2);
    aclScalar *one = NUMBER(1);
    REFUSED("self and mat2: [2, 3] has 3 columns, but [2, 3] has 2 rows", Matmul, a, a, out, 0);
    REFUSED("self and mat2: the leading dimensions of [2, 1, 2] and [3, 2, 1]", Matmul,
            F32(counting, 2, 1, 2), F32(counting, 3, 2, 1), out, 0);
    REFUSED("out has the shape [4], but the result has [2, 2]", Matmul, a, b, F32(y, 4), 0);
    REFUSED("self has the unsupported dtype i32", Matmul, T(ACL_INT32, counting, 2, 3), b, out, 0);
    REFUSED("mat2 has the dtype f16", Matmul, a, T(ACL_FLOAT16, counting, 3, 2), out, 0);
    REFUSED("out has the dtype f16", Matmul, a, b, T(ACL_FLOAT16, y, 2, 2), 0);
    REFUSED("mat2 is null", Matmul, a, NULL, out, 0);
    REFUSED("cubeMathType is 9", Matmul, a, b, out, 9);
    REFUSED("mat1 and mat2: [2, 3] has 3 columns", Addmm, out, a, a, one, one, out, 0);
    REFUSED("mat1 has the shape [3], but", Addmm, out, F32(counting, 3), b, one, one, out, 0);
    REFUSED("self has the shape [2, 3], but must broadcast", Addmm, a, a, b, one, one, out, 0);
    REFUSED("self has the dtype f16", Addmm, T(ACL_FLOAT16, counting, 2), a, b, one, one, out, 0);
    REFUSED("alpha is null", Addmm, out, a, b, one, NULL, out, 0);
    EXPECT(y, 0, 0, 0, 0, 0, 0, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(vectors_and_batches_follow_torch, destroy_handles),
        cmocka_unit_test_teardown(out_may_be_an_input_or_transposed, destroy_handles),
        cmocka_unit_test_teardown(short_types_add_in_wide_ones, destroy_handles),
        cmocka_unit_test_teardown(subnormal_bf16_counts, destroy_handles),
        cmocka_unit_test_teardown(addmm_scales_both_of_its_terms, destroy_handles),
        cmocka_unit_test_teardown(a_refusal_names_its_argument_and_writes_nothing, destroy_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
