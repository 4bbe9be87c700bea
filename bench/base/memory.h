/* Allocation that never fails: without memory, the program ends with a message. */
#ifndef BENCH_BASE_MEMORY_H
#define BENCH_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* As in `autofree char *name = format_text(...);`. Frees a pointer, or that with which a list
 * begins, when it goes out of scope. */
#define autofree __attribute__((cleanup(free_pointee)))
static inline void free_pointee(void *pointer) {
    free(*(void **)pointer);
}

/* Passes on what another function allocated, unless that is NULL. */
void *or_die(void *memory) __attribute__((returns_nonnull));

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for one more item in an array of `count` that only ever grew this way, from NULL:
 *     items = grow(items, count, sizeof *items);
 *     items[count++] = item; */
void *grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* A new string, which the caller frees. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

#endif
