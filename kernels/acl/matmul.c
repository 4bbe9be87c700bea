/* The aclnn functions of matmul. */
#include "kernels/matmul/matmul.h"

#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_matmul.h"
#include "kernels/acl/phase.h"

static named_op matmul = {"matmul", .inputs = "self and mat2"},
                addmm = {"addmm", "mat1 and mat2", &tb_op_addmm};

static bool has_dtype(phase *p, const char *name, const aclTensor *tensor, tb_dtype dtype) {
    return given(p, name, tensor) && sound(p, name, tensor) &&
           (tensor->view.dtype == dtype ||
            INVALID(p, "%s has the dtype %s, but must have %s", name,
                    tb_dtype_name(tensor->view.dtype), tb_dtype_name(dtype)));
}

static bool start_product(phase *p, const char *name, const aclTensor *a, const aclTensor *mat2,
                          const aclTensor *out, int8_t math_type) {
    enum { LAST_MATH_TYPE = 4 };
    if (!(results_given(p) && given(p, name, a) && supported(p, name, a) &&
          has_dtype(p, "mat2", mat2, a->view.dtype) &&
          has_dtype(p, "out", out, a->view.dtype == TB_I8 ? TB_I32 : a->view.dtype) &&
          ((math_type >= 0 && math_type <= LAST_MATH_TYPE) ||
           INVALID(p, "cubeMathType is %d, but must be 0 to %d", math_type, LAST_MATH_TYPE)) &&
          start(p, find_op(p->op)->inputs)))
        return false;
    p->executor->inputs[0] = a->view;
    p->executor->inputs[1] = mat2->view;
    return true;
}

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
                                        aclTensor *out, int8_t cubeMathType,
                                        uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(matmul);
    return finish(p, start_product(p, "self", self, mat2, out, cubeMathType) && bind_out(p, out));
}

static bool is_matrix(phase *p, const char *name, const aclTensor *tensor) {
    return tensor->view.rank == 2 || INVALID(p, "%s has the shape %s, but must be a matrix", name,
                                             tb_show_shape(&tensor->view).text);
}

static bool take_factor(phase *p, const char *name, const aclScalar *factor, int attr) {
    if (!given(p, name, factor) || !sound(p, name, factor))
        return false;
    p->executor->call.attrs[attr] = factor->value;
    return factor->value.im == 0 || INVALID(p, "%s is complex, but must be real", name);
}

aclnnStatus aclnnAddmmGetWorkspaceSize(const aclTensor *self, const aclTensor *mat1,
                                       const aclTensor *mat2, const aclScalar *beta,
                                       const aclScalar *alpha, aclTensor *out, int8_t cubeMathType,
                                       uint64_t *workspaceSize, aclOpExecutor **executor) {
    phase *p = PHASE(addmm);
    if (!(start_product(p, "mat1", mat1, mat2, out, cubeMathType) && is_matrix(p, "mat1", mat1) &&
          is_matrix(p, "mat2", mat2) && has_dtype(p, "self", self, mat1->view.dtype) &&
          take_factor(p, "beta", beta, TB_ADDMM_BETA) &&
          take_factor(p, "alpha", alpha, TB_ADDMM_ALPHA)))
        return finish(p, false);
    tb_tensor *inputs = p->executor->inputs;
    inputs[2] = self->view;
    bool bound = bind_out(p, out) &&
                 (tb_broadcasts_to(&self->view, &out->view) ||
                  INVALID(p, "self has the shape %s, but must broadcast to %s",
                          tb_show_shape(&self->view).text, tb_show_shape(&out->view).text));
    /* As in BLAS, an alpha of 0 leaves the product out, with any NaNs that it has. */
    if (bound && alpha->value.re == 0)
        inputs[0].shape[1] = inputs[1].shape[0] = 0;
    return finish(p, bound);
}

SECOND_PHASE(aclnnMatmul)
SECOND_PHASE(aclnnAddmm)
