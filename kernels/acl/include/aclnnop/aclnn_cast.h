/* self as dtype, which out must have. */
#ifndef TILEBENCH_ACLNN_CAST_H
#define TILEBENCH_ACLNN_CAST_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, aclDataType dtype,
                                              aclTensor *out, uint64_t *workspaceSize,
                                              aclOpExecutor **executor);
ACL_API aclnnStatus aclnnCast(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream);

#endif
