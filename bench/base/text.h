/* Building strings, which the caller frees. */
#ifndef BENCH_BASE_TEXT_H
#define BENCH_BASE_TEXT_H

#include <stddef.h>

/* Adds to *text, which may be NULL; the separator goes first unless the text is empty. */
void append_text(char **text, const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The text as one word of a shell command, quoted only if it needs to be. */
char *shell_word(const char *text) __attribute__((returns_nonnull));

/* Drops the white space around a text, in place; returns its new start. */
char *trim(char *text);

/* As strsep() at commas and line breaks, but not inside [ ]; trimmed. NULL after the last. */
char *next_item(char **rest);

/* The ending of a noun that follows this number. */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
