/* The aclnn operators that take one tensor. */
#include <inttypes.h>

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_swi_glu.h"
#include "kernels/acl/phase.h"

static named_op EXP = {.name = "exp", .inputs = "self"};
static named_op GELU = {.name = "gelu", .inputs = "self and approximate"};
static named_op SWIGLU = {.name = "swiglu", .inputs = "x and dim"};
static named_op CAST = {.name = "cast", .inputs = "self"};
static named_op TRANSPOSE = {.name = "transpose", .inputs = "self and dims"};

static bool take_input(phase *p, const char *name, const aclTensor *input, const aclTensor *out) {
    if (!(results_given(p) && given(p, name, input) && given(p, "out", out) &&
          supported(p, name, input) && supported(p, "out", out) && start(p, 1)))
        return false;
    p->executor->inputs[0] = input->view;
    return true;
}

static bool set_attribute(phase *p, int64_t value) {
    p->executor->call.attrs[0] = tb_int(value);
    return true;
}

static bool has_dtype(phase *p, const aclTensor *out, aclDataType type) {
    tb_dtype dtype;
    if (!tb_dtype_of_acl(type, &dtype))
        return INVALID(p, "dtype is %d, which is none that tilebench has", (int)type);
    return out->view.dtype == dtype ||
           INVALID(p, "out has the dtype %s, but dtype is %s", tb_dtype_name(out->view.dtype),
                   tb_dtype_name(dtype));
}

/* The operator takes the axes as the digits of one number. */
static bool set_order(phase *p, const aclIntArray *dims, int rank) {
    if (dims->count != rank)
        return INVALID(p, "dims has %d axes, but self has rank %d", dims->count, rank);
    int64_t digits = 0;
    for (int i = 0, seen = 0; i < rank; i++) {
        int64_t given_axis = dims->values[i],
                axis = given_axis < 0 ? given_axis + rank : given_axis;
        if (axis < 0 || axis >= rank)
            return INVALID(p, "dims[%d] is %" PRId64 ", but self of rank %d allows %d to %d", i,
                           given_axis, rank, -rank, rank - 1);
        if (seen >> axis & 1)
            return INVALID(p, "dims names the axis %" PRId64 " twice", axis);
        seen |= 1 << axis;
        digits = 10 * digits + axis;
    }
    return set_attribute(p, digits);
}

aclnnStatus aclnnExpGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor) {
    phase *p = PHASE(EXP);
    return finish(p, take_input(p, "self", self, out) && bind_out(p, out));
}

aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor *self, int64_t approximate, aclTensor *out,
                                        uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(GELU);
    return finish(p, take_input(p, "self", self, out) && set_attribute(p, approximate) &&
                         bind_out(p, out));
}

aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor *x, int64_t dim, aclTensor *out,
                                        uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(SWIGLU);
    return finish(p, take_input(p, "x", x, out) && set_attribute(p, dim) && bind_out(p, out));
}

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, aclDataType dtype, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(CAST);
    return finish(p,
                  take_input(p, "self", self, out) && has_dtype(p, out, dtype) && bind_out(p, out));
}

aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                         aclTensor *out, uint64_t *workspaceSize,
                                         aclOpExecutor **executor) {
    phase *p = PHASE(TRANSPOSE);
    return finish(p, given(p, "dims", dims) && take_input(p, "self", self, out) &&
                         set_order(p, dims, self->view.rank) && bind_out(p, out));
}

SECOND_PHASE(aclnnExp)
SECOND_PHASE(aclnnGeluV2)
SECOND_PHASE(aclnnSwiGlu)
SECOND_PHASE(aclnnCast)
SECOND_PHASE(aclnnPermute)
