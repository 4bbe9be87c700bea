/* self <= other, broadcast. */
#ifndef TILEBENCH_ACLNN_LE_TENSOR_H
#define TILEBENCH_ACLNN_LE_TENSOR_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnLeTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
ACL_API aclnnStatus aclnnLeTensor(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

ACL_API aclnnStatus aclnnInplaceLeTensorGetWorkspaceSize(const aclTensor *self,
                                                         const aclTensor *other,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
ACL_API aclnnStatus aclnnInplaceLeTensor(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
