#include "kernels/acl/message.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "acl/acl.h"

static _Thread_local char message[4096];
static _Thread_local bool unread;

void tb_acl_message(const char *function, const char *format, ...) {
    int length = function ? snprintf(message, sizeof message, "%s: ", function) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    unread = true;
}

const char *aclGetRecentErrMsg(void) {
    const char *text = unread ? message : NULL;
    unread = false;
    return text;
}
