#include "kernels/acl/message.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "acl/acl.h"

static _Thread_local char message[640];
static _Thread_local bool unread;

void tb_acl_message(const char *function, const char *format, ...) {
    int used = snprintf(message, sizeof message, "%s: ", function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    unread = true;
}

const char *aclGetRecentErrMsg(void) {
    const char *text = unread ? message : NULL;
    unread = false;
    return text;
}
