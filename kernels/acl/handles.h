/* What lies behind the tensor, scalar and list handles. A handle is judged once, when it is
 * created, and keeps the verdict for the operators that it is given to. */
#ifndef KERNELS_ACL_HANDLES_H
#define KERNELS_ACL_HANDLES_H

#include "acl/acl.h"
#include "kernels/tensor/tensor.h"

/* The first member of a tensor and of a scalar. */
typedef struct {
    aclnnStatus status;
    char cause[124]; /* follows the argument's name; set only if there is a fault */
} tb_verdict;

struct aclTensor {
    tb_verdict verdict;
    tb_tensor view;
    bool doomed; /* so that a list that holds it twice frees it once */
};

struct aclScalar {
    tb_verdict verdict;
    tb_value value;
    tb_dtype dtype;
};

struct aclIntArray {
    int count;
    int64_t values[];
};

struct aclFloatArray {
    int count;
    float values[];
};

struct aclBoolArray {
    int count;
    bool values[];
};

struct aclTensorList {
    int count;
    aclTensor *tensors[];
};

/* False if tilebench has no such dtype. */
bool tb_dtype_of_acl(aclDataType type, tb_dtype *dtype);
aclDataType tb_acl_type(tb_dtype dtype);

#endif
