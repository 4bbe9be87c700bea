/* The aclnn operators on two operands, and NanToNum and Stack. */
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_le_scalar.h"
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_stack.h"
#include "aclnnop/aclnn_sub.h"
#include "kernels/acl/phase.h"
#include "kernels/acl/scalar.h"
#include "kernels/tensor/reference.h"

static named_op ADD = {.name = "add", .inputs = "self and other"};
static named_op SUB = {.name = "sub", .inputs = "self and other"};
static named_op MUL = {.name = "mul", .inputs = "self and other"};
static named_op DIV = {.name = "div", .inputs = "self and other"};
static named_op LESS_EQUAL = {.name = "less_equal", .inputs = "self and other"};
static named_op NAN_TO_NUM = {.name = "nan_to_num", .inputs = "self"};
static named_op STACK = {.name = "stack", .inputs = "tensors and dim"};

static bool bind_tensors(phase *p, const aclTensor *self, const aclTensor *other,
                         const aclTensor *out) {
    if (!supported(p, "other", other) || !start(p, 2))
        return false;
    p->executor->inputs[0] = self->view;
    p->executor->inputs[1] = other->view;
    return bind_out(p, out);
}

static bool bind_scalar(phase *p, const aclTensor *self, const aclScalar *other,
                        const aclTensor *out) {
    if (!sound(p, "other", other) || !start(p, 2))
        return false;
    tb_tensor *inputs = p->executor->inputs;
    tb_dtype dtype = tb_scalar_promote(self->view.dtype, other);
    tb_encode(other->value, other->dtype, dtype, p->executor->scalar);
    inputs[0] = self->view;
    inputs[1] = (tb_tensor){.data = p->executor->scalar, .dtype = dtype};
    /* The scalar's rule has settled the dtype. The rule for tensors would refuse u16 with f32. */
    inputs[0].dtype = dtype;
    bool bound = bind_out(p, out);
    inputs[0].dtype = self->view.dtype;
    return bound;
}

static bool set_alpha(phase *p, const aclScalar *alpha) {
    tb_call *call = &p->executor->call;
    tb_error error;
    return tb_scalar_alpha(alpha, call->dtype, p->op == &SUB, &call->attrs[0], &error) ||
           INVALID(p, "%s", error.message);
}

/* `other` is `tensor` or `scalar`, whichever is not null. */
static bool bind_pair(phase *p, const aclTensor *self, const aclTensor *tensor,
                      const aclScalar *scalar, const aclTensor *out) {
    p->in_place = out == self;
    return results_given(p) && given(p, "self", self) && (tensor || given(p, "other", scalar)) &&
           given(p, "out", out) && supported(p, "self", self) && supported(p, "out", out) &&
           (tensor ? bind_tensors(p, self, tensor, out) : bind_scalar(p, self, scalar, out));
}

static aclnnStatus scaled_pair(phase *p, const aclTensor *self, const aclTensor *tensor,
                               const aclScalar *scalar, const aclScalar *alpha,
                               const aclTensor *out) {
    return finish(p, given(p, "alpha", alpha) && bind_pair(p, self, tensor, scalar, out) &&
                         sound(p, "alpha", alpha) && set_alpha(p, alpha));
}

static aclnnStatus pair(phase *p, const aclTensor *self, const aclTensor *tensor,
                        const aclScalar *scalar, const aclTensor *out) {
    return finish(p, bind_pair(p, self, tensor, scalar, out));
}

static aclnnStatus nan_to_num(phase *p, const aclTensor *self, float nan, float posinf,
                              float neginf, const aclTensor *out) {
    if (!(results_given(p) && given(p, "self", self) && given(p, "out", out) &&
          supported(p, "self", self) && sound(p, "out", out) && start(p, 1)))
        return p->status;
    p->executor->inputs[0] = self->view;
    tb_value *attrs = p->executor->call.attrs;
    attrs[0] = tb_real(nan);
    attrs[1] = tb_real(posinf);
    attrs[2] = tb_real(neginf);
    return finish(p, bind_out(p, out));
}

