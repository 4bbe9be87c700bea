#include "bench/sources/ascendc/source_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

char *read_source(const char *path) {
    struct stat s;
    if (!stat(path, &s) && (!S_ISREG(s.st_mode) || s.st_size > MAX_SOURCE_BYTES))
        die("cannot read '%s': it is not a file of at most 64 MiB", path);
    FILE *in = fopen(path, "r");
    if (!in || fstat(fileno(in), &s))
        die("cannot read '%s': %s", path, strerror(errno));
    char *text = allocate(s.st_size + 1, 1);
    size_t size = fread(text, 1, s.st_size, in);
    fclose(in);
    if (strlen(text) < size)
        die("'%s' holds a zero byte; if it is UTF-16, save it as UTF-8", path);
    if (!strncmp(text, "\xef\xbb\xbf", 3))
        memmove(text, text + 3, size - 2);
    return text;
}

static bool is_word_byte(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* The line break that ends a line for the preprocessor, or the end of the text. */
static const char *line_end(const char *at) {
    for (; *at && *at != '\n'; at++)
        if (*at == '\\')
            at += at[1] == '\n' ? 1 : at[1] == '\r' && at[2] == '\n' ? 2 : 0;
    return at;
}

static const char *past(const char *from, const char *closing) {
    const char *found = strstr(from, closing);
    return found ? found + strlen(closing) : from + strlen(from);
}

static const char *closing_quote(const char *text, const char *quote) {
    if (*quote == '"' && quote > text && quote[-1] == 'R') {
        char closing[20];
        snprintf(closing, sizeof closing, ")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
        return past(quote, closing) - 1;
    }
    const char *at = quote + 1;
    for (; *at && *at != *quote && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at;
}

char *code_of(const char *text) {
    char *code = format_text("%s", text);
    for (const char *at = text; *at;) {
        const char *start = at, *end = at;
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = end = at[1] == '/' ? line_end(at) : past(at + 2, "*/");
        } else if (*at == '"' || (*at == '\'' && !(at > text && isxdigit((unsigned char)at[-1])))) {
            start = at + 1;
            end = closing_quote(text, at);
            at = end + (*end != '\0');
        } else {
            at++;
        }
        for (; start < end; start++)
            code[start - text] = *start == '\n' ? '\n' : ' ';
    }
    return code;
}

const char *find_word(const char *code, const char *from, const char *word) {
    while ((from = strstr(from, word)) &&
           ((from > code && is_word_byte(from[-1])) || is_word_byte(from[strlen(word)])))
        from++;
    return from;
}

int line_at(const char *code, const char *at) {
    int line = 1;
    for (; code < at; code++)
        line += *code == '\n';
    return line;
}

void replace_span(char **text, size_t start, size_t end, const char *with) {
    size_t breaks = line_at(*text + start, *text + end) - 1;
    char *gap = allocate(breaks + 1, 1), *old = *text;
    memset(gap, '\n', breaks);
    *text = format_text("%.*s%s%s%s", (int)start, old, with, gap, old + end);
    free(gap);
    free(old);
}

static const char *back_over_space(const char *code, const char *at) {
    while (at > code && isspace((unsigned char)at[-1]))
        at--;
    return at;
}

static bool names_macro(const char *code, const char *name) {
    const char *at = back_over_space(code, name);
    if (at - code < 7 || strncmp(at - 6, "define", 6) != 0 || name[word_length(name)] == '(')
        return false;
    at = back_over_space(code, at - 6);
    return at > code && at[-1] == '#';
}

/* The `const` or `constexpr` of the declaration that this name is declared by, or NULL. */
static const char *qualifier_of(const char *code, const char *name) {
    const char *before = back_over_space(code, name), *found = NULL;
    if (before == code || !(is_word_byte(before[-1]) || strchr(",*>", before[-1])))
        return NULL;
    int depth = 0, angles = 0;
    const char *at = name;
    for (; at > code; at--) {
        bool closes_value = at[-1] == '}' && *skip_space(at) == ',';
        if (!depth && !closes_value && strchr(";{}#", at[-1]))
            break;
        depth += (at[-1] == ')' || at[-1] == '}') - (at[-1] == '(' || at[-1] == '{');
        if (depth < 0)
            return NULL; /* a parameter */
    }
    for (; at < name; at += word_length(at) ? word_length(at) : 1) {
        size_t length = word_length(at);
        angles = length == 8 && !strncmp(at, "template", 8) ? 1 : *at == '>' ? 0 : angles;
        if ((length == 9 && !strncmp(at, "constexpr", 9)) ||
            (!found && length == 5 && !strncmp(at, "const", 5)))
            found = at;
    }
    return angles ? NULL : found;
}

/* Where the initialiser that starts here ends: at a semicolon, or before another declarator. */
static const char *initialiser_end(const char *at) {
    for (int depth = 0; *at; at++) {
        depth += (strchr("({[", *at) != NULL) - (strchr(")}]", *at) != NULL);
        const char *next = *at == ',' ? skip_space(at + 1) : NULL;
        if (!depth && (*at == ';' || (next && strchr("={", *skip_space(next + word_length(next))))))
            break;
    }
    return at;
}

definition redefine(char **text, const char *name, const char *value, bool at_run_time) {
    definition result = NOT_DEFINED;
    char *code = code_of(*text), *macro = format_text(" %s", value);
    char *initialiser = format_text(" = %s", value);
    ptrdiff_t moved = 0; /* how far *text has shifted against `code` */
    for (const char *at = code; (at = find_word(code, at, name));) {
        const char *after = at + strlen(name), *next = skip_space(after), *end;
        const char *qualifier = NULL, *with = macro;
        if (names_macro(code, at)) {
            end = back_over_space(after, line_end(after));
            result = DEFINED_AS_MACRO;
        } else if (((*next == '=' && next[1] != '=') || *next == '{') &&
                   (qualifier = qualifier_of(code, at))) {
            end = initialiser_end(next);
            with = initialiser;
            result = result ? result : DEFINED_AS_CONSTANT;
            char *keyword = *text + (qualifier - code) + moved;
            if (at_run_time && keyword >= *text && !strncmp(keyword, "constexpr", 9))
                memset(keyword + 5, ' ', 4);
        } else {
            at = after;
            continue;
        }
        replace_span(text, after - code + moved, end - code + moved, with);
        moved = strlen(*text) - strlen(code);
        at = end;
    }
    free(initialiser);
    free(macro);
    free(code);
    return result;
}
