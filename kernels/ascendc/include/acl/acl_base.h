/* The log that host code writes to. */
#ifndef TILEBENCH_ASCENDC_ACL_BASE_H
#define TILEBENCH_ASCENDC_ACL_BASE_H

#include <stdio.h>

#if __has_include("acl/acl.h") /* a program has it, and a project's host code has not */
#include "acl/acl.h"
#endif

typedef enum { ACL_DEBUG, ACL_INFO, ACL_WARNING, ACL_ERROR } aclLogLevel;

#define aclAppLog(level, function, file, line, ...)                                                \
    ((void)fprintf(stderr, __VA_ARGS__), (void)fputc('\n', stderr))

#endif
