/* Results worked out by hand, the lives of handles and executors, and the runtime calls. */
#include <math.h>

#include "tests/support/aclnn.h"
#include "tests/support/unit.h"

#define assert_array(type, got, ...)                                                               \
    assert_memory_equal(got, ((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))

static void run(arguments a) {
    if (call_once(a))
        fail_msg("%s", aclGetRecentErrMsg());
}

static void only_the_kind_of_a_scalar_counts(void **state) {
    (void)state;
    int8_t bytes[] = {100, -3};
    double wide[2];
    run((arguments){ADDS, TENSOR(ACL_INT8, bytes, 2), .out = TENSOR(ACL_DOUBLE, wide, 2),
                    .scalar = WHOLE(100), .alpha = WHOLE(1)});
    assert_array(double, wide, -56, 97);
    run((arguments){ADDS, TENSOR(ACL_INT8, bytes, 2), .out = TENSOR(ACL_DOUBLE, wide, 2),
                    .scalar = REAL(0.1), .alpha = WHOLE(1)});
    assert_array(double, wide, 100 + 0.1f, -3 + 0.1f);

    bool flags[] = {true, false};
    run((arguments){ADDS, TENSOR(ACL_BOOL, flags, 2), .out = TENSOR(ACL_DOUBLE, wide, 2),
                    .scalar = WHOLE(300), .alpha = WHOLE(-1)});
    assert_array(double, wide, -299, -300);

    double tenth = 0.1;
    run((arguments){ADDS, TENSOR(ACL_DOUBLE, &tenth, 1), .out = TENSOR(ACL_COMPLEX128, wide, 1),
                    .scalar = aclCreateScalar((float[]){0, 2}, ACL_COMPLEX64), .alpha = WHOLE(3)});
    assert_array(double, wide, 0.1, 6);

    uint16_t counts[] = {2, 3, 65535};
    run((arguments){INPLACE_LE_SCALAR, TENSOR(ACL_UINT16, counts, 3), .scalar = REAL(2.5)});
    assert_array(uint16_t, counts, 1, 0, 0);
}

static void any_byte_but_0_is_true(void **state) {
    (void)state;
    enum { N = 203 }; /* whole vectors and a tail */
    static const uint8_t bytes[] = {0, 1, 2, 128, 255};
    uint8_t a[N], b[N], either[N], at_most[N];
    int8_t small[N] = {0}, sum[N];
    for (int i = 0; i < N; i++) {
        a[i] = bytes[i % 5];
        b[i] = bytes[i / 5 % 5];
    }
    run((arguments){ADD, TENSOR(ACL_BOOL, a, N), TENSOR(ACL_BOOL, b, N),
                    TENSOR(ACL_BOOL, either, N), .alpha = WHOLE(2)});
    run((arguments){LE_TENSOR, TENSOR(ACL_BOOL, a, N), TENSOR(ACL_BOOL, b, N),
                    .out = TENSOR(ACL_BOOL, at_most, N)});
    run((arguments){ADD, TENSOR(ACL_BOOL, a, N), TENSOR(ACL_INT8, small, N),
                    TENSOR(ACL_INT8, sum, N), .alpha = WHOLE(1)});
    for (int i = 0; i < N; i++) {
        assert_int_equal(either[i], a[i] || b[i]);
        assert_int_equal(at_most[i], !a[i] || b[i]);
        assert_int_equal(sum[i], a[i] != 0);
    }
}

static void a_tensor_of_rank_0_promotes_like_any_other(void **state) {
    (void)state;
    float x[] = {1, 16777216};
    double one = 1, sum[2];
    aclTensor *rank_0 = aclCreateTensor(NULL, 0, ACL_DOUBLE, NULL, 0, ACL_FORMAT_ND, NULL, 0, &one);
    run((arguments){ADD, TENSOR(ACL_FLOAT, x, 2), rank_0, TENSOR(ACL_DOUBLE, sum, 2),
                    .alpha = WHOLE(1)});
    assert_array(double, sum, 2, 16777217);
}

static void replacements_round_and_are_not_replaced_again(void **state) {
    (void)state;
    aclFloat16 x[] = {0x7e00, 0x7c00, 0xfc00, 0x8000};
    run((arguments){INPLACE_NAN_TO_NUM, TENSOR(ACL_FLOAT16, x, 4), .numbers = {1e9f, -1e9f, 2049}});
    assert_array(aclFloat16, x, 0x7c00, 0xfc00, 0x6800, 0x8000);
}

static void empty_tensors_need_no_data(void **state) {
    (void)state;
    for (form f = 0; f < FORMS; f++)
        run((arguments){f, TENSOR(ACL_FLOAT, NULL, 1, 0), TENSOR(ACL_FLOAT, NULL, 0),
                        TENSOR(ACL_FLOAT, NULL, 1, 0), REAL(1), REAL(1),
                        .list = LIST(TENSOR(ACL_FLOAT, NULL, 0))});
}

static uint64_t workspace_for(tb_tensor self, tb_tensor out) {
    uint64_t bytes;
    aclOpExecutor *executor;
    arguments a = {NAN_TO_NUM, handle_of(&self), .out = handle_of(&out)};
    assert_int_equal(first_phase(&a, &bytes, &executor), 0);
    aclDestroyAclOpExecutor(executor);
    destroy_arguments(a);
    return bytes;
}

static void only_a_true_overlap_takes_a_workspace(void **state) {
    (void)state;
    float x[32];
    tb_tensor left = {x, TB_F32, 2, {4, 4}, {8, 1}}, right = left, turned = left;
    right.data = x + 4;
    turned.strides[0] = 1;
    turned.strides[1] = 8;
    assert_int_equal(workspace_for(left, left), 0);
    assert_int_equal(workspace_for(left, right), 0);
    assert_int_equal(workspace_for(left, turned), 16 * sizeof(float));
}

static void a_repeatable_executor_reads_afresh(void **state) {
    (void)state;
    int32_t x[] = {1, 10, 100};
    char workspace[2][8];
    uint64_t bytes;
    aclOpExecutor *executor;
    arguments a = {INPLACE_ADD, TENSOR(ACL_INT32, x + 1, 2), TENSOR(ACL_INT32, x, 2),
                   .alpha = WHOLE(2)};
    assert_int_equal(first_phase(&a, &bytes, &executor), 0);
    destroy_arguments(a);
    assert_int_equal(aclSetAclOpExecutorRepeatable(executor), 0);
    for (int i = 0; i < 2; i++)
        assert_int_equal(second_phase(a.form, workspace[i], sizeof workspace[i], executor), 0);
    assert_array(int32_t, x, 1, 14, 144);
    assert_int_equal(aclDestroyAclOpExecutor(executor), 0);
}

static void a_list_may_hold_a_tensor_twice(void **state) {
    (void)state;
    uint8_t x[] = {1, 2}, out[4];
    aclTensor *twice = TENSOR(ACL_UINT8, x, 2);
    run((arguments){STACK, .list = LIST(twice, twice), .dim = -1,
                    .out = TENSOR(ACL_UINT8, out, 2, 2)});
    assert_array(uint8_t, out, 1, 1, 2, 2);
    assert_null(aclCreateTensorList(NULL, 1));
    assert_null(aclCreateScalar(NULL, ACL_FLOAT));
    assert_null(aclCreateTensor(NULL, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, x));
    assert_contains(aclGetRecentErrMsg(), "aclCreateTensor: viewDims is null");
}

static void devices_and_streams(void **state) {
    (void)state;
    aclrtStream stream;
    for (int life = 0; life < 2; life++) {
        assert_int_equal(aclInit(NULL), 0);
        assert_int_equal(aclInit(NULL), 100002);
        assert_int_equal(aclrtSetDevice(0) | aclrtCreateStream(&stream), 0);
        assert_int_equal(aclrtSynchronizeStream(stream) | aclrtSynchronizeDevice(), 0);
        assert_int_equal(aclrtDestroyStream(stream) | aclrtResetDevice(0) | aclFinalize(), 0);
    }
    assert_int_equal(aclrtSetDevice(-1), 100000);
    assert_int_equal(aclrtCreateStream(NULL), 100000);
    assert_int_equal(aclrtDestroyStream(NULL), 100000);
}

static void memory(void **state) {
    (void)state;
    void *device, *host, *none = NULL;
    assert_int_equal(aclrtMalloc(&device, 3 << 20, ACL_MEM_MALLOC_HUGE_FIRST), 0);
    assert_int_equal(aclrtMallocHost(&host, 4), 0);
    assert_int_equal(aclrtMemset(device, 4, 7, 4) | aclrtMemset(host, 4, 9, 4), 0);
    assert_int_equal(aclrtMemcpy(host, 4, device, 2, ACL_MEMCPY_DEVICE_TO_HOST), 0);

    assert_int_equal(aclrtMemcpy(host, 3, device, 4, ACL_MEMCPY_DEVICE_TO_HOST), 100000);
    assert_contains(aclGetRecentErrMsg(), "count is 4, more than destMax, 3");
    assert_int_equal(aclrtMemcpy(host, 4, NULL, 4, ACL_MEMCPY_DEVICE_TO_HOST), 100000);
    assert_int_equal(aclrtMemcpy(host, 4, device, 4, 5), 100000);
    assert_int_equal(aclrtMemset(host, 3, 0, 4), 100000);
    assert_int_equal(aclrtMemset(NULL, 4, 0, 4), 100000);
    assert_array(char, host, 7, 7, 9, 9);
    assert_int_equal(aclrtFree(device) | aclrtFreeHost(host), 0);

    assert_int_equal(aclrtMalloc(&none, 0, ACL_MEM_MALLOC_NORMAL_ONLY), 100000);
    assert_int_equal(aclrtMalloc(&none, 1, 3), 100000);
    assert_int_equal(aclrtMalloc(&none, SIZE_MAX, ACL_MEM_MALLOC_HUGE_ONLY), 200000);
    assert_int_equal(aclrtMallocHost(NULL, 1), 100000);
    assert_int_equal(aclrtFree(NULL), 100000);
    assert_null(none);
}

static void types(void **state) {
    (void)state;
    for (tb_dtype dtype = 0; (int)dtype < TB_DTYPE_COUNT; dtype++)
        assert_int_equal(aclDataTypeSize(acl_type_of[dtype]), tb_dtype_size(dtype));
    assert_int_equal(aclDataTypeSize(ACL_DT_UNDEFINED), 0);
    assert_true(aclFloat16ToFloat(0xc100) == -2.5f && aclFloat16ToFloat(1) == 0x1p-24f);
    assert_int_equal(aclFloatToFloat16(65520), 0x7c00);
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        float value = aclFloat16ToFloat(bits);
        assert_int_equal(!!isnan(value), (bits & 0x7fff) > 0x7c00);
        assert_true(isnan(value) || aclFloatToFloat16(value) == bits);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_kind_of_a_scalar_counts),
        cmocka_unit_test(any_byte_but_0_is_true),
        cmocka_unit_test(a_tensor_of_rank_0_promotes_like_any_other),
        cmocka_unit_test(replacements_round_and_are_not_replaced_again),
        cmocka_unit_test(empty_tensors_need_no_data),
        cmocka_unit_test(only_a_true_overlap_takes_a_workspace),
        cmocka_unit_test(a_repeatable_executor_reads_afresh),
        cmocka_unit_test(a_list_may_hold_a_tensor_twice),
        cmocka_unit_test(devices_and_streams),
        cmocka_unit_test(memory),
        cmocka_unit_test(types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
