/* y = x * rstd * gamma over gamma's trailing axes, where rstd = 1 / sqrt(mean(x^2) + eps). rstd is
 * f32, and has x's rank with 1 in each of those axes. */
#ifndef TILEBENCH_ACLNN_RMS_NORM_H
#define TILEBENCH_ACLNN_RMS_NORM_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor *x, const aclTensor *gamma,
                                                 double eps, const aclTensor *y,
                                                 const aclTensor *rstd, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor);
ACL_API aclnnStatus aclnnRmsNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream);

#endif
