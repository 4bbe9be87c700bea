/* The aclnn functions of the row operators: values worked out by hand, and refusals. */
#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_softmax.h"
#include "tests/support/aclnn_cases.h"

static void softmax_takes_any_axis_and_may_overwrite_self(void **state) {
    (void)state;
    float x[] = {0, 100, logf(3), 100}, y[4];
    RUN(Softmax, F32(x, 2, 2), 0, F32(y, 2, 2));
    EXPECT(y, 0.25f, 0.5f, 0.75f, 0.5f);
    RUN(Softmax, F32(x, 2, 2), -1, F32(x, 2, 2));
    EXPECT(x, 0, 1, 0, 1);
    RUN(Softmax, F32(NULL, 0, 2), 1, F32(NULL, 0, 2));
}

static void norms_give_their_statistics(void **state) {
    (void)state;
    float x[] = {1, 7, 1, 7, 2, 2, 2, 2}, w[] = {1, 2, 3, 4}, y[8], mean[2], rstd[2];
    RUN(RmsNorm, F32(x, 2, 2, 2), F32(w, 2, 2), 0, F32(y, 2, 2, 2), F32(rstd, 2, 1, 1));
    EXPECT(y, 0.2f, 2.8f, 0.6f, 5.6f, 1, 2, 3, 4);
    EXPECT(rstd, 0.2f, 0.5f);
    RUN(LayerNorm, F32(x, 2, 4), INTS(4), F32(w, 4), F32(w, 4), 16, F32(y, 2, 4), F32(mean, 2, 1),
        F32(rstd, 2, 1));
    EXPECT(y, 0.4f, 3.2f, 1.2f, 6.4f, 1, 2, 3, 4);
    EXPECT(mean, 4, 2);
    EXPECT(rstd, 0.2f, 0.25f);
    /* With no weights or mean, and rstd over the second row. */
    RUN(LayerNorm, F32(x, 2, 4), INTS(4), NULL, NULL, 16, F32(y, 2, 4), NULL, F32(x + 4, 2, 1));
    EXPECT(y, -0.6f, 0.6f, -0.6f, 0.6f, 0, 0, 0, 0);
    EXPECT(x, 1, 7, 1, 7, 0.2f, 0.25f, 2, 2);
    /* A constant row gives exact zeros, even if its squares underflow. */
    float tiny[] = {7e-29f, 7e-29f};
    RUN(LayerNorm, F32(tiny, 1, 2), INTS(2), NULL, NULL, 0.1, F32(y, 1, 2), NULL, NULL);
    assert_true(y[0] == 0 && y[1] == 0);
}

/* Rows that are packed, whole in a group, and scanned in parts; every other one is ordinary. */
static void norms_take_rows_whose_squares_f32_cannot_hold(void **state) {
    enum { ELEMENTS = 20000 };
    static float x[ELEMENTS], y[ELEMENTS], ones[ELEMENTS], rstd[ELEMENTS];
    static const float sizes[] = {1e18f, 1e30f, 3e38f, 1e-25f};
    static const int64_t lengths[] = {4, 512, 5000};
    for (int turn = 0; turn < 4 * 3 * 2; turn++) {
        int64_t length = lengths[turn / 4 % 3], rows = ELEMENTS / length;
        for (int64_t i = 0; i < ELEMENTS; i++) {
            x[i] = (i / length % 2 ? 3 : sizes[turn % 4]) * (i % 4 ? -1.0f : 1.0f);
            ones[i] = 1;
        }
        aclTensor *in = F32(x, rows, length), *out = F32(y, rows, length);
        bool layer = turn >= 12;
        if (layer)
            RUN(LayerNorm, in, INTS(length), NULL, NULL, 0, out, NULL, NULL);
        else
            RUN(RmsNorm, in, F32(ones, length), 0, out, F32(rstd, rows, 1));
        float high = layer ? sqrtf(3) : 1, low = -1 / high;
        for (int64_t i = 0; i < rows * length; i += 4)
            EXPECT(y + i, high, low, low, low);
        destroy_handles(state);
    }
}

