/* Every refusal: its status, its message, and that it wrote nothing. */
#include <stdio.h>

#include "tests/support/aclnn.h"
#include "tests/support/unit.h"

enum { NULLPTR = 161001, INVALID = 161002, INNER_NULLPTR = 561103, POISON = 0x5a };
#define HUGE_SIZE (INT64_C(1) << 32)

static char memory[3][256];
static void *const x = memory[0], *const y = memory[1], *const z = memory[2];

#define F32(data, ...) TENSOR(ACL_FLOAT, data, __VA_ARGS__)

static int poison(void **state) {
    (void)state;
    memset(memory, POISON, sizeof memory);
    return 0;
}

static void expect_refusal(aclnnStatus got, aclnnStatus status, const char *text) {
    const char *message = aclGetRecentErrMsg();
    if (got != status || !message || !strstr(message, text))
        fail_msg("expected %d with '%s', got %d with '%s'", status, text, got, message ?: "");
    assert_null(aclGetRecentErrMsg());
    for (size_t i = 0; i < sizeof memory; i++)
        assert_int_equal(((char *)memory)[i], POISON);
}

static void refused(aclnnStatus status, const char *text, arguments a) {
    uint64_t bytes = 77;
    aclOpExecutor *executor = x;
    expect_refusal(first_phase(&a, &bytes, &executor), status, text);
    assert_true(bytes == 77 && executor == x);
    destroy_arguments(a);
}

/* Arguments that the form accepts, for a test to spoil. */
static arguments sound(form f) {
    return (arguments){.form = f,
                       .self = F32(x, 2, 3),
                       .other = F32(y, 2, 3),
                       .out = F32(z, 2, 3),
                       .scalar = REAL(2),
                       .alpha = WHOLE(1),
                       .list = LIST(F32(x, 3), F32(y, 3))};
}

static void replace(aclTensor **argument, aclTensor *tensor) {
    aclDestroyTensor(*argument);
    *argument = tensor;
}

/* Tries a faulty tensor in each place of each form. */
static void refused_everywhere(aclnnStatus status, const char *text, aclTensor *(*make)(void)) {
    static const char *const names[] = {"self", "other", "out"};
    for (form f = 0; f < FORMS; f++) {
        const bool takes[] = {true, takes_other(f), !works_in_place(f)};
        for (int place = 0; place < 3; place++) {
            if (!takes[place])
                continue;
            arguments a = sound(f);
            aclTensor *faulty = make();
            const char *name = names[place];
            if (f == STACK && !place) {
                aclDestroyTensorList(a.list);
                a.list = LIST(F32(x, 3), faulty);
                name = "tensors[1]";
            } else {
                replace(!place ? &a.self : place == 1 ? &a.other : &a.out, faulty);
            }
            char expected[128];
            snprintf(expected, sizeof expected, ": %s %s", name, text);
            refused(f == STACK && !a.out ? INNER_NULLPTR : status, expected, a);
        }
    }
}

static aclTensor *strided(int64_t row, int64_t column, int64_t offset) {
    return aclCreateTensor(DIMS(2, 3), ACL_FLOAT, (int64_t[]){row, column}, offset, ACL_FORMAT_ND,
                           DIMS(6), z);
}

#define FAULTY_TENSORS(X)                                                                          \
    X(null, NULLPTR, "is null", NULL)                                                              \
    X(no_data, NULLPTR, "has elements, but null data", F32(NULL, 2, 3))                            \
    X(unknown_dtype, INVALID, "has the unsupported dtype 13", TENSOR(13, z, 2, 3))                 \
    X(unknown_format, INVALID, "has the format 29",                                                \
      aclCreateTensor(DIMS(2, 3), ACL_FLOAT, NULL, 0, 29, NULL, 0, z))                             \
    X(rank_9, INVALID, "has rank 9", F32(z, 1, 1, 1, 1, 1, 1, 1, 2, 3))                            \
    X(negative_size, INVALID, "has a shape with the negative size -3", F32(z, 2, -3))              \
    X(shape_wraps, INVALID, "has a shape that overflows", F32(z, HUGE_SIZE, HUGE_SIZE))            \
    X(empty_shape_wraps, INVALID, "has a shape that overflows", F32(z, 0, HUGE_SIZE, HUGE_SIZE))   \
    X(storage_wraps, INVALID, "has a storage that overflows",                                      \
      aclCreateTensor(DIMS(2, 3), ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, DIMS(INT64_MAX, 3), z))       \
    X(stride_wraps, INVALID, "has strides and an offset that overflow", strided(3, INT64_MIN, 0))  \
    X(offset_wraps, INVALID, "has strides and an offset that overflow", strided(3, 1, INT64_MAX))  \
    X(past_the_end, INVALID, "leaves its storage: it reaches element 6 of 6", strided(3, 1, 1))    \
    X(before_the_start, INVALID, "leaves its storage: it reaches element -1", strided(-3, 1, 2))

