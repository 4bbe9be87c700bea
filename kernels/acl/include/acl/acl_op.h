/* Descriptions of tensors, data buffers, and calls of a deployed operator by its name. */
#include "acl.h"

#ifndef TILEBENCH_ACL_OP_H
#define TILEBENCH_ACL_OP_H

typedef struct aclTensorDesc aclTensorDesc;
typedef struct aclDataBuffer aclDataBuffer;
typedef struct aclopAttr aclopAttr;

typedef enum aclopEngineType {
    ACL_ENGINE_SYS,
    ACL_ENGINE_AICORE,
    ACL_ENGINE_VECTOR
} aclopEngineType;
typedef enum aclopCompileType { ACL_COMPILE_SYS, ACL_COMPILE_UNREGISTERED } aclopCompileType;

ACL_API aclTensorDesc *aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t *dims,
                                           aclFormat format);
ACL_API void aclDestroyTensorDesc(const aclTensorDesc *desc);
ACL_API aclDataType aclGetTensorDescType(const aclTensorDesc *desc);
ACL_API aclFormat aclGetTensorDescFormat(const aclTensorDesc *desc);
ACL_API size_t aclGetTensorDescSize(const aclTensorDesc *desc);
ACL_API size_t aclGetTensorDescElementCount(const aclTensorDesc *desc);
ACL_API size_t aclGetTensorDescNumDims(const aclTensorDesc *desc);
ACL_API int64_t aclGetTensorDescDim(const aclTensorDesc *desc, size_t index);
ACL_API aclError aclGetTensorDescDimV2(const aclTensorDesc *desc, size_t index, int64_t *dimSize);

/* A buffer borrows its data. */
ACL_API aclDataBuffer *aclCreateDataBuffer(void *data, size_t size);
ACL_API aclError aclDestroyDataBuffer(const aclDataBuffer *dataBuffer);
ACL_API void *aclGetDataBufferAddr(const aclDataBuffer *dataBuffer);
ACL_API size_t aclGetDataBufferSizeV2(const aclDataBuffer *dataBuffer);

ACL_API aclopAttr *aclopCreateAttr(void);
ACL_API void aclopDestroyAttr(const aclopAttr *attr);
ACL_API aclError aclopSetAttrBool(aclopAttr *attr, const char *name, uint8_t value);
ACL_API aclError aclopSetAttrInt(aclopAttr *attr, const char *name, int64_t value);
ACL_API aclError aclopSetAttrFloat(aclopAttr *attr, const char *name, float value);
ACL_API aclError aclopSetAttrString(aclopAttr *attr, const char *name, const char *value);
ACL_API aclError aclopSetAttrListInt(aclopAttr *attr, const char *name, int count,
                                     const int64_t *values);
ACL_API aclError aclopSetAttrListFloat(aclopAttr *attr, const char *name, int count,
                                       const float *values);

/* Operators come from libcust_opapi, so no folder of models is read. */
ACL_API aclError aclopSetModelDir(const char *modelDir);
ACL_API aclError aclopExecuteV2(const char *opType, int numInputs, aclTensorDesc *inputDesc[],
                                aclDataBuffer *inputs[], int numOutputs,
                                aclTensorDesc *outputDesc[], aclDataBuffer *outputs[],
                                aclopAttr *attr, aclrtStream stream);
ACL_API aclError aclopCompileAndExecuteV2(const char *opType, int numInputs,
                                          aclTensorDesc *inputDesc[], aclDataBuffer *inputs[],
                                          int numOutputs, aclTensorDesc *outputDesc[],
                                          aclDataBuffer *outputs[], aclopAttr *attr,
                                          aclopEngineType engineType, aclopCompileType compileFlag,
                                          const char *opPath, aclrtStream stream);

#endif
