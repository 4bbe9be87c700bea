/* One way for tests to make any of the eleven aclnn calls. */
#ifndef TESTS_SUPPORT_ACLNN_H
#define TESTS_SUPPORT_ACLNN_H

#include "acl/acl.h"
#include "kernels/tensor/tensor.h"

typedef enum {
    ADD,
    INPLACE_ADD,
    ADDS,
    INPLACE_ADDS,
    LE_TENSOR,
    INPLACE_LE_TENSOR,
    LE_SCALAR,
    INPLACE_LE_SCALAR,
    NAN_TO_NUM,
    INPLACE_NAN_TO_NUM,
    STACK,
    FORMS
} form;

static inline bool works_in_place(form f) {
    return f % 2;
}

static inline bool takes_scalar(form f) {
    return f == ADDS || f == INPLACE_ADDS || f == LE_SCALAR || f == INPLACE_LE_SCALAR;
}

static inline bool takes_other(form f) {
    return f < NAN_TO_NUM && !takes_scalar(f);
}

/* A form ignores the arguments that it does not take. */
typedef struct {
    form form;
    aclTensor *self, *other, *out;
    aclScalar *scalar, *alpha;
    float numbers[3];
    aclTensorList *list;
    int64_t dim;
} arguments;

aclnnStatus first_phase(const arguments *a, uint64_t *workspace_bytes, aclOpExecutor **executor);
aclnnStatus second_phase(form f, void *workspace, uint64_t bytes, aclOpExecutor *executor);

/* Both phases, with a workspace of just the size asked for. It then destroys the handles. */
aclnnStatus call_once(arguments a);

void destroy_arguments(arguments a);

extern const aclDataType acl_type_of[TB_DTYPE_COUNT];

/* A handle whose storage is exactly what the view spans. */
aclTensor *handle_of(const tb_tensor *view);

/* Contiguous. */
#define DIMS(...) (const int64_t[]){__VA_ARGS__}, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t)
#define TENSOR(type, data, ...)                                                                    \
    aclCreateTensor(DIMS(__VA_ARGS__), type, NULL, 0, ACL_FORMAT_ND, NULL, 0, data)
#define WHOLE(n) aclCreateScalar(&(int64_t){n}, ACL_INT64)
#define REAL(x) aclCreateScalar(&(double){x}, ACL_DOUBLE)
#define LIST(...)                                                                                  \
    aclCreateTensorList((const aclTensor *[]){__VA_ARGS__},                                        \
                        sizeof(aclTensor *[]){__VA_ARGS__} / sizeof(aclTensor *))

#endif
