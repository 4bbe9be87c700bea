#include "kernels/acl/handles.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/acl/message.h"
#include "kernels/tensor/reference.h"

static const aclDataType acl_types[TB_DTYPE_COUNT] = {
    [TB_F16] = ACL_FLOAT16, [TB_BF16] = ACL_BF16,     [TB_F32] = ACL_FLOAT,
    [TB_F64] = ACL_DOUBLE,  [TB_I8] = ACL_INT8,       [TB_U8] = ACL_UINT8,
    [TB_I16] = ACL_INT16,   [TB_U16] = ACL_UINT16,    [TB_I32] = ACL_INT32,
    [TB_U32] = ACL_UINT32,  [TB_I64] = ACL_INT64,     [TB_U64] = ACL_UINT64,
    [TB_BOOL] = ACL_BOOL,   [TB_C64] = ACL_COMPLEX64, [TB_C128] = ACL_COMPLEX128,
};

/* Records a fault, and is false. */
#define FAULT(verdict, code, ...)                                                                  \
    (snprintf((verdict)->cause, sizeof(verdict)->cause, __VA_ARGS__), (verdict)->status = (code),  \
     false)
#define INVALID(verdict, ...) FAULT(verdict, ACLNN_ERR_PARAM_INVALID, __VA_ARGS__)

bool tb_dtype_of_acl(aclDataType type, tb_dtype *dtype) {
    for (int i = 0; i < TB_DTYPE_COUNT; i++) {
        if (acl_types[i] == type) {
            *dtype = i;
            return true;
        }
    }
    return false;
}

static bool find_dtype(aclDataType type, tb_dtype *dtype, tb_verdict *verdict) {
    return tb_dtype_of_acl(type, dtype) ||
           INVALID(verdict, "has the unsupported dtype %d", (int)type);
}

aclDataType tb_acl_type(tb_dtype dtype) {
    return acl_types[dtype];
}

size_t aclDataTypeSize(aclDataType dataType) {
    tb_dtype dtype;
    return tb_dtype_of_acl(dataType, &dtype) ? tb_dtype_size(dtype) : 0;
}

static bool count_elements(const char *what, const int64_t *sizes, uint64_t rank, int64_t *count,
                           tb_verdict *verdict) {
    for (uint64_t d = 0; d < rank; d++)
        if (sizes[d] < 0)
            return INVALID(verdict, "has a %s with the negative size %" PRId64, what, sizes[d]);
    return (*count = tb_count_elements(sizes, (int)rank)) >= 0 ||
           INVALID(verdict, "has a %s that overflows the limit of 2^48 elements", what);
}

static bool set_shape(aclTensor *tensor, const int64_t *sizes, uint64_t rank, int64_t *elements) {
    if (rank > TB_MAX_RANK)
        return INVALID(&tensor->verdict, "has rank %" PRIu64 "; the most is %d", rank, TB_MAX_RANK);
    if (!count_elements("shape", sizes, rank, elements, &tensor->verdict))
        return false;
    tensor->view.rank = (int)rank;
    for (uint64_t d = 0; d < rank; d++)
        tensor->view.shape[d] = sizes[d];
    tb_make_contiguous(&tensor->view);
    return true;
}

/* For a view that has elements. The stride of a dimension of one can be anything, and is dropped.
 */
