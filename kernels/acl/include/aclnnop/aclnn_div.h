/* self / other, broadcast. */
#ifndef TILEBENCH_ACLNN_DIV_H
#define TILEBENCH_ACLNN_DIV_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnDivGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                             aclTensor *out, uint64_t *workspaceSize,
                                             aclOpExecutor **executor);
ACL_API aclnnStatus aclnnDiv(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream);

#endif
