#include "bench/base/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Messages quote users' text, whose control characters must not start a line or reach a
 * terminal. */
__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format,
                                                             va_list arguments) {
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fflush(stdout);
    fprintf(stderr, "tilebench: %s%s\n", prefix, line);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
    exit(EXIT_USAGE);
}

void warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

bool fail_within(tb_error *error, const char *format, ...) {
    tb_error cause = *error;
    char place[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return tb_fail(error, "%s: %s", place, cause.message);
}