#define DEFINE_MAKER(name, status, text, tensor)                                                   \
    static aclTensor *make_##name(void) {                                                          \
        return tensor;                                                                             \
    }
FAULTY_TENSORS(DEFINE_MAKER)

static void faulty_tensors(void **state) {
    (void)state;
#define TRY(name, status, text, tensor) refused_everywhere(status, text, make_##name);
    FAULTY_TENSORS(TRY)
}

static void null_arguments(void **state) {
    (void)state;
    for (form f = 0; f < FORMS; f++) {
        uint64_t bytes;
        aclOpExecutor *executor;
        arguments a = sound(f);
        expect_refusal(first_phase(&a, NULL, &executor), NULLPTR, "workspaceSize is null");
        expect_refusal(first_phase(&a, &bytes, NULL), NULLPTR, "executor is null");
        expect_refusal(second_phase(f, NULL, 0, NULL), NULLPTR, "executor is null");
        assert_int_equal(first_phase(&a, &bytes, &executor), 0);
        assert_int_equal(aclDestroyAclOpExecutor(executor), 0);
        destroy_arguments(a);
        if (f < LE_TENSOR)
            refused(NULLPTR, "alpha is null",
                    (arguments){f, F32(x, 2), F32(y, 2), F32(z, 2), .scalar = REAL(1)});
        if (takes_scalar(f))
            refused(NULLPTR, "other is null",
                    (arguments){f, F32(x, 2), .out = F32(z, 2), .alpha = WHOLE(1)});
    }
    refused(INNER_NULLPTR, "tensors is null", (arguments){STACK, .out = F32(z, 2)});
    expect_refusal(aclSetAclOpExecutorRepeatable(NULL), NULLPTR, "executor is null");
    expect_refusal(aclDestroyAclOpExecutor(NULL), NULLPTR, "executor is null");
}

static arguments typed(form f, aclDataType self, aclDataType other, aclDataType out) {
    return (arguments){.form = f,
                       .self = TENSOR(self, x, 2),
                       .other = TENSOR(other, y, 2),
                       .out = f == STACK ? TENSOR(out, z, 2, 2) : TENSOR(out, z, 2),
                       .scalar = REAL(0.5),
                       .alpha = WHOLE(1),
                       .list = LIST(TENSOR(self, x, 2), TENSOR(other, y, 2))};
}

