/* The aclnn functions of the row operators. */
#include "kernels/rows/rows.h"

#include <inttypes.h>

#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_softmax.h"
#include "kernels/acl/phase.h"
#include "kernels/tensor/reference.h"

static named_op softmax = {"softmax", .inputs = "self and dim"},
                rms_norm = {"rms_norm", .inputs = "x and gamma"},
                layer_norm = {"layer_norm", .inputs = "input, weight and bias"},
                reduce_sum = {"reduce_sum", .inputs = "self and dims"},
                reduce_max = {"reduce_max", .inputs = "self and dims"};

static bool taken(phase *p, const char *name, const aclTensor *tensor) {
    return given(p, name, tensor) && supported(p, name, tensor);
}

static bool has_shape(phase *p, const char *name, const aclTensor *tensor, const tb_tensor *like) {
    return tb_same_shape(&tensor->view, like) ||
           INVALID(p, "%s has the shape %s, but must have %s", name,
                   tb_show_shape(&tensor->view).text, tb_show_shape(like).text);
}

/* The tensor with 1 in each of these axes. */
static tb_tensor with_ones(tb_tensor tensor, uint32_t axes) {
    for (int d = 0; d < tensor.rank; d++)
        tensor.shape[d] = axes >> d & 1 ? 1 : tensor.shape[d];
    return tensor;
}

static tb_tensor without_axes(tb_tensor tensor, uint32_t axes) {
    int rank = 0;
    for (int d = 0; d < tensor.rank; d++) {
        tensor.shape[rank] = tensor.shape[d];
        tensor.strides[rank] = tensor.strides[d];
        rank += !(axes >> d & 1);
    }
    tensor.rank = rank;
    return tensor;
}

/* A tensor of this shape that is one number throughout. */
static tb_tensor constant(const tb_tensor *shape, tb_dtype dtype, double value, void *data) {
    tb_tensor tensor = {data, dtype, .rank = shape->rank};
    for (int d = 0; d < shape->rank; d++)
        tensor.shape[d] = shape->shape[d];
    tb_encode(tb_real(value), TB_F64, dtype, data);
    return tensor;
}

aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor *self, int64_t dim, aclTensor *out,
                                         uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(softmax);
    if (!(results_given(p) && taken(p, "self", self) && taken(p, "out", out) && start(p, 1)))
        return p->status;
    tb_call *call = &p->executor->call;
    p->executor->inputs[0] = self->view;
    call->attrs[0] = tb_int(dim);
    /* A wider out gets all the digits of the computation. */
    tb_promote(self->view.dtype, out->view.dtype, &p->executor->inputs[0].dtype);
    bool bound = bind_out(p, out);
    p->executor->inputs[0].dtype = self->view.dtype;
    return finish(p, bound);
}

/* Starts a norm whose rows are the last axes of x, which must be those of `row`. The executor's
 * tensors after the inputs are the statistics. */
static bool start_norm(phase *p, const aclTensor *x, const char *name, const tb_tensor *row,
                       double eps) {
    const tb_op *op = find_op(p->op);
    int leading = x->view.rank - row->rank;
    bool trails = row->rank > 0 && leading >= 0;
    for (int d = 0; trails && d < row->rank; d++)
        trails = row->shape[d] == x->view.shape[leading + d];
    if (!trails)
        return INVALID(p, "%s has the shape %s, but must be one or more of the last axes of %s",
                       name, tb_show_shape(row).text, tb_show_shape(&x->view).text);
    if (!start(p, op->inputs + op->rows->outputs - 1))
        return false;
    tb_call *call = &p->executor->call;
    call->input_count = op->inputs;
    call->more_outs = p->executor->inputs + op->inputs;
    call->row_axes = (1U << x->view.rank) - (1U << leading);
    call->attrs[0] = tb_real(eps);
    p->executor->inputs[0] = x->view;
    return true;
}

/* It is f32, or else the dtype `other`. */
static bool add_statistic(phase *p, const char *name, const aclTensor *tensor, tb_dtype other) {
    tb_call *call = &p->executor->call;
    call->more_outs[call->more_count++] = tensor ? tensor->view : TB_NO_OUTPUT;
    if (!tensor)
        return true;
    tb_tensor shape = with_ones(call->inputs[0], call->row_axes);
    return sound(p, name, tensor) && has_shape(p, name, tensor, &shape) &&
           (tensor->view.dtype == TB_F32 || tensor->view.dtype == other ||
            INVALID(p, "%s has the dtype %s, but must be f32%s", name,
                    tb_dtype_name(tensor->view.dtype), other == TB_F32 ? "" : " or the input's"));
}

aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor *x, const aclTensor *gamma, double eps,
                                         const aclTensor *y, const aclTensor *rstd,
                                         uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(rms_norm);
    if (!(results_given(p) && taken(p, "x", x) && taken(p, "gamma", gamma) && taken(p, "y", y) &&
          given(p, "rstd", rstd) && start_norm(p, x, "gamma", &gamma->view, eps)))
        return p->status;
    p->executor->inputs[1] = gamma->view;
    return finish(p, has_shape(p, "y", y, &x->view) && add_statistic(p, "rstd", rstd, TB_F32) &&
                         bind_out(p, y));
}

