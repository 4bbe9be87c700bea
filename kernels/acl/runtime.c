/* The runtime calls. There is no device, so most only check their parameters. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "kernels/acl/allocations.h"
#include "kernels/acl/message.h"
#include "kernels/tensor/reference.h"

#define INVALID(...) TB_REFUSE(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)

static atomic_flag initialized = ATOMIC_FLAG_INIT;

aclError aclInit(const char *configPath) {
    (void)configPath;
    if (atomic_flag_test_and_set(&initialized))
        return TB_REFUSE(ACL_ERROR_REPEAT_INITIALIZE, __func__, "called again before aclFinalize");
    return ACL_SUCCESS;
}

aclError aclFinalize(void) {
    atomic_flag_clear(&initialized);
    return ACL_SUCCESS;
}

static aclError check_device(const char *function, int32_t id) {
    return id < 0 ? INVALID(function, "deviceId is %d; devices count from 0", id) : ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId) {
    return check_device(__func__, deviceId);
}

aclError aclrtResetDevice(int32_t deviceId) {
    return check_device(__func__, deviceId);
}

static aclError obtain(const char *function, const char *name, void **memory, size_t size,
                       void *(*allocate)(size_t bytes, bool huge), bool huge) {
    if (!memory)
        return INVALID(function, "%s is null", name);
    if (!size)
        return INVALID(function, "size is 0");
    void *data = allocate(size, huge);
    if (!data)
        return TB_REFUSE(ACL_ERROR_BAD_ALLOC, function, "no memory for a size of %zu", size);
    *memory = data;
    return ACL_SUCCESS;
}

static aclError release(const char *function, const char *name, void *memory) {
    if (!memory)
        return INVALID(function, "%s is null", name);
    free(memory);
    return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId) {
    aclError status = check_device(__func__, deviceId);
    return status ? status : obtain(__func__, "context", context, 1, tb_aligned_memory, false);
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    return context ? ACL_SUCCESS : INVALID(__func__, "context is null");
}

aclError aclrtDestroyContext(aclrtContext context) {
    return release(__func__, "context", context);
}

/* A stream holds nothing, but callers may tell streams apart by their handles. */
aclError aclrtCreateStream(aclrtStream *stream) {
    return obtain(__func__, "stream", stream, 1, tb_aligned_memory, false);
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return release(__func__, "stream", stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    (void)stream;
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice(void) {
    return ACL_SUCCESS;
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy) {
    if ((unsigned)policy > ACL_MEM_MALLOC_NORMAL_ONLY)
        return INVALID(__func__, "policy is %d; the policies are 0 to 2", (int)policy);
    return obtain(__func__, "devPtr", devPtr, size, tb_device_allocate,
                  policy != ACL_MEM_MALLOC_NORMAL_ONLY);
}

aclError aclrtFree(void *devPtr) {
    return tb_device_free(devPtr) ? ACL_SUCCESS
                                  : INVALID(__func__, "devPtr is %s",
                                            devPtr ? "not from aclrtMalloc, or was freed" : "null");
}

aclError aclrtMallocHost(void **hostPtr, size_t size) {
    return obtain(__func__, "hostPtr", hostPtr, size, tb_aligned_memory, false);
}

aclError aclrtFreeHost(void *hostPtr) {
    return release(__func__, "hostPtr", hostPtr);
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count,
                     aclrtMemcpyKind kind) {
    if ((unsigned)kind > ACL_MEMCPY_DEVICE_TO_DEVICE)
        return INVALID(__func__, "kind is %d; the kinds are 0 to 3", (int)kind);
    if (count > destMax)
        return INVALID(__func__, "count is %zu, more than destMax, %zu", count, destMax);
    if (!count)
        return ACL_SUCCESS;
    if (!dst || !src)
        return INVALID(__func__, "%s is null", dst ? "src" : "dst");
    if (!tb_note_copy(dst, src, count))
        return ACL_ERROR_RT_AICORE_EXCEPTION;
    memmove(dst, src, count);
    return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
    (void)stream;
    return aclrtMemcpy(dst, destMax, src, count, kind);
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count) {
    if (count > maxCount)
        return INVALID(__func__, "count is %zu, more than maxCount, %zu", count, maxCount);
    if (!count)
        return ACL_SUCCESS;
    if (!devPtr)
        return INVALID(__func__, "devPtr is null");
    memset(devPtr, value, count);
    tb_note_written(devPtr, count);
    return ACL_SUCCESS;
}

float aclFloat16ToFloat(aclFloat16 value) {
    return (float)tb_decode(TB_F16, &value).re;
}

aclFloat16 aclFloatToFloat16(float value) {
    aclFloat16 half;
    tb_encode(tb_real(value), TB_F32, TB_F16, &half);
    return half;
}
