/* The Gaussian error linear unit: by erf if approximate is 0, and by tanh if it is 1. */
#ifndef TILEBENCH_ACLNN_GELU_V2_H
#define TILEBENCH_ACLNN_GELU_V2_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor *self, int64_t approximate,
                                                aclTensor *out, uint64_t *workspaceSize,
                                                aclOpExecutor **executor);
ACL_API aclnnStatus aclnnGeluV2(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream);

#endif
