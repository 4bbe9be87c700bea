/* The sum of self, cast to dtype, over the axes in dims; none means all. */
#ifndef TILEBENCH_ACLNN_REDUCE_SUM_H
#define TILEBENCH_ACLNN_REDUCE_SUM_H

#include <stdbool.h>

#include "acl/acl.h"

ACL_API aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                                   bool keepDims, aclDataType dtype, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
ACL_API aclnnStatus aclnnReduceSum(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
