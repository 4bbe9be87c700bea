/* beta * self + alpha * (mat1 @ mat2), by the rules of torch.addmm. For cubeMathType, see
 * aclnn_matmul.h. */
#ifndef TILEBENCH_ACLNN_ADDMM_H
#define TILEBENCH_ACLNN_ADDMM_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnAddmmGetWorkspaceSize(const aclTensor *self, const aclTensor *mat1,
                                               const aclTensor *mat2, const aclScalar *beta,
                                               const aclScalar *alpha, aclTensor *out,
                                               int8_t cubeMathType, uint64_t *workspaceSize,
                                               aclOpExecutor **executor);
ACL_API aclnnStatus aclnnAddmm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                               aclrtStream stream);

#endif
