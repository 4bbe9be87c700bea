/* e to the power of self. */
#ifndef TILEBENCH_ACLNN_EXP_H
#define TILEBENCH_ACLNN_EXP_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnExpGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                             uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnExp(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream);

#endif
