/* The runtime calls. There is no device, so most only check their parameters. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "acl/acl.h"
#include "kernels/acl/allocations.h"
#include "kernels/acl/message.h"
#include "kernels/acl/order.h"
#include "kernels/tensor/reference.h"
#include "tiling/generation.h"
#include "tiling/target.h"

#define INVALID(...) TB_REFUSE(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)

static atomic_flag initialized = ATOMIC_FLAG_INIT;
static _Thread_local int32_t current_device;
static _Thread_local aclrtContext current_context = &initialized; /* any handle will do */

/* For a call that only gives a value. */
#define ANSWER(result, value)                                                                      \
    ((result) ? (*(result) = (value), ACL_SUCCESS) : INVALID(__func__, #result " is null"))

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
    current_device = deviceId < 0 ? current_device : deviceId;
    return check_device(__func__, deviceId);
}

aclError aclrtGetDevice(int32_t *deviceId) {
    return ANSWER(deviceId, current_device);
}

aclError aclrtGetDeviceCount(uint32_t *count) {
    return ANSWER(count, 1);
}

aclError aclrtGetRunMode(aclrtRunMode *runMode) {
    return ANSWER(runMode, ACL_HOST);
}

static const tb_target *chip(void) {
    const char *name = getenv("TILEBENCH_TARGET");
    const tb_target *named = name ? tb_chip_find(name) : NULL;
    return named ? named : tb_chip_find(TB_USUAL_CHIP);
}

const char *aclrtGetSocName(void) {
    static _Thread_local tb_soc_name name;
    name = tb_soc_name_of(chip());
    return name.text;
}

aclError rtGetSocVersion(char *version, uint32_t maxLen) {
    const char *name = aclrtGetSocName();
    if (!version || maxLen <= strlen(name))
        return INVALID(__func__, "version has no room for the name");
    memcpy(version, name, strlen(name) + 1);
    return ACL_SUCCESS;
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t *value) {
    (void)deviceId;
    const tb_target *t = chip();
    switch (deviceInfo) {
    case ACL_DEVICE_INFO_AI_CORE_NUM: return ANSWER(value, t->cores >> t->generation->split);
    case ACL_DEVICE_INFO_VECTOR_CORE_NUM: return ANSWER(value, t->cores);
    case ACL_DEVICE_INFO_L2_SIZE: return ANSWER(value, t->shared_cache_bytes);
    default: return INVALID(__func__, "deviceInfo is %d, which is unknown", (int)deviceInfo);
    }
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t *value) {
    switch (attr) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
        return aclGetDeviceCapability(deviceId, ACL_DEVICE_INFO_AI_CORE_NUM, value);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
        return aclGetDeviceCapability(deviceId, ACL_DEVICE_INFO_VECTOR_CORE_NUM, value);
    default: return INVALID(__func__, "attr is %d, which is unknown", (int)attr);
    }
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *available, size_t *total) {
    (void)attr;
    size_t page = sysconf(_SC_PAGESIZE);
    aclError status = ANSWER(available, page * sysconf(_SC_AVPHYS_PAGES));
    return status ? status : ANSWER(total, page * sysconf(_SC_PHYS_PAGES));
}

