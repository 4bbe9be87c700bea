/* Joins tensors of one shape along a new axis. */
#ifndef TILEBENCH_ACLNN_STACK_H
#define TILEBENCH_ACLNN_STACK_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnStackGetWorkspaceSize(const aclTensorList *tensors, int64_t dim,
                                               aclTensor *out, uint64_t *workspaceSize,
                                               aclOpExecutor **executor);
ACL_API aclnnStatus aclnnStack(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                               aclrtStream stream);

#endif
