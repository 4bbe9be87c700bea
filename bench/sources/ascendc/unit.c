#include "bench/sources/ascendc/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

typedef struct {
    unit *unit;
    const char *our_headers, *file;
    int line;
    int hidden, ours; /* how many of the open files are not the user's, and lie within ours */
    size_t count;
} reader;

static void add_token(reader *r, const char *at, size_t length) {
    r->unit->tokens = grow(r->unit->tokens, r->count, sizeof(token));
    r->unit->tokens[r->count++] = (token){at, (int)length, r->line, r->hidden ? NULL : r->file};
}

/* Undoes the escapes of a file's name in place, and returns what follows its closing quote. */
static const char *unquote(char *name) {
    char *at = name;
    for (int used; *at && *at != '"'; at++) {
        unsigned byte = (unsigned char)*at;
        if (*at == '\\' && sscanf(at + 1, "%3o%n", &byte, &used) == 1)
            at += used;
        else if (*at == '\\' && at[1])
            byte = *++at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
        *name++ = (char)byte;
    }
    const char *after = at + (*at == '"');
    *name = '\0';
    return after;
}

/* `# LINE "FILE" FLAGS`, where flag 1 enters a file, 2 returns to one, and 3 marks the system's. */
static void read_marker(reader *r, const char *line, int length) {
    char *copy = format_text("%.*s", length, line), *name;
    r->line = (int)strtol(copy + 1, &name, 10) - 1;
    const char *flags = unquote(name += strspn(name, " \""));
    bool enters = !r->file || strchr(flags, '1');
    r->file = pool_text(&r->unit->storage, name);
    if (enters) {
        r->ours += r->ours || strstr(name, r->our_headers) == name;
        r->hidden += r->hidden || r->ours || strchr(flags, '3');
    } else if (strchr(flags, '2')) {
        r->ours -= r->ours > 0;
        r->hidden -= r->hidden > 0;
    }
    if (enters && *name != '<' && !words_have(&r->unit->files, name)) {
        words_add(&r->unit->files, name);
        if (!r->hidden)
            words_add(&r->unit->sources, name);
    }
    free(copy);
}

/* False for a directive that has done its work. */
static bool read_directive(reader *r, const char *line, int length) {
    unit *u = r->unit;
    const char *name = line + 1 + word_length(line + 1) + 1;
    if (line[1] == ' ')
        return read_marker(r, line, length), true;
    if (line[1] == 'i')
        return words_format(&u->includes, "%.*s", 1 + (int)strcspn(name + 1, "\">\n"), name), false;
    size_t end = line[1] == 'd' && !r->hidden && r->file && *r->file != '<' ? word_length(name) : 0;
    if (end && name[end] != '(') {
        char *copy = pool_copy(&u->storage, name, line + length + 1 - name, 1);
        copy[line + length - name] = '\0';
        const char *value = copy[end] ? copy + end + 1 : "";
        copy[end] = '\0';
        u->macros = grow(u->macros, u->macro_count, sizeof *u->macros);
        u->macros[u->macro_count++] = (macro){copy, value, r->file, r->line};
    }
    return line[1] == 'p'; /* #pragma */
}

