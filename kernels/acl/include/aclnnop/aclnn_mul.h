/* self * other, broadcast. */
#ifndef TILEBENCH_ACLNN_MUL_H
#define TILEBENCH_ACLNN_MUL_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                             aclTensor *out, uint64_t *workspaceSize,
                                             aclOpExecutor **executor);
ACL_API aclnnStatus aclnnMul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream);

#endif
