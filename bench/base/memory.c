#include "bench/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/errors.h"

void *or_die(void *memory) {
    if (!memory)
        die("out of memory");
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

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_die(length < 0 ? NULL : text);
}
