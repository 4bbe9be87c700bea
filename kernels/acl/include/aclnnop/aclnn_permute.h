/* self with its axes in the order of dims. */
#ifndef TILEBENCH_ACLNN_PERMUTE_H
#define TILEBENCH_ACLNN_PERMUTE_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                                 aclTensor *out, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor);
ACL_API aclnnStatus aclnnPermute(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream);

#endif