static void dtypes(void **state) {
    (void)state;
    static const struct {
        form form;
        aclDataType self, other, out;
        const char *text;
    } cases[] = {
        {ADD, ACL_INT64, ACL_UINT32, ACL_INT64, "i64 and u32 have no promotion"},
        {LE_TENSOR, ACL_FLOAT, ACL_COMPLEX128, ACL_BOOL, "other has the unsupported dtype c128"},
        {LE_TENSOR, ACL_COMPLEX64, ACL_FLOAT, ACL_BOOL, "self has the unsupported dtype c64"},
        {LE_TENSOR, ACL_FLOAT, ACL_FLOAT, ACL_COMPLEX64, "out has the unsupported dtype c64"},
        {NAN_TO_NUM, ACL_DOUBLE, ACL_DOUBLE, ACL_DOUBLE, "self has the unsupported dtype f64"},
        {NAN_TO_NUM, ACL_FLOAT16, ACL_FLOAT, ACL_FLOAT, "out has the dtype f32"},
        {LE_TENSOR, ACL_UINT16, ACL_INT32, ACL_BOOL, "u16 and i32 have no promotion"},
        {STACK, ACL_UINT64, ACL_FLOAT, ACL_FLOAT, "u64 and f32 have no promotion"},
        {ADD, ACL_COMPLEX64, ACL_FLOAT, ACL_DOUBLE, "out is f64, to which a result of c64"},
        {ADD, ACL_FLOAT16, ACL_INT8, ACL_INT64, "out is i64, to which a result of f16"},
        {ADD, ACL_UINT8, ACL_BOOL, ACL_BOOL, "out is bool, to which a result of u8"},
        {STACK, ACL_FLOAT, ACL_FLOAT, ACL_INT32, "out is i32, to which a result of f32"},
        {INPLACE_ADD, ACL_INT32, ACL_FLOAT, ACL_FLOAT, "cannot be cast (in place, out is self)"},
        {INPLACE_ADDS, ACL_INT32, ACL_FLOAT, ACL_FLOAT, "out is i32, to which a result of f32"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        refused(INVALID, cases[i].text,
                typed(cases[i].form, cases[i].self, cases[i].other, cases[i].out));
}

static void refused_alpha(const char *text, aclDataType type, aclScalar *alpha) {
    refused(INVALID, text,
            (arguments){ADD, TENSOR(type, x, 2), TENSOR(type, y, 2), TENSOR(type, z, 2),
                        .alpha = alpha});
}

static void scalars(void **state) {
    (void)state;
    aclScalar *complex = aclCreateScalar((float[]){1, 1}, ACL_COMPLEX64);
    refused_alpha("alpha is floating", ACL_INT32, REAL(1));
    refused_alpha("alpha is floating", ACL_BOOL, REAL(1));
    refused_alpha("alpha is complex", ACL_DOUBLE, aclCreateScalar((float[]){1, 0}, ACL_COMPLEX64));
    refused_alpha("alpha is bool", ACL_FLOAT, aclCreateScalar(&(bool){true}, ACL_BOOL));
    refused_alpha("alpha (128) is out of range", ACL_INT8, WHOLE(128));
    refused_alpha("alpha (-256) is out of range", ACL_UINT8, WHOLE(-256));
    refused_alpha("out of range", ACL_INT64, aclCreateScalar(&(uint64_t){UINT64_MAX}, ACL_UINT64));
    refused_alpha("alpha (1e+39) is out of range", ACL_FLOAT, REAL(1e39));
    refused_alpha("alpha has the unsupported dtype 5", ACL_FLOAT, aclCreateScalar(x, 5));
    refused(INVALID, "self and other: less_equal does not take c64",
            (arguments){LE_SCALAR, F32(x, 2), .out = F32(z, 2), .scalar = complex});
}

static void shapes(void **state) {
    (void)state;
    const form pairs[] = {ADD, LE_TENSOR};
    for (int i = 0; i < 2; i++) {
        form f = pairs[i];
        refused(INVALID, "self and other: the shapes [2, 3] and [2] do not broadcast",
                (arguments){f, F32(x, 2, 3), F32(y, 2), F32(z, 2, 3), .alpha = WHOLE(1)});
        refused(INVALID, "[0] and [2] do not broadcast",
                (arguments){f, F32(x, 0), F32(y, 2), F32(z, 0), .alpha = WHOLE(1)});
        refused(INVALID, "out has the shape [3, 2], but the result has [2, 3]",
                (arguments){f, F32(x, 2, 3), F32(y, 3), F32(z, 3, 2), .alpha = WHOLE(1)});
        refused(INVALID, "out has the shape [3], but the result has [2, 3] (in place",
                (arguments){f + 1, F32(x, 3), F32(y, 2, 3), .alpha = WHOLE(1)});
        refused(
            INVALID, "has more than",
            (arguments){f, F32(x, HUGE_SIZE, 1), F32(y, HUGE_SIZE), F32(z, 1), .alpha = WHOLE(1)});
        refused(INVALID, "out overlaps itself",
                (arguments){f, F32(x, 2, 3), F32(y, 3), strided(0, 1, 0), .alpha = WHOLE(1)});
    }
    refused(INVALID, "out overlaps itself",
            (arguments){INPLACE_NAN_TO_NUM, .self = strided(2, 1, 0)});
    refused(INVALID, "out has the shape [1, 6]",
            (arguments){NAN_TO_NUM, F32(x, 6), .out = F32(z, 1, 6)});
}

static void refused_stack(const char *text, aclTensorList *list, int64_t dim, aclTensor *out) {
    refused(INVALID, text, (arguments){STACK, .list = list, .dim = dim, .out = out});
}

static void stacks(void **state) {
    (void)state;
    refused_stack("tensors is an empty list", aclCreateTensorList(NULL, 0), 0, F32(z, 0));
    refused_stack("input 1 has the shape [1]", LIST(F32(x, 3), F32(y, 1)), 0, F32(z, 2, 3));
    refused_stack("out has the shape [2, 3]", LIST(F32(x, 3), F32(y, 3)), 1, F32(z, 2, 3));
    refused_stack("dim is 2", LIST(F32(x, 3)), 2, F32(z, 3, 1));
    refused_stack("dim is -3", LIST(F32(x, 3)), -3, F32(z, 1, 3));
    refused_stack("dim is 4294967296", LIST(F32(x, 3)), HUGE_SIZE, F32(z, 1, 3));
    refused_stack("exceed rank 8", LIST(F32(x, 1, 1, 1, 1, 1, 1, 1, 1)), 0, F32(z, 1));
}

static void workspaces(void **state) {
    (void)state;
    uint64_t bytes;
    aclOpExecutor *executor;
    arguments shifted = {NAN_TO_NUM, F32(x, 8), .out = F32((float *)x + 1, 8)};
    assert_int_equal(first_phase(&shifted, &bytes, &executor), 0);
    assert_int_equal(bytes, 32);
    expect_refusal(second_phase(NAN_TO_NUM, NULL, 32, executor), NULLPTR, "workspace is null");
    expect_refusal(second_phase(NAN_TO_NUM, y, 31, executor), INVALID, "workspaceSize is 31");
    assert_int_equal(second_phase(NAN_TO_NUM, y, 32, executor), 0);
    destroy_arguments(shifted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faulty_tensors), cmocka_unit_test(null_arguments),
        cmocka_unit_test(dtypes),         cmocka_unit_test(scalars),
        cmocka_unit_test(shapes),         cmocka_unit_test(stacks),
        cmocka_unit_test(workspaces),
    };
    return cmocka_run_group_tests(tests, poison, NULL);
}
