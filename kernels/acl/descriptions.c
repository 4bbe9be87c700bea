/* Descriptions of tensors, and data buffers. */
#include "kernels/acl/descriptions.h"

#include <stdlib.h>

#include "kernels/acl/message.h"

aclTensorDesc *aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t *dims,
                                   aclFormat format) {
    if (numDims < 0 || (numDims && !dims))
        return TB_REFUSE(NULL, __func__, "dims is null, or numDims is negative");
    aclTensorDesc *desc = malloc(sizeof *desc + numDims * sizeof *dims);
    if (!desc)
        return TB_REFUSE(NULL, __func__, "out of memory");
    *desc = (aclTensorDesc){dataType, format, numDims};
    for (int d = 0; d < numDims; d++)
        desc->shape[d] = dims[d];
    return desc;
}

void aclDestroyTensorDesc(const aclTensorDesc *desc) {
    free((void *)desc);
}

aclDataType aclGetTensorDescType(const aclTensorDesc *desc) {
    return desc ? desc->dtype : ACL_DT_UNDEFINED;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc *desc) {
    return desc ? desc->format : ACL_FORMAT_UNDEFINED;
}

size_t aclGetTensorDescElementCount(const aclTensorDesc *desc) {
    size_t count = desc != NULL;
    for (size_t d = 0; d < aclGetTensorDescNumDims(desc); d++)
        count *= desc->shape[d] < 0 ? 0 : desc->shape[d];
    return count;
}

size_t aclGetTensorDescSize(const aclTensorDesc *desc) {
    return aclGetTensorDescElementCount(desc) * aclDataTypeSize(aclGetTensorDescType(desc));
}

size_t aclGetTensorDescNumDims(const aclTensorDesc *desc) {
    return desc ? desc->rank : 0;
}

int64_t aclGetTensorDescDim(const aclTensorDesc *desc, size_t index) {
    return index < aclGetTensorDescNumDims(desc) ? desc->shape[index] : -1;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc *desc, size_t index, int64_t *dimSize) {
    if (!dimSize || index >= aclGetTensorDescNumDims(desc))
        return TB_REFUSE(ACL_ERROR_INVALID_PARAM, __func__,
                         "there is no dimension %zu, or dimSize is null", index);
    *dimSize = desc->shape[index];
    return ACL_SUCCESS;
}

aclDataBuffer *aclCreateDataBuffer(void *data, size_t size) {
    aclDataBuffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return TB_REFUSE(NULL, __func__, "out of memory");
    *buffer = (aclDataBuffer){data, size};
    return buffer;
}

aclError aclDestroyDataBuffer(const aclDataBuffer *dataBuffer) {
    free((void *)dataBuffer);
    return ACL_SUCCESS;
}

void *aclGetDataBufferAddr(const aclDataBuffer *dataBuffer) {
    return dataBuffer ? dataBuffer->data : NULL;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer *dataBuffer) {
    return dataBuffer ? dataBuffer->bytes : 0;
}
