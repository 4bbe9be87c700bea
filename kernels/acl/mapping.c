/* Addresses that a program reserves, and memory that it maps there. Both are allocations: mapping
 * copies the memory to the addresses, and unmapping copies it back. */
#include <pthread.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "kernels/acl/allocations.h"
#include "kernels/acl/message.h"

#define INVALID(...) TB_REFUSE(ACL_ERROR_INVALID_PARAM, __func__, __VA_ARGS__)

enum { GRANULE = 2 << 20 };

typedef struct mapping {
    char *address, *memory;
    size_t bytes;
    bool is_freed; /* the memory lasts until it is unmapped */
    struct mapping *next;
} mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mapping *mappings;

static bool overlap(const char *a, size_t a_bytes, const char *b, size_t b_bytes) {
    return a < b + b_bytes && b < a + a_bytes;
}

/* The link to the first mapping that has any of these bytes, on either side; or the last link. */
static mapping **mapping_of(const char *data, size_t bytes) {
    mapping **m = &mappings;
    while (*m && !overlap(data, bytes, (*m)->address, (*m)->bytes) &&
           !overlap(data, bytes, (*m)->memory, (*m)->bytes))
        m = &(*m)->next;
    return m;
}

static size_t bytes_from(const char *address) {
    tb_allocation a;
    return tb_find_allocation(address, &a) ? a.bytes - (address - a.data) : 0;
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
                                          aclrtMemGranularityOptions option, size_t *granularity) {
    (void)option;
    return prop && granularity ? (*granularity = GRANULE, ACL_SUCCESS)
                               : INVALID("prop or granularity is null");
}

aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
                                uint64_t flags) {
    (void)alignment, (void)expectPtr, (void)flags;
    return aclrtMalloc(virPtr, size, ACL_MEM_MALLOC_HUGE_FIRST);
}

aclError aclrtReleaseMemAddress(void *virPtr) {
    pthread_mutex_lock(&lock);
    bool is_mapped = *mapping_of(virPtr, bytes_from(virPtr));
    pthread_mutex_unlock(&lock);
    return is_mapped ? INVALID("memory is still mapped there") : aclrtFree(virPtr);
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                             const aclrtPhysicalMemProp *prop, uint64_t flags) {
    (void)flags;
    return prop ? aclrtMalloc(handle, size, ACL_MEM_MALLOC_HUGE_FIRST) : INVALID("prop is null");
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
    pthread_mutex_lock(&lock);
    mapping *m = *mapping_of(handle, bytes_from(handle));
    if (m)
        m->is_freed = true;
    pthread_mutex_unlock(&lock);
    return m ? ACL_SUCCESS : aclrtFree(handle);
}

aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags) {
    (void)flags;
    if (offset || !size || size > bytes_from(virPtr) || size > bytes_from(handle))
        return INVALID("offset must be 0, and size must fit the reserved addresses and the memory");
    pthread_mutex_lock(&lock);
    mapping *m = *mapping_of(virPtr, size) || *mapping_of(handle, size) ? NULL : malloc(sizeof *m);
    if (m) {
        *m = (mapping){virPtr, handle, size, .next = mappings};
        mappings = m;
    }
    pthread_mutex_unlock(&lock);
    return m ? aclrtMemcpy(virPtr, size, handle, size, ACL_MEMCPY_DEVICE_TO_DEVICE)
             : INVALID("the addresses or the memory are mapped already");
}

/* The addresses are left unwritten, so that a later read of them is found. */
aclError aclrtUnmapMem(void *virPtr) {
    pthread_mutex_lock(&lock);
    mapping **link = mapping_of(virPtr, 1), *m = *link && (*link)->address == virPtr ? *link : NULL;
    if (m)
        *link = m->next;
    pthread_mutex_unlock(&lock);
    if (!m)
        return INVALID("no mapping starts at virPtr");
    aclrtMemcpyKind kind = ACL_MEMCPY_DEVICE_TO_DEVICE;
    aclError status = m->is_freed ? aclrtFree(m->memory)
                                  : aclrtMemcpy(m->memory, m->bytes, virPtr, m->bytes, kind);
    void *unwritten = tb_device_allocate(m->bytes, false);
    if (unwritten)
        aclrtMemcpy(virPtr, m->bytes, unwritten, m->bytes, kind);
    tb_device_free(unwritten);
    free(m);
    return status;
}
