/* The bounds-checked copies that host code takes from the toolkit. */
#ifndef TILEBENCH_ASCENDC_SECUREC_H
#define TILEBENCH_ASCENDC_SECUREC_H

#include <errno.h>
#include <string.h>

typedef int errno_t;
#define EOK 0

static inline errno_t memset_s(void *to, size_t room, int byte, size_t count) {
    return !to ? EINVAL : count > room ? ERANGE : (memset(to, byte, count), EOK);
}

static inline errno_t memcpy_s(void *to, size_t room, const void *from, size_t count) {
    return !to || !from ? EINVAL : count > room ? ERANGE : (memcpy(to, from, count), EOK);
}

#endif
