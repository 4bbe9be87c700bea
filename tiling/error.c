#include <stdarg.h>
#include <stdio.h>

#include "tilebench/policy.h"

bool tb_fail(tb_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}
