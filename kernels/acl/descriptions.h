/* What lies behind the handles of acl_op.h. */
#ifndef KERNELS_ACL_DESCRIPTIONS_H
#define KERNELS_ACL_DESCRIPTIONS_H

#include "acl/acl.h"

struct aclTensorDesc {
    aclDataType dtype;
    aclFormat format;
    int rank;
    int64_t shape[];
};

struct aclDataBuffer {
    void *data;
    size_t bytes;
};

#endif
