#include "kernels/acl/message.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"

enum { MESSAGE_BYTES = 4096 };

/* On the heap, since a library that dlopen() loads has little room for thread-local data. */
static pthread_key_t messages;
static _Thread_local bool unread;

static void make_key(void) {
    pthread_key_create(&messages, free);
}

void tb_acl_message(const char *function, const char *format, ...) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    char *message = pthread_getspecific(messages);
    if (!message && !(message = malloc(MESSAGE_BYTES)))
        return;
    pthread_setspecific(messages, message);
    int used = function ? snprintf(message, MESSAGE_BYTES, "%s: ", function) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, MESSAGE_BYTES - used, format, arguments);
    va_end(arguments);
    unread = true;
}

const char *aclGetRecentErrMsg(void) {
    const char *text = unread ? pthread_getspecific(messages) : NULL;
    unread = false;
    return text;
}
