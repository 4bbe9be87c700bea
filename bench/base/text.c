#include "bench/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"

void append_text(char **text, const char *separator, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    autofree char *tail = format_list(format, arguments);
    va_end(arguments);
    size_t length = *text ? strlen(*text) : 0;
    separator = length ? separator : "";
    *text = or_die(realloc(*text, length + strlen(separator) + strlen(tail) + 1));
    stpcpy(stpcpy(*text + length, separator), tail);
}

char *shell_word(const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_+-=.,:/";
    if (*text && !text[strspn(text, plain)])
        return format_text("%s", text);
    char *word = allocate(4 * strlen(text) + 3, 1), *end = word;
    *end++ = '\'';
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return word;
}

char *next_item(char **rest) {
    char *item = *rest, *at = item;
    if (!item)
        return NULL;
    for (bool inside = false; *at && (inside || !strchr(",\n", *at)); at++)
        inside = *at == '[' || (inside && *at != ']');
    *rest = *at ? at + 1 : NULL;
    *at = '\0';
    return trim(item);
}

char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = 0;
    return text;
}

char *fill_template(const char *text, const char *const (*parts)[2], size_t count) {
    char *filled;
    size_t size;
    FILE *out = or_die(open_memstream(&filled, &size));
    while (*text) {
        size_t i = 0;
        while (i < count && strncmp(text, parts[i][0], strlen(parts[i][0])) != 0)
            i++;
        if (i < count)
            fputs(parts[i][1], out);
        else
            fputc(*text, out);
        text += i < count ? strlen(parts[i][0]) : 1;
    }
    return or_die(fclose(out) ? NULL : filled);
}

char *without_controls(char *text) {
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    return text;
}