static bool take_weights(phase *p, int input, const char *name, const aclTensor *tensor,
                         const tb_tensor *row) {
    aclOpExecutor *e = p->executor;
    e->inputs[input] = tensor
                           ? tensor->view
                           : constant(row, e->inputs[0].dtype, input == 1, e->scalar + 4 * input);
    return !tensor || (supported(p, name, tensor) && has_shape(p, name, tensor, row));
}

aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor *input,
                                           const aclIntArray *normalizedShape,
                                           const aclTensor *weight, const aclTensor *bias,
                                           double eps, aclTensor *out, aclTensor *mean,
                                           aclTensor *rstd, uint64_t *workspaceSize,
                                           aclOpExecutor **executor) {
    phase *p = PHASE(layer_norm);
    if (!(results_given(p) && taken(p, "input", input) &&
          given(p, "normalizedShape", normalizedShape) && taken(p, "out", out) &&
          (normalizedShape->count <= TB_MAX_RANK ||
           INVALID(p, "normalizedShape has %d sizes; the most is %d", normalizedShape->count,
                   TB_MAX_RANK))))
        return p->status;
    tb_tensor row = {.rank = normalizedShape->count};
    for (int d = 0; d < row.rank; d++)
        row.shape[d] = normalizedShape->values[d];
    return finish(p, start_norm(p, input, "normalizedShape", &row, eps) &&
                         take_weights(p, 1, "weight", weight, &row) &&
                         take_weights(p, 2, "bias", bias, &row) &&
                         add_statistic(p, "mean", mean, input->view.dtype) &&
                         add_statistic(p, "rstd", rstd, input->view.dtype) && bind_out(p, out));
}

static bool take_dims(phase *p, const aclIntArray *dims, int rank, uint32_t *axes) {
    int64_t count = tb_max(rank, 1);
    *axes = 0;
    for (int i = 0; i < dims->count; i++) {
        int64_t dim = dims->values[i];
        if (dim < -count || dim >= count)
            return INVALID(p, "dims[%d] is %" PRId64 ", but self of rank %d allows %d to %d", i,
                           dim, rank, (int)-count, (int)count - 1);
        uint32_t bit = 1U << (dim < 0 ? dim + count : dim);
        if (*axes & bit)
            return INVALID(p, "dims names axis %d twice", __builtin_ctz(bit));
        *axes |= bit;
    }
    *axes = (*axes ? *axes : UINT32_MAX) & ((1U << rank) - 1);
    return true;
}

static aclnnStatus reduce(phase *p, const aclTensor *self, const aclIntArray *dims, bool keeps,
                          const aclDataType *type, const aclTensor *out) {
    uint32_t axes;
    if (!(results_given(p) && taken(p, "self", self) && given(p, "dims", dims) &&
          taken(p, "out", out) && take_dims(p, dims, self->view.rank, &axes)))
        return p->status;
    tb_dtype dtype = self->view.dtype;
    if (type && !(tb_dtype_of_acl(*type, &dtype) && find_op(p->op)->dtypes & TB_SET(dtype)))
        return TB_REFUSE(ACLNN_ERR_PARAM_INVALID, p->function, "dtype is %d; the dtypes are %s",
                         (int)*type, tb_dtype_names(find_op(p->op)->dtypes).text);
    tb_tensor kept = with_ones(self->view, axes), shape = keeps ? kept : without_axes(kept, axes);
    if (!has_shape(p, "out", out, &shape) || !start(p, 1))
        return p->status;

    tb_tensor *x = p->executor->inputs;
    bool sums_nothing = type && !tb_elements(&self->view);
    *x = sums_nothing ? constant(&kept, self->view.dtype, 0, p->executor->scalar) : self->view;
    p->executor->call.row_axes = axes;
    aclTensor flat = {.view = keeps ? without_axes(out->view, axes) : out->view};
    x->dtype = dtype; /* which CopyIn is to cast self to */
    bool bound = bind_out(p, &flat);
    x->dtype = self->view.dtype;
    return finish(p, bound);
}

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                           bool keepDims, aclDataType dtype, aclTensor *out,
                                           uint64_t *workspaceSize, aclOpExecutor **executor) {
    return reduce(PHASE(reduce_sum), self, dims, keepDims, &dtype, out);
}

aclnnStatus aclnnAmaxGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims, bool keepDims,
                                      aclTensor *out, uint64_t *workspaceSize,
                                      aclOpExecutor **executor) {
    return reduce(PHASE(reduce_max), self, dims, keepDims, NULL, out);
}

SECOND_PHASE(aclnnSoftmax)
SECOND_PHASE(aclnnRmsNorm)
SECOND_PHASE(aclnnLayerNorm)
SECOND_PHASE(aclnnReduceSum)
SECOND_PHASE(aclnnAmax)
