/* exp(self - max) / sum, along dim. */
#ifndef TILEBENCH_ACLNN_SOFTMAX_H
#define TILEBENCH_ACLNN_SOFTMAX_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor *self, int64_t dim, aclTensor *out,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnSoftmax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream);

#endif
