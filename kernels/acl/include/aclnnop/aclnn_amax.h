/* The largest of self over the axes in dims; none means all. A NaN wins. */
#ifndef TILEBENCH_ACLNN_AMAX_H
#define TILEBENCH_ACLNN_AMAX_H

#include <stdbool.h>

#include "acl/acl.h"

ACL_API aclnnStatus aclnnAmaxGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                              bool keepDims, aclTensor *out,
                                              uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnAmax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream);

#endif
