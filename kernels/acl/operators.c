/* The aclnn operators. A first phase checks its arguments and binds them to one of the operators
 * that sweeps run; the second phases are all the same. */
#include <stdatomic.h>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_le_scalar.h"
#include "aclnnop/aclnn_le_tensor.h"
#include "aclnnop/aclnn_nan_to_num.h"
#include "aclnnop/aclnn_stack.h"
#include "kernels/acl/executor.h"
#include "kernels/acl/message.h"
#include "kernels/acl/scalar.h"
#include "kernels/tensor/reference.h"

typedef enum { ADD, LESS_EQUAL, NAN_TO_NUM, STACK } op_id;

static struct {
    const char *name;
    const char *inputs; /* for messages */
    const tb_op *_Atomic found;
} ops[] = {
    [ADD] = {.name = "add", .inputs = "self and other"},
    [LESS_EQUAL] = {.name = "less_equal", .inputs = "self and other"},
    [NAN_TO_NUM] = {.name = "nan_to_num", .inputs = "self"},
    [STACK] = {.name = "stack", .inputs = "tensors and dim"},
};

static const tb_op *find_op(op_id id) {
    const tb_op *op = atomic_load_explicit(&ops[id].found, memory_order_relaxed);
    if (!op)
        ops[id].found = op = tb_op_find(ops[id].name);
    return op;
}

/* A first phase in progress. */
typedef struct {
    const char *function;
    op_id op;
    uint64_t *workspace_size;
    aclOpExecutor **result;
    aclOpExecutor *executor;
    aclnnStatus status;
    bool in_place;
} phase;

#define PHASE(op) (&(phase){__func__, op, workspaceSize, executor, NULL, ACLNN_SUCCESS, false})

/* Each step of a phase is true, or sets the status and the message and is false. */
#define REFUSE(p, code, ...) ((p)->status = TB_REFUSE(code, (p)->function, __VA_ARGS__), false)
#define INVALID(p, ...) REFUSE(p, ACLNN_ERR_PARAM_INVALID, __VA_ARGS__)

static bool given(phase *p, const char *name, const void *argument) {
    return argument || REFUSE(p, ACLNN_ERR_PARAM_NULLPTR, "%s is null", name);
}

static bool results_given(phase *p) {
    return given(p, "workspaceSize", p->workspace_size) && given(p, "executor", p->result);
}

static bool sound(phase *p, const char *name, const void *handle) {
    const tb_verdict *verdict = handle;
    return !verdict->status || REFUSE(p, verdict->status, "%s %s", name, verdict->cause);
}

static bool supported(phase *p, const char *name, const aclTensor *tensor) {
    if (!sound(p, name, tensor))
        return false;
    uint32_t dtypes = find_op(p->op)->dtypes;
    return dtypes & TB_SET(tensor->view.dtype) ||
           INVALID(p, "%s has the unsupported dtype %s; the dtypes are %s", name,
                   tb_dtype_name(tensor->view.dtype), tb_dtype_names(dtypes).text);
}

static bool start(phase *p, int input_count) {
    p->executor = tb_executor_create(find_op(p->op), input_count);
    return p->executor || REFUSE(p, ACLNN_ERR_INNER, "out of memory");
}

static bool bind_out(phase *p, const aclTensor *out) {
    tb_call *call = &p->executor->call;
    tb_error error;
    if (tb_call_bind(call, &out->view, &error))
        return true;
    tb_tensor result;
    tb_error of_inputs;
    if (!tb_call_infer(call, &result, &of_inputs))
        return INVALID(p, "%s: %s", ops[p->op].inputs, of_inputs.message);
    return INVALID(p, "%s%s", error.message, p->in_place ? " (in place, out is self)" : "");
}

static aclnnStatus finish(phase *p, bool bound) {
    if (bound)
        p->status = tb_executor_plan(p->function, p->executor, p->workspace_size);
    if (p->status)
        tb_executor_destroy(p->executor);
    else
        *p->result = p->executor;
    return p->status;
}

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
    return tb_scalar_alpha(alpha, call->dtype, &call->attrs[0], &error) ||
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

static aclnnStatus add(phase *p, const aclTensor *self, const aclTensor *tensor,
                       const aclScalar *scalar, const aclScalar *alpha, const aclTensor *out) {
    return finish(p, given(p, "alpha", alpha) && bind_pair(p, self, tensor, scalar, out) &&
                         sound(p, "alpha", alpha) && set_alpha(p, alpha));
}

static aclnnStatus less_equal(phase *p, const aclTensor *self, const aclTensor *tensor,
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
    return add(PHASE(ADD), self, other, NULL, alpha, out);
}

aclnnStatus aclnnAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                      const aclScalar *alpha, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor) {
    return add(PHASE(ADD), self, NULL, other, alpha, out);
}

aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                            const aclScalar *alpha, uint64_t *workspaceSize,
                                            aclOpExecutor **executor) {
    return add(PHASE(ADD), self, other, NULL, alpha, self);
}

aclnnStatus aclnnInplaceAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                             const aclScalar *alpha, uint64_t *workspaceSize,
                                             aclOpExecutor **executor) {
    return add(PHASE(ADD), self, NULL, other, alpha, self);
}

aclnnStatus aclnnLeTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor) {
    return less_equal(PHASE(LESS_EQUAL), self, other, NULL, out);
}

aclnnStatus aclnnLeScalarGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor) {
    return less_equal(PHASE(LESS_EQUAL), self, NULL, other, out);
}

aclnnStatus aclnnInplaceLeTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                 uint64_t *workspaceSize,
                                                 aclOpExecutor **executor) {
    return less_equal(PHASE(LESS_EQUAL), self, other, NULL, self);
}

aclnnStatus aclnnInplaceLeScalarGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                                 uint64_t *workspaceSize,
                                                 aclOpExecutor **executor) {
    return less_equal(PHASE(LESS_EQUAL), self, NULL, other, self);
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

#define SECOND_PHASE(name)                                                                         \
    aclnnStatus name(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,             \
                     aclrtStream stream) {                                                         \
        (void)stream;                                                                              \
        return tb_executor_run(__func__, executor, workspace, workspaceSize);                      \
    }

SECOND_PHASE(aclnnAdd)
SECOND_PHASE(aclnnAdds)
SECOND_PHASE(aclnnInplaceAdd)
SECOND_PHASE(aclnnInplaceAdds)
SECOND_PHASE(aclnnLeTensor)
SECOND_PHASE(aclnnLeScalar)
SECOND_PHASE(aclnnInplaceLeTensor)
SECOND_PHASE(aclnnInplaceLeScalar)
SECOND_PHASE(aclnnNanToNum)
SECOND_PHASE(aclnnInplaceNanToNum)
SECOND_PHASE(aclnnStack)
