#include "tests/support/aclnn.h"

#include <stdlib.h>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_le_scalar.h"
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_stack.h"

/* As numbers, since programs compiled against the vendor's headers pass these. */
const aclDataType acl_type_of[TB_DTYPE_COUNT] = {
    [TB_F32] = 0,  [TB_F16] = 1,   [TB_I8] = 2,   [TB_I32] = 3,   [TB_U8] = 4,
    [TB_I16] = 6,  [TB_U16] = 7,   [TB_U32] = 8,  [TB_I64] = 9,   [TB_U64] = 10,
    [TB_F64] = 11, [TB_BOOL] = 12, [TB_C64] = 16, [TB_C128] = 17, [TB_BF16] = 27};

#define FIRST(name, ...)                                                                           \
    return aclnn##name##GetWorkspaceSize(__VA_ARGS__, workspace_bytes, executor)

aclnnStatus first_phase(const arguments *a, uint64_t *workspace_bytes, aclOpExecutor **executor) {
    const float *n = a->numbers;
    switch (a->form) {
    case ADD: FIRST(Add, a->self, a->other, a->alpha, a->out);
    case INPLACE_ADD: FIRST(InplaceAdd, a->self, a->other, a->alpha);
    case ADDS: FIRST(Adds, a->self, a->scalar, a->alpha, a->out);
    case INPLACE_ADDS: FIRST(InplaceAdds, a->self, a->scalar, a->alpha);
    case LE_TENSOR: FIRST(LeTensor, a->self, a->other, a->out);
    case INPLACE_LE_TENSOR: FIRST(InplaceLeTensor, a->self, a->other);
    case LE_SCALAR: FIRST(LeScalar, a->self, a->scalar, a->out);
    case INPLACE_LE_SCALAR: FIRST(InplaceLeScalar, a->self, a->scalar);
    case NAN_TO_NUM: FIRST(NanToNum, a->self, n[0], n[1], n[2], a->out);
    case INPLACE_NAN_TO_NUM: FIRST(InplaceNanToNum, a->self, n[0], n[1], n[2]);
    default: FIRST(Stack, a->list, a->dim, a->out);
    }
}

aclnnStatus second_phase(form f, void *workspace, uint64_t bytes, aclOpExecutor *executor) {
    static __typeof__(aclnnAdd) *const phases[FORMS] = {
        aclnnAdd,      aclnnInplaceAdd,      aclnnAdds,     aclnnInplaceAdds,
        aclnnLeTensor, aclnnInplaceLeTensor, aclnnLeScalar, aclnnInplaceLeScalar,
        aclnnNanToNum, aclnnInplaceNanToNum, aclnnStack};
    return phases[f](workspace, bytes, executor, NULL);
}

void destroy_arguments(arguments a) {
    aclDestroyTensor(a.self);
    aclDestroyTensor(a.other);
    aclDestroyTensor(a.out);
    aclDestroyScalar(a.scalar);
    aclDestroyScalar(a.alpha);
    aclDestroyTensorList(a.list);
}

aclnnStatus call_once(arguments a) {
    uint64_t bytes;
    aclOpExecutor *executor;
    aclnnStatus status = first_phase(&a, &bytes, &executor);
    destroy_arguments(a); /* an executor needs none of them */
    if (status)
        return status;
    void *workspace = bytes ? malloc(bytes) : NULL;
    status = second_phase(a.form, workspace, bytes, executor);
    free(workspace);
    return status;
}

aclTensor *handle_of(const tb_tensor *view) {
    int64_t below = 0, storage = 1;
    for (int d = 0; d < view->rank; d++) {
        int64_t reach = view->strides[d] * tb_max(view->shape[d] - 1, 0);
        below += tb_max(-reach, 0);
        storage += llabs(reach);
    }
    return aclCreateTensor(view->shape, view->rank, acl_type_of[view->dtype], view->strides, below,
                           ACL_FORMAT_ND, &storage, 1,
                           (char *)view->data - below * tb_dtype_size(view->dtype));
}
