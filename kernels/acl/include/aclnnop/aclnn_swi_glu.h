/* a * sigmoid(a) * b, where a and b are the halves of x along dim. */
#ifndef TILEBENCH_ACLNN_SWI_GLU_H
#define TILEBENCH_ACLNN_SWI_GLU_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor *x, int64_t dim, aclTensor *out,
                                                uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnSwiGlu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream);

#endif
