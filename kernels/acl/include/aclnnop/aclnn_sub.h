/* self - alpha * other, broadcast. */
#ifndef TILEBENCH_ACLNN_SUB_H
#define TILEBENCH_ACLNN_SUB_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnSubGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                             const aclScalar *alpha, aclTensor *out,
                                             uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnSub(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream);

#endif
