#include "bench/base/errors.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "bench/base/text.h"

void print_error(const char *message) {
    char line[2048];
    snprintf(line, sizeof line, "%s", message);
    fflush(stdout);
    /* Editors look for a compiler's FILE:LINE at the start. */
    bool is_compilers = !fnmatch("*:+([0-9]): error@(:|\\[unsupported)*", line, FNM_EXTMATCH);
    fprintf(stderr, "%s%s\n", is_compilers ? "" : "tilebench: ", without_controls(line));
}

void warning(const char *format, ...) {
    char line[2048] = "warning: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    va_end(arguments);
    print_error(line);
}

bool fail_within(tb_error *error, const char *format, ...) {
    tb_error cause = *error;
    char place[sizeof cause.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return tb_fail(error, "%s: %s", place, cause.message);
}
