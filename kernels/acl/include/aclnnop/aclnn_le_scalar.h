/* self <= other, for a number. */
#ifndef TILEBENCH_ACLNN_LE_SCALAR_H
#define TILEBENCH_ACLNN_LE_SCALAR_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnLeScalarGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
ACL_API aclnnStatus aclnnLeScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

ACL_API aclnnStatus aclnnInplaceLeScalarGetWorkspaceSize(const aclTensor *self,
                                                         const aclScalar *other,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
ACL_API aclnnStatus aclnnInplaceLeScalar(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
