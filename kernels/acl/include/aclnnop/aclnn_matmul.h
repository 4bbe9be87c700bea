/* The matrix product, by the rules of torch.matmul. i8 gives i32. cubeMathType lets a chip compute
 * with fewer digits; here every value keeps them all. */
#ifndef TILEBENCH_ACLNN_MATMUL_H
#define TILEBENCH_ACLNN_MATMUL_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
                                                aclTensor *out, int8_t cubeMathType,
                                                uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnMatmul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream);

#endif