static bool place(aclTensor *tensor, const int64_t *strides, int64_t offset, int64_t storage,
                  char *data) {
    tb_tensor *view = &tensor->view;
    int64_t first = offset, last = offset;
    for (int d = 0; d < view->rank; d++) {
        if (strides && view->shape[d] > 1)
            view->strides[d] = strides[d];
        int64_t reach, *end = view->strides[d] < 0 ? &first : &last;
        if (__builtin_mul_overflow(view->strides[d], view->shape[d] - 1, &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return INVALID(&tensor->verdict, "has strides and an offset that overflow");
    }
    if (first < 0 || last >= storage)
        return INVALID(&tensor->verdict,
                       "leaves its storage: it reaches element %" PRId64 " of %" PRId64,
                       first < 0 ? first : last, storage);
    if (!data)
        return FAULT(&tensor->verdict, ACLNN_ERR_PARAM_NULLPTR, "has elements, but null data");
    view->data = data + offset * tb_dtype_size(view->dtype);
    return true;
}

static bool check_format(aclFormat format, tb_verdict *verdict) {
    return (unsigned)format <= ACL_FORMAT_ND || format == ACL_FORMAT_HWCN ||
           format == ACL_FORMAT_NC || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_NCDHW ||
           format == ACL_FORMAT_NCL ||
           INVALID(verdict, "has the format %d, which is no plain layout such as ND", (int)format);
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t *stride, int64_t offset, aclFormat format,
                           const int64_t *storageDims, uint64_t storageDimsNum, void *tensorData) {
    if (!viewDims && viewDimsNum)
        return TB_REFUSE(NULL, __func__, "viewDims is null");
    aclTensor *tensor = calloc(1, sizeof *tensor);
    if (!tensor)
        return TB_REFUSE(NULL, __func__, "out of memory");

    tb_verdict *verdict = &tensor->verdict;
    int64_t elements = 0;
    bool sound = find_dtype(dataType, &tensor->view.dtype, verdict) &&
                 check_format(format, verdict) &&
                 set_shape(tensor, viewDims, viewDimsNum, &elements);
    int64_t storage = elements;
    if (sound && storageDims)
        sound = count_elements("storage", storageDims, storageDimsNum, &storage, verdict);
    if (sound && elements)
        place(tensor, stride, offset, storage, tensorData);
    return tensor;
}

aclScalar *aclCreateScalar(void *value, aclDataType dataType) {
    if (!value)
        return TB_REFUSE(NULL, __func__, "value is null");
    aclScalar *scalar = calloc(1, sizeof *scalar);
    if (!scalar)
        return TB_REFUSE(NULL, __func__, "out of memory");
    if (find_dtype(dataType, &scalar->dtype, &scalar->verdict))
        scalar->value = tb_decode(scalar->dtype, value);
    return scalar;
}

/* Each kind of list is its count, and then its items from `head` on. */
static void *create_list(const char *function, const void *value, uint64_t size, size_t head,
                         size_t item) {
    if (!value && size)
        return TB_REFUSE(NULL, function, "value is null");
    if (size > INT_MAX)
        return TB_REFUSE(NULL, function, "size is %" PRIu64 "; the most is %d", size, INT_MAX);
    int *list = malloc(head + size * item);
    if (!list)
        return TB_REFUSE(NULL, function, "out of memory");
    *list = (int)size;
    if (size)
        memcpy((char *)list + head, value, size * item);
    return list;
}

aclIntArray *aclCreateIntArray(const int64_t *value, uint64_t size) {
    return create_list(__func__, value, size, offsetof(aclIntArray, values), sizeof *value);
}

aclFloatArray *aclCreateFloatArray(const float *value, uint64_t size) {
    return create_list(__func__, value, size, offsetof(aclFloatArray, values), sizeof *value);
}

aclBoolArray *aclCreateBoolArray(const bool *value, uint64_t size) {
    return create_list(__func__, value, size, offsetof(aclBoolArray, values), sizeof *value);
}

aclTensorList *aclCreateTensorList(const aclTensor *const *value, uint64_t size) {
    return create_list(__func__, value, size, offsetof(aclTensorList, tensors), sizeof(void *));
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor) {
    free((void *)tensor);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar) {
    free((void *)scalar);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array) {
    free((void *)array);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray *array) {
    free((void *)array);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray *array) {
    free((void *)array);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyTensorList(const aclTensorList *array) {
    aclTensorList *list = (aclTensorList *)array;
    int distinct = 0;
    for (int i = 0; list && i < list->count; i++) {
        aclTensor *tensor = list->tensors[i];
        if (tensor && !tensor->doomed) {
            tensor->doomed = true;
            list->tensors[distinct++] = tensor;
        }
    }
    for (int i = 0; i < distinct; i++)
        free(list->tensors[i]);
    free(list);
    return ACLNN_SUCCESS;
}
