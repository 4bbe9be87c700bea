#include "bench/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/errors.h"

void *or_die(void *memory) {
    if (!memory) {
        print_error("out of memory");
        exit(EXIT_USAGE);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return or_die(calloc(count ? count : 1, size));
}

void *grow(void *items, size_t count, size_t size) {
    if (count & (count - 1)) /* the capacity is the next power of two */
        return items;
    return or_die(reallocarray(items, count ? 2 * count : 1, size));
}

char *format_list(const char *format, va_list arguments) {
    char *text;
    return or_die(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}
