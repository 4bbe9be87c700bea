/* Short ways to write an aclnn call with its result or its refusal. */
#ifndef TESTS_SUPPORT_ACLNN_CASES_H
#define TESTS_SUPPORT_ACLNN_CASES_H

#include <math.h>
#include <stdlib.h>

#include "tests/support/aclnn.h"
#include "tests/support/unit.h"

/* Handles live until the test ends. */
static aclTensor *tensors[64];
static aclIntArray *arrays[32];
static aclScalar *scalars[32];
static int tensor_count, array_count, scalar_count;

static inline aclTensor *keep_tensor(aclTensor *tensor) {
    return tensors[tensor_count++] = tensor;
}

static inline aclIntArray *keep_array(aclIntArray *array) {
    return arrays[array_count++] = array;
}

static inline aclScalar *keep_scalar(aclScalar *scalar) {
    return scalars[scalar_count++] = scalar;
}

#define NUMBER(x) keep_scalar(REAL(x))
#define T(type, data, ...) keep_tensor(TENSOR(type, data, __VA_ARGS__))
#define F32(data, ...) T(ACL_FLOAT, data, __VA_ARGS__)
#define INTS(...) keep_array(aclCreateIntArray(DIMS(__VA_ARGS__)))
#define NO_INTS keep_array(aclCreateIntArray(NULL, 0))

static inline int destroy_handles(void **state) {
    (void)state;
    while (tensor_count)
        aclDestroyTensor(tensors[--tensor_count]);
    while (array_count)
        aclDestroyIntArray(arrays[--array_count]);
    while (scalar_count)
        aclDestroyScalar(scalars[--scalar_count]);
    return 0;
}

static uint64_t bytes;
static aclOpExecutor *executor;

static inline void run(aclnnStatus status,
                       aclnnStatus (*second)(void *, uint64_t, aclOpExecutor *, aclrtStream)) {
    if (status)
        fail_msg("%s", aclGetRecentErrMsg());
    void *workspace = bytes ? malloc(bytes) : NULL;
    status = second(workspace, bytes, executor, NULL);
    free(workspace);
    assert_int_equal(status, ACLNN_SUCCESS);
}

static inline void refused(aclnnStatus status, const char *text) {
    assert_int_equal(status,
                     strstr(text, "null") ? ACLNN_ERR_PARAM_NULLPTR : ACLNN_ERR_PARAM_INVALID);
    const char *message = aclGetRecentErrMsg();
    assert_contains(message, text);
}

#define RUN(X, ...) run(aclnn##X##GetWorkspaceSize(__VA_ARGS__, &bytes, &executor), aclnn##X)
#define REFUSED(text, X, ...)                                                                      \
    refused(aclnn##X##GetWorkspaceSize(__VA_ARGS__, &bytes, &executor), text)

static inline void expect_near(const float *got, const float *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(got[i] - expected[i]) <= 2e-6f))
            fail_msg("element %zu is %g, not %g", i, got[i], expected[i]);
}
#define EXPECT(got, ...)                                                                           \
    expect_near(got, (float[]){__VA_ARGS__}, sizeof(float[]){__VA_ARGS__} / sizeof(float))

#endif