aclError aclrtResetDevice(int32_t deviceId) {
    aclrtSynchronizeDevice();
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

/* A context or a stream holds nothing, but callers may tell them apart by their handles. */
static void *new_handle(void) {
    static atomic_uintptr_t made;
    return (void *)++made; /* NOLINT(performance-no-int-to-ptr) */
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId) {
    aclError status = check_device(__func__, deviceId);
    return status ? status : ANSWER(context, new_handle());
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    current_context = context ? context : current_context;
    return context ? ACL_SUCCESS : INVALID(__func__, "context is null");
}

aclError aclrtGetCurrentContext(aclrtContext *context) {
    return ANSWER(context, current_context);
}

aclError aclrtDestroyContext(aclrtContext context) {
    return context ? ACL_SUCCESS : INVALID(__func__, "context is null");
}

aclError aclrtCreateStream(aclrtStream *stream) {
    return ANSWER(stream, new_handle());
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return stream ? aclrtSynchronizeStream(stream) : INVALID(__func__, "stream is null");
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    tb_stream_clock now = tb_stream_now(stream);
    tb_host_waits(&now);
    return ACL_SUCCESS;
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag) {
    (void)priority, (void)flag;
    return aclrtCreateStream(stream);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    (void)timeout;
    return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
    return aclrtSynchronizeStreamWithTimeout(NULL, timeout);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status) {
    aclrtSynchronizeStream(stream);
    return ANSWER(status, ACL_STREAM_STATUS_COMPLETE);
}

aclError aclrtLaunchHostFunc(aclrtStream stream, void (*function)(void *), void *argument) {
    if (!function)
        return INVALID(__func__, "function is null");
    aclrtSynchronizeStream(stream);
    function(argument);
    return ACL_SUCCESS;
}

typedef struct {
    struct timespec time; /* the host's */
    tb_stream_clock clock;
} recorded_event;

static aclError set_event(const char *function, recorded_event *event, tb_stream_clock clock) {
    if (!event)
        return INVALID(function, "event is null");
    event->clock = clock;
    return clock_gettime(CLOCK_MONOTONIC, &event->time);
}

aclError aclrtCreateEvent(aclrtEvent *event) {
    aclError status =
        obtain(__func__, "event", event, sizeof(recorded_event), tb_aligned_memory, false);
    return status ? status : set_event(__func__, *event, (tb_stream_clock){0});
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag) {
    (void)flag;
    return aclrtCreateEvent(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag) {
    return aclrtCreateEventWithFlag(event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return release(__func__, "event", event);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    if (!event)
        return INVALID(__func__, "event is null");
    tb_host_waits(&((recorded_event *)event)->clock);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return set_event(__func__, event, tb_stream_now(stream));
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    (void)stream;
    return event ? ACL_SUCCESS : INVALID(__func__, "event is null");
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    if (!event)
        return INVALID(__func__, "event is null");
    tb_stream_waits(stream, &((recorded_event *)event)->clock);
    return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status) {
    return event && !aclrtSynchronizeEvent(event)
               ? ANSWER(status, ACL_EVENT_RECORDED_STATUS_COMPLETE)
               : INVALID(__func__, "event is null");
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    const struct timespec *a = startEvent, *b = endEvent; /* their first members */
    return a && b
               ? ANSWER(ms,
                        (float)((b->tv_sec - a->tv_sec) * 1e3 + (b->tv_nsec - a->tv_nsec) * 1e-6))
               : INVALID(__func__, "an event is null");
}

aclError aclrtSynchronizeDevice(void) {
    return aclrtSynchronizeStream(NULL);
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy) {
    if ((unsigned)policy > ACL_MEM_MALLOC_NORMAL_ONLY)
        return INVALID(__func__, "policy is %d; the policies are 0 to 2", (int)policy);
    return obtain(__func__, "devPtr", devPtr, size, tb_device_allocate,
                  policy != ACL_MEM_MALLOC_NORMAL_ONLY);
}

aclError aclrtMallocAlign32(void **devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(devPtr, size > PTRDIFF_MAX ? size : (size + 31) / 32 * 32, policy);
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
    if ((unsigned)kind > ACL_MEMCPY_DEFAULT)
        return INVALID(__func__, "kind is %d; the kinds are 0 to 4", (int)kind);
    if (count > destMax)
        return INVALID(__func__, "count is %zu, more than destMax, %zu", count, destMax);
    if (!count)
        return ACL_SUCCESS;
    if (!dst || !src)
        return INVALID(__func__, "%s is null", dst ? "src" : "dst");
    if (!tb_may_copy(src, count) || !tb_note_copy(dst, src, count))
        return ACL_ERROR_RT_AICORE_EXCEPTION;
    memmove(dst, src, count);
    return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
    tb_begin_work(stream);
    aclError status = aclrtMemcpy(dst, destMax, src, count, kind);
    tb_end_work();
    return status;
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

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
    (void)stream;
    return aclrtMemset(devPtr, maxCount, value, count);
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
    aclError status = width > spitch ? INVALID(__func__, "width is more than spitch") : ACL_SUCCESS;
    for (size_t row = 0; !status && row < height; row++)
        status = aclrtMemcpy((char *)dst + row * dpitch, dpitch, (const char *)src + row * spitch,
                             width, kind);
    return status;
}

aclError aclrtMemcpy2dAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
    tb_begin_work(stream);
    aclError status = aclrtMemcpy2d(dst, dpitch, src, spitch, width, height, kind);
    tb_end_work();
    return status;
}

float aclFloat16ToFloat(aclFloat16 value) {
    return (float)tb_decode(TB_F16, &value).re;
}

aclFloat16 aclFloatToFloat16(float value) {
    aclFloat16 half;
    tb_encode(tb_real(value), TB_F32, TB_F16, &half);
    return half;
}
