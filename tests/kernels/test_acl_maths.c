/* Sub, Mul, Div and the operators on one tensor through aclnn: results worked out by hand, and
 * refusals. test_simd_*.c hold their kernels against the references. */
#include <math.h>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_sub.h"
#include "aclnnop/aclnn_swiglu.h"
#include "tests/support/aclnn.h"
#include "tests/support/unit.h"

static aclTensor *tensors[8];
static int tensor_count;
static aclIntArray *axes;
static aclScalar *alpha;
static uint64_t bytes;
static aclOpExecutor *executor;
static char workspace[256];

/* Each handle lives until the end of the call that it is made for. */
#define T(...) kept(TENSOR(__VA_ARGS__))
#define F32(...) kept(TENSOR(ACL_FLOAT, __VA_ARGS__))
#define AXES(...) (axes = aclCreateIntArray(DIMS(__VA_ARGS__)))
#define CALL(name, ...)                                                                            \
    finished(aclnn##name##GetWorkspaceSize(__VA_ARGS__, &bytes, &executor), aclnn##name)

static aclTensor *kept(aclTensor *tensor) {
    return tensors[tensor_count++] = tensor;
}

static aclnnStatus finished(aclnnStatus status, __typeof__(aclnnExp) *second_phase_of) {
    while (tensor_count)
        aclDestroyTensor(tensors[--tensor_count]);
    aclDestroyIntArray(axes);
    aclDestroyScalar(alpha);
    axes = NULL, alpha = NULL;
    return status ? status : second_phase_of(workspace, sizeof workspace, executor, NULL);
}

#define assert_near(got, ...) near(got, (double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / 8)

static void near(const float *got, const double *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (isnan(expected[i]) ? !isnan(got[i])
                               : got[i] != expected[i] && !(fabs(got[i] / expected[i] - 1) < 1e-6))
            fail_msg("element %zu is %.9g, not %.9g", i, got[i], expected[i]);
}

static void pairs_broadcast(void **state) {
    (void)state;
    float x[] = {1, 2, 3, 4}, y[] = {8, 0}, z[4];
    assert_false(CALL(Sub, F32(x, 2, 2), F32(y, 2), alpha = REAL(0.5), F32(z, 2, 2)));
    assert_near(z, -3, 2, -1, 4);
    assert_false(CALL(Mul, F32(x, 2, 2), F32(y, 2, 1), F32(z, 2, 2)));
    assert_near(z, 8, 16, 0, 0);
    assert_false(CALL(Div, F32(x, 2, 2), F32(y, 2), F32(z, 2, 2)));
    assert_near(z, 0.125, INFINITY, 0.375, INFINITY);

    uint64_t big = UINT64_MAX, two = 2, sum;
    alpha = aclCreateScalar(&big, ACL_UINT64);
    assert_false(
        CALL(Add, T(ACL_UINT64, &big, 1), T(ACL_UINT64, &two, 1), alpha, T(ACL_UINT64, &sum, 1)));
    assert_true(sum == UINT64_MAX - 2);
}

static void functions_of_one_number(void **state) {
    (void)state;
    float x[] = {1, -1, INFINITY, -INFINITY, NAN}, z[5];
    assert_false(CALL(Exp, F32(x, 5), F32(z, 5)));
    assert_near(z, M_E, 1 / M_E, INFINITY, 0, NAN);
    assert_false(CALL(GeluV2, F32(x, 5), 0, F32(z, 5)));
    assert_near(z, 0.841344746, -0.158655254, INFINITY, NAN, NAN);
    assert_false(CALL(GeluV2, F32(x, 5), 1, F32(z, 5)));
    assert_near(z, 0.841191991, -0.158808009, INFINITY, NAN, NAN);
}

static void swiglu_halves_any_axis(void **state) {
    (void)state;
    float x[] = {1, 50, 3, 4}, z[2];
    assert_false(CALL(SwiGlu, F32(x, 2, 2), 0, F32(z, 1, 2)));
    assert_near(z, 3 * 0.731058579, 200);
    assert_false(CALL(SwiGlu, F32(x, 2, 2), -1, F32(x + 1, 2, 1)));
    assert_near(x, 1, 50 * 0.731058579, 12 * 0.952574127, 4);
}

static void cast_truncates_and_wraps(void **state) {
    (void)state;
    float x[] = {-1.9f, 2.9f, 300, NAN};
    float pairs[] = {0, 1, 0, 0};
    uint8_t z[4];
    assert_false(CALL(Cast, F32(x, 4), ACL_UINT8, T(ACL_UINT8, z, 4)));
    assert_memory_equal(z, ((uint8_t[]){255, 2, 44, 0}), 4);
    assert_false(CALL(Cast, T(ACL_COMPLEX64, pairs, 2), ACL_BOOL, T(ACL_BOOL, z, 2)));
    assert_memory_equal(z, ((uint8_t[]){1, 0}), 2);
}

static void permute_takes_any_order_even_over_its_input(void **state) {
    (void)state;
    float x[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, z[12];
    assert_false(CALL(Permute, F32(x, 2, 3, 2), AXES(-1, 0, 1), F32(z, 2, 2, 3)));
    assert_near(z, 0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11);
    assert_false(CALL(Permute, F32(x, 3, 3), AXES(1, 0), F32(x, 3, 3)));
    assert_near(x, 0, 3, 6, 1, 4, 7, 2, 5, 8);
}

static void refused(const char *text, aclnnStatus status) {
    assert_int_equal(status,
                     strstr(text, "null") ? ACLNN_ERR_PARAM_NULLPTR : ACLNN_ERR_PARAM_INVALID);
    const char *message = aclGetRecentErrMsg();
    assert_contains(message, text);
}

static void refusals_name_the_argument_and_write_nothing(void **state) {
    (void)state;
    float x[8] = {1, 2, 3, 4, 5, 6, 7, 8}, z[8] = {0};
    refused("self has the unsupported dtype bool",
            CALL(Sub, T(ACL_BOOL, x, 2), F32(x, 2), alpha = WHOLE(1), F32(z, 2)));
    refused("other is null", CALL(Mul, F32(x, 2), NULL, F32(z, 2)));
    refused("other has the unsupported dtype i32",
            CALL(Div, F32(x, 2), T(ACL_INT32, x, 2), F32(z, 2)));
    refused("self has the unsupported dtype f64", CALL(Exp, T(ACL_DOUBLE, x, 2), F32(z, 2)));
    refused("out has the shape [3]", CALL(Exp, F32(x, 2), F32(z, 3)));
    refused("approximate is 2", CALL(GeluV2, F32(x, 2), 2, F32(z, 2)));
    refused("x is null", CALL(SwiGlu, NULL, 0, F32(z, 2)));
    refused("dim is 2", CALL(SwiGlu, F32(x, 2, 2), 2, F32(z, 2, 1)));
    refused("odd length 3 along dim -1", CALL(SwiGlu, F32(x, 2, 3), -1, F32(z, 2, 1)));
    refused("out has the dtype f32, but dtype is f16",
            CALL(Cast, F32(x, 2), ACL_FLOAT16, F32(z, 2)));
    refused("dtype is 5", CALL(Cast, F32(x, 2), 5, F32(z, 2)));
    refused("dims is null", CALL(Permute, F32(x, 2), NULL, F32(z, 2)));
    refused("dims has 1 axes", CALL(Permute, F32(x, 2, 2), AXES(0), F32(z, 2, 2)));
    refused("dims[1] is 2", CALL(Permute, F32(x, 2, 2), AXES(0, 2), F32(z, 2, 2)));
    refused("dims names the axis 1 twice", CALL(Permute, F32(x, 2, 2), AXES(1, -1), F32(z, 2, 2)));
    refused("out has the dtype i32", CALL(Permute, F32(x, 2), AXES(0), T(ACL_INT32, z, 2)));
    assert_near(z, 0, 0, 0, 0, 0, 0, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_broadcast),
        cmocka_unit_test(functions_of_one_number),
        cmocka_unit_test(swiglu_halves_any_axis),
        cmocka_unit_test(cast_truncates_and_wraps),
        cmocka_unit_test(permute_takes_any_order_even_over_its_input),
        cmocka_unit_test(refusals_name_the_argument_and_write_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
