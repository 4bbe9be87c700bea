/* Replaces NaN and the two infinities with three given numbers. */
#ifndef TILEBENCH_ACLNN_NAN_TO_NUM_H
#define TILEBENCH_ACLNN_NAN_TO_NUM_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnNanToNumGetWorkspaceSize(const aclTensor *self, float nan, float posinf,
                                                  float neginf, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
ACL_API aclnnStatus aclnnNanToNum(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

ACL_API aclnnStatus aclnnInplaceNanToNumGetWorkspaceSize(const aclTensor *self, float nan,
                                                         float posinf, float neginf,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
ACL_API aclnnStatus aclnnInplaceNanToNum(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
