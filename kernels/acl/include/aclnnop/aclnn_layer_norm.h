/* (input - mean) * rstd * weight + bias over the trailing axes that normalizedShape names. weight,
 * bias, mean and rstd may be null. The last two have the input's rank, with 1 in each of those
 * axes. */
#ifndef TILEBENCH_ACLNN_LAYER_NORM_H
#define TILEBENCH_ACLNN_LAYER_NORM_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor *input,
                                                   const aclIntArray *normalizedShape,
                                                   const aclTensor *weight, const aclTensor *bias,
                                                   double eps, aclTensor *out, aclTensor *mean,
                                                   aclTensor *rstd, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
ACL_API aclnnStatus aclnnLayerNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
