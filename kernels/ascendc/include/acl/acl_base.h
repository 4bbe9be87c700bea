/* The log that host code writes to. */
#ifndef TILEBENCH_ASCENDC_ACL_BASE_H
#define TILEBENCH_ASCENDC_ACL_BASE_H

#include <stdio.h>

typedef enum { ACL_DEBUG, ACL_INFO, ACL_WARNING, ACL_ERROR } aclLogLevel;

#define aclAppLog(level, function, file, line, ...)                                                \
    ((void)fprintf(stderr, __VA_ARGS__), (void)fputc('\n', stderr))

#endif