static bool is_word_byte(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

static const char *end_of_token(const char *at) {
    const char *start = at;
    bool is_number = isdigit((unsigned char)*at);
    while (is_word_byte(*at) || (is_number && (*at == '\'' || *at == '.')))
        at++;
    if (*at == '"' && at > start && at[-1] == 'R') {
        char closing[20];
        snprintf(closing, sizeof closing, ")%.*s\"", (int)strcspn(at + 1, "(\n"), at + 1);
        const char *found = strstr(at, closing);
        return found ? found + strlen(closing) : at + 1;
    }
    if (at > start)
        return at;
    if (*at != '"' && *at != '\'')
        return at + 1 + ((*at == ':' || *at == '=') && at[1] == *at);
    for (at++; *at && *at != *start && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == *start);
}

/* The tokens of a line that will be copied to `to`. Returns its end: a raw string may span lines.
 */
static const char *read_tokens(reader *r, const char *line, const char *to) {
    const char *at = line;
    while (*(at += strspn(at, " \t\r\f\v")) && *at != '\n') {
        const char *end = end_of_token(at);
        add_token(r, to + (at - line), end - at);
        for (; at < end; at++)
            r->line += *at == '\n';
    }
    return at;
}

void unit_read(unit *u, const char *output, const char *our_headers) {
    static const char gnuc[] = "\n#define __GNUC__ ";
    const char *version = strstr(output, "\n#define __clang__ ") ? NULL : strstr(output, gnuc);
    char *to = or_die(malloc(strlen(output) + 2));
    *u = (unit){to, .gcc_version = version ? (int)strtol(version + strlen(gnuc), NULL, 10) : 0};
    reader r = {u, our_headers};
    add_token(&r, "", 0);
    for (const char *line = output, *end; *line; line = end + (*end == '\n'), r.line++) {
        end = strchrnul(line, '\n');
        if (*line != '#' && !r.ours)
            end = read_tokens(&r, line, to);
        if (*line != '#' || read_directive(&r, line, (int)(end - line)))
            to = mempcpy(to, line, end - line);
        *to++ = '\n';
    }
    *to = '\0';
    for (int i = 0; i < 4; i++)
        add_token(&r, "", 0);
    u->end = u->tokens++ + r.count - 4;
}

void unit_free(unit *u) {
    for (token *t = u->tokens; t != u->end; t++)
        free(t->edit);
    free(u->tokens ? u->tokens - 1 : NULL);
    free(u->macros);
    free(u->text);
    free(u->messages);
    free(u->appendix);
    words_free(&u->files);
    words_free(&u->sources);
    words_free(&u->includes);
    pool_free(&u->storage);
    *u = (unit){0};
}

char *unit_text(const unit *u) {
    const char *appendix = u->appendix ? u->appendix : "";
    size_t size = strlen(u->text) + strlen(appendix) + 1;
    for (const token *t = u->tokens; t < u->end; t++)
        size += t->edit ? strlen(t->edit) : 0;
    char *text = or_die(malloc(size)), *to = text;
    const char *done = u->text;
    for (const token *t = u->tokens; t < u->end; t++) {
        if (t->edit) {
            to = stpcpy(mempcpy(to, done, t->at - done), t->edit);
            done = t->at + t->length;
        }
    }
    stpcpy(stpcpy(to, done), appendix);
    return text;
}

bool is(const token *t, const char *text) {
    return *t->at == *text && !strncmp(t->at, text, t->length) && !text[t->length];
}

token *partner(token *t) {
    static const char brackets[] = "([{<)]}>";
    int which = (int)(strchrnul(brackets, *t->at) - brackets), step = which < 4 ? 1 : -1;
    token *start = t;
    char own = *t->at, other = brackets[(which + 4) % 8];
    for (int depth = 0; t->length; t += step) {
        depth += (*t->at == own) - (*t->at == other);
        if (!depth)
            break;
        if (which % 4 == 3 && is(t, ";"))
            return start;
        if (which % 4 == 3 && *t->at == (step > 0 ? '(' : ')') && !(t = partner(t))->length)
            break; /* in <(a > b)>, that is no bracket */
    }
    return t;
}

token *start_of_name(token *last) {
    token *t = last;
    while (t->length && strchr(">])", *t->at) && partner(t)->length) {
        t = partner(t);
        if (is(t, "("))
            return t;
        t--;
    }
    if (!t->length || !is(t - 1, "::"))
        return t;
    const token *scope = t - 2;
    bool is_keyword = is(scope, "return") || is(scope, "else") || is(scope, "do");
    return (word_length(scope->at) && !is_keyword) || is(scope, ">") ? start_of_name(t - 2) : t - 1;
}

char *spell(const token *first, const token *last, const char *gap) {
    char *text = format_text("%s", "");
    for (const token *t = first; t <= last; t++)
        append_text(&text, t > first && t[-1].at + t[-1].length < t->at ? gap : "", "%.*s",
                    t->length, t->at);
    return text;
}

void replace(token *first, token *last, char *text) {
    for (token *t = first; t <= last && t->length; t++) {
        free(t->edit);
        t->edit = format_text("%s", t == first ? text : "");
    }
    free(text);
}
