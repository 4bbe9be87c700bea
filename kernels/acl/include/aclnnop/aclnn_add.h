/* self + alpha * other, broadcast. */
#ifndef TILEBENCH_ACLNN_ADD_H
#define TILEBENCH_ACLNN_ADD_H

#include "acl/acl.h"

ACL_API aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                             const aclScalar *alpha, aclTensor *out,
                                             uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnAdd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream);

ACL_API aclnnStatus aclnnAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                              const aclScalar *alpha, aclTensor *out,
                                              uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_API aclnnStatus aclnnAdds(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream);

ACL_API aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                    const aclScalar *alpha, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
ACL_API aclnnStatus aclnnInplaceAdd(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

ACL_API aclnnStatus aclnnInplaceAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                                     const aclScalar *alpha,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
ACL_API aclnnStatus aclnnInplaceAdds(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