static void reductions_take_any_set_of_axes(void **state) {
    (void)state;
    float x[] = {1, 2, 3, 4, 5, 6, 7, 8}, y[4];
    RUN(ReduceSum, F32(x, 2, 2, 2), INTS(0, -1), true, ACL_FLOAT, F32(y, 1, 2, 1));
    EXPECT(y, 14, 22);
    RUN(Amax, F32(x, 2, 2, 2), INTS(1), false, F32(y, 2, 2));
    EXPECT(y, 3, 4, 7, 8);
    RUN(Amax, F32(x, 2, 4), NO_INTS, true, F32(y, 1, 1));
    EXPECT(y, 8);
    RUN(ReduceSum, F32(NULL, 3, 0), INTS(1), false, ACL_FLOAT, F32(y, 3));
    EXPECT(y, 0, 0, 0);
    int32_t large[] = {INT32_MAX, INT32_MAX};
    int64_t sum;
    RUN(ReduceSum, T(ACL_INT32, large, 2), INTS(0), true, ACL_INT64, T(ACL_INT64, &sum, 1));
    assert_true(sum == 2 * (int64_t)INT32_MAX);
}

static void a_refusal_names_its_argument_and_writes_nothing(void **state) {
    (void)state;
    float in[8] = {0}, out[8] = {0};
    for (int i = 0; i < 8; i++)
        in[i] = (float)i + 1;
    aclTensor *x = F32(in, 2, 4), *y = F32(out, 2, 4), *w = F32(in, 4), *column = F32(out, 2, 1);
    REFUSED("dim is 2, but an input of rank 2 allows -2 to 1", Softmax, x, 2, y);
    REFUSED("self has the unsupported dtype i32", Softmax, T(ACL_INT32, in, 2, 4), 0, y);
    REFUSED("out has the shape [2, 1]", Softmax, x, 0, column);
    REFUSED("out is null", Softmax, x, 0, NULL);
    REFUSED("gamma has the shape [2]", RmsNorm, x, F32(in, 2), 0, y, column);
    REFUSED("y has the shape [4]", RmsNorm, x, w, 0, w, column);
    REFUSED("rstd is null", RmsNorm, x, w, 0, y, NULL);
    REFUSED("rstd has the dtype f16", RmsNorm, x, w, 0, y, T(ACL_FLOAT16, out, 2, 1));
    REFUSED("normalizedShape has the shape [2]", LayerNorm, x, INTS(2), NULL, NULL, 0, y, NULL,
            NULL);
    REFUSED("normalizedShape has the shape []", LayerNorm, x, NO_INTS, NULL, NULL, 0, y, NULL,
            NULL);
    REFUSED("bias has the shape [2, 4]", LayerNorm, x, INTS(4), w, x, 0, y, NULL, NULL);
    REFUSED("mean has the shape [2], but must have [2, 1]", LayerNorm, x, INTS(4), w, w, 0, y,
            F32(out, 2), NULL);
    REFUSED("dims[1] is -3", Amax, x, INTS(0, -3), true, column);
    REFUSED("dims names axis 1 twice", Amax, x, INTS(1, -1), true, column);
    REFUSED("dims is null", Amax, x, NULL, true, column);
    REFUSED("have no elements", Amax, F32(NULL, 2, 0), INTS(1), true, column);
    REFUSED("out has the shape [2, 1], but must have [2]", ReduceSum, x, INTS(1), false, ACL_FLOAT,
            column);
    REFUSED("dtype is 12", ReduceSum, x, INTS(1), true, ACL_BOOL, column);
    EXPECT(out, 0, 0, 0, 0, 0, 0, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(softmax_takes_any_axis_and_may_overwrite_self, destroy_handles),
        cmocka_unit_test_teardown(norms_give_their_statistics, destroy_handles),
        cmocka_unit_test(norms_take_rows_whose_squares_f32_cannot_hold),
        cmocka_unit_test_teardown(reductions_take_any_set_of_axes, destroy_handles),
        cmocka_unit_test_teardown(a_refusal_names_its_argument_and_writes_nothing, destroy_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
