/* Building strings, which the caller frees. */
#ifndef BENCH_BASE_TEXT_H
#define BENCH_BASE_TEXT_H

#include <ctype.h>
#include <stddef.h>
#include <string.h>

/* Adds to *text, which may be NULL; the separator goes first unless the text is empty. */
void append_text(char **text, const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The text as one word of a shell command, quoted only if it needs to be. */
char *shell_word(const char *text) __attribute__((returns_nonnull));

/* Drops the white space around a text, in place; returns its new start. */
char *trim(char *text);

/* As strsep() at commas and line breaks, but not inside [ ]; trimmed. NULL after the last. */
char *next_item(char **rest);

static inline const char *skip_space(const char *at) {
    return at + strspn(at, " \t\n\v\f\r");
}

/* Of the letters, digits and underscores that start here. */
static inline size_t word_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

/* The template with each part's name, such as "@NAME@", replaced by its text. */
char *fill_template(const char *text, const char *const (*parts)[2], size_t count);

/* Users' text must not start a line or control a terminal. Puts '?' for such bytes, in place. */
char *without_controls(char *text);

/* The ending of a noun that follows this number. */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