static bool take_list(phase *p, const aclTensorList *list) {
    if (!list->count)
        return INVALID(p, "tensors is an empty list");
    if (!start(p, list->count))
        return false;
    for (int i = 0; i < list->count; i++) {
        const aclTensor *tensor = list->tensors[i];
        if (!tensor)
            return REFUSE(p, ACLNN_ERR_PARAM_NULLPTR, "tensors[%d] is null", i);
        if (tensor->verdict.status)
            return REFUSE(p, tensor->verdict.status, "tensors[%d] %s", i, tensor->verdict.cause);
        p->executor->inputs[i] = tensor->view;
    }
    return true;
}

aclnnStatus aclnnStackGetWorkspaceSize(const aclTensorList *tensors, int64_t dim, aclTensor *out,
                                       uint64_t *workspaceSize, aclOpExecutor **executor) {
    if (!tensors || !out)
        return TB_REFUSE(ACLNN_ERR_INNER_NULLPTR, __func__, "%s is null",
                         tensors ? "out" : "tensors");
    phase *p = PHASE(STACK);
    if (!results_given(p) || !take_list(p, tensors) || !sound(p, "out", out))
        return finish(p, false);
    p->executor->call.attrs[0] = tb_int(dim);
    return finish(p, bind_out(p, out));
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                     const aclScalar *alpha, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor) {
    return scaled_pair(PHASE(ADD), self, other, NULL, alpha, out);
}

aclnnStatus aclnnAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                      const aclScalar *alpha, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor) {
    return scaled_pair(PHASE(ADD), self, NULL, other, alpha, out);
}

aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                            const aclScalar *alpha, uint64_t *workspaceSize,
                                            aclOpExecutor **executor) {
    return scaled_pair(PHASE(ADD), self, other, NULL, alpha, self);
}

aclnnStatus aclnnInplaceAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                             const aclScalar *alpha, uint64_t *workspaceSize,
                                             aclOpExecutor **executor) {
    return scaled_pair(PHASE(ADD), self, NULL, other, alpha, self);
}

aclnnStatus aclnnSubGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                     const aclScalar *alpha, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor) {
    return scaled_pair(PHASE(SUB), self, other, NULL, alpha, out);
}

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor) {
    return pair(PHASE(MUL), self, other, NULL, out);
}

aclnnStatus aclnnDivGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor) {
    return pair(PHASE(DIV), self, other, NULL, out);
}

aclnnStatus aclnnLeTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor) {
    return pair(PHASE(LESS_EQUAL), self, other, NULL, out);
}

aclnnStatus aclnnLeScalarGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor) {
    return pair(PHASE(LESS_EQUAL), self, NULL, other, out);
}

aclnnStatus aclnnInplaceLeTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                 uint64_t *workspaceSize,
                                                 aclOpExecutor **executor) {
    return pair(PHASE(LESS_EQUAL), self, other, NULL, self);
}

aclnnStatus aclnnInplaceLeScalarGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                                 uint64_t *workspaceSize,
                                                 aclOpExecutor **executor) {
    return pair(PHASE(LESS_EQUAL), self, NULL, other, self);
}

aclnnStatus aclnnNanToNumGetWorkspaceSize(const aclTensor *self, float nan, float posinf,
                                          float neginf, aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor) {
    return nan_to_num(PHASE(NAN_TO_NUM), self, nan, posinf, neginf, out);
}

aclnnStatus aclnnInplaceNanToNumGetWorkspaceSize(const aclTensor *self, float nan, float posinf,
                                                 float neginf, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor) {
    return nan_to_num(PHASE(NAN_TO_NUM), self, nan, posinf, neginf, self);
}

SECOND_PHASE(aclnnAdd)
SECOND_PHASE(aclnnAdds)
SECOND_PHASE(aclnnInplaceAdd)
SECOND_PHASE(aclnnInplaceAdds)
SECOND_PHASE(aclnnSub)
SECOND_PHASE(aclnnMul)
SECOND_PHASE(aclnnDiv)
SECOND_PHASE(aclnnLeTensor)
SECOND_PHASE(aclnnLeScalar)
SECOND_PHASE(aclnnInplaceLeTensor)
SECOND_PHASE(aclnnInplaceLeScalar)
SECOND_PHASE(aclnnNanToNum)
SECOND_PHASE(aclnnInplaceNanToNum)
SECOND_PHASE(aclnnStack)
