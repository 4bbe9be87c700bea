#include "bench/tune/rewrite.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"

/* A file's text, and its code: the same with blanks for comments and literals. */
typedef struct {
    char **text;
    char *code;
} source;

static char *end_of_line(const char *at) {
    char *end = strchrnul(at, '\n');
    bool goes_on = *end && (end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\'));
    return goes_on ? end_of_line(end + 1) : end;
}

/* Past the comment or literal that starts here; or `at` itself. */
static char *past_non_code(const char *start, char *at) {
    if (!strncmp(at, "//", 2))
        return end_of_line(at);
    if (!strncmp(at, "/*", 2))
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
    bool is_digit_separator = at > start && isxdigit((unsigned char)at[-1]);
    if (*at != '"' && (*at != '\'' || is_digit_separator))
        return at;
    char *end = at + 1;
    while (*end && *end != *at && *end != '\n')
        end += 1 + (*end == '\\' && end[1]);
    return end + (*end == *at);
}

static char *code_of(const char *text) {
    char *code = format_text("%s", text);
    for (char *at = code; *at;) {
        char *end = past_non_code(code, at);
        for (bool is_code = end == at; at < end + is_code; at++)
            *at = is_code || *at == '\n' ? *at : ' ';
    }
    return code;
}

static source open_source(edited_files *e, const char *file) {
    autofree char *real = realpath(file, NULL);
    size_t i = 0;
    while (real && i < e->paths.count && strcmp(e->paths.items[i], real) != 0)
        i++;
    autofree char *text = real && i == e->paths.count ? read_text(real, NULL) : NULL;
    if (text) {
        words_add(&e->paths, real);
        words_add(&e->texts, text);
    }
    return real && i < e->paths.count ? (source){&e->texts.items[i], code_of(e->texts.items[i])}
                                      : (source){.code = format_text("%s", "")};
}

static void close_source(source *s) {
    free(s->code);
}
#define autosource __attribute__((cleanup(close_source)))

static char *skip_blanks(const char *at) {
    return (char *)at + strspn(at, " \t\n\v\f\r\\");
}

static char *back_over_blanks(const char *start, const char *end) {
    while (end > start && (isspace((unsigned char)end[-1]) || end[-1] == '\\'))
        end--;
    return (char *)end;
}

static bool is_word_char(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* The end of the place's word on its line, where one of `next` follows; or NULL. It is the last
 * such before `limit`, unless that is NULL, so that an edit moves none that is still to come. */
static char *find_word(const source *s, const source_place *p, const char *next,
                       const char *limit) {
    const char *word = strrchr(p->name, ':') ? strrchr(p->name, ':') + 1 : p->name;
    char *line = s->code, *found = NULL;
    for (int n = 1; n < p->line && *line; n++)
        line = strchrnul(line, '\n'), line += *line != '\0';
    limit = limit ? limit : end_of_line(line);
    for (char *at = line; (at = strstr(at, word)) && at + strlen(word) <= limit; at++) {
        char *end = at + strlen(word), *after = skip_blanks(end);
        if ((at == s->code || !is_word_char(at[-1])) && !is_word_char(*end) &&
            (!next || (*after && strchr(next, *after) && strncmp(after, "==", 2) != 0)))
            found = end;
    }
    return found;
}

/* The first of `ends` or a closing bracket that lies outside brackets. */
static char *end_of_expression(const char *at, const char *ends) {
    for (int depth = 0; *at; at++) {
        if (!depth && strchr(ends, *at))
            break;
        depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
        if (depth < 0)
            break;
    }
    return (char *)at;
}

/* A comma ends it only before another declarator, since a template's arguments have commas too. */
static char *end_of_value(const char *at) {
    for (;; at++) {
        at = end_of_expression(at, ",;");
        const char *name = skip_blanks(at + (*at == ',')),
                   *after = skip_blanks(name + word_length(name));
        if (*at != ',' || (word_length(name) && *after && strchr("={", *after)))
            return (char *)at;
    }
}

static void splice(source *s, const char *start, const char *end, const char *text) {
    char *old = *s->text;
    *s->text = format_text("%.*s%s%s", (int)(start - s->code), old, text, old + (end - s->code));
    free(old);
}

/* Lines that the old value took stay, empty, since later places count them. */
static void replace_value(source *s, const char *start, const char *end, const char *value) {
    end = back_over_blanks(start, end);
    bool is_empty = start == end;
    start = is_empty ? start : skip_blanks(start);
    const char *old = *s->text + (start - s->code);
    bool is_bool = (end - start == 4 && !strncmp(old, "true", 4)) ||
                   (end - start == 5 && !strncmp(old, "false", 5));
    if (is_bool && (!strcmp(value, "0") || !strcmp(value, "1")))
        value = *value == '1' ? "true" : "false";
    size_t length = strlen(value);
    if (!strncmp(old, value, length) && start + length + strspn(old + length, "uUlL") == end)
        return;
    autofree char *text = format_text("%s%s", is_empty ? " " : "", value);
    for (const char *at = old; at < old + (end - start); at++)
        if (*at == '\n' || *at == '\r' || (*at == '\\' && strchr("\r\n", at[1])))
            append_text(&text, "", "%c", *at);
    splice(s, start, end, text);
}

/* Replaces what follows the word: `= VALUE`, `{VALUE}` or `(VALUE)`. */
static bool rewrite_after(edited_files *e, const source_place *p, const char *next,
                          const char *value) {
    autosource source s = open_source(e, p->file);
    char *word = NULL;
    bool found = false;
    while ((word = find_word(&s, p, next, word ? word - 1 : NULL))) {
        const char *sign = skip_blanks(word);
        replace_value(&s, sign + 1,
                      *sign == '=' ? end_of_value(sign + 1) : end_of_expression(sign + 1, ""),
                      value);
        found = true;
    }
    return found;
}

bool rewrite_definition(edited_files *e, const source_place *p, const char *value) {
    if (!p->is_macro)
        return rewrite_after(e, p, "={", value);
    autosource source s = open_source(e, p->file);
    char *name = NULL;
    for (char *earlier; (earlier = find_word(&s, p, NULL, name ? name - 1 : NULL));)
        name = earlier;
    if (name)
        replace_value(&s, name, end_of_line(name), value);
    return name;
}

bool rewrite_assignment(edited_files *e, const source_place *p, const char *value) {
    return rewrite_after(e, p, "=", value);
}

bool rewrite_argument(edited_files *e, const source_place *p, const char *value) {
    return rewrite_after(e, p, "(", value);
}

/* Of `a::b(c)->d.e`, from its end. */
static const char *start_of_chain(const char *code, const char *at) {
    for (;;) {
        for (int depth = 0; at > code && (depth || strchr(")]}", at[-1])); at--)
            depth += !!strchr(")]}", at[-1]) - !!strchr("([{", at[-1]);
        while (at > code && is_word_char(at[-1]))
            at--;
        const char *link = back_over_blanks(code, at);
        int length = link - code < 2                                              ? 0
                     : link[-1] == '.'                                            ? 1
                     : !strncmp(link - 2, "->", 2) || !strncmp(link - 2, "::", 2) ? 2
                                                                                  : 0;
        if (!length)
            return at;
        at = link[-1] == ':' ? link - length : back_over_blanks(code, link - length);
    }
}

bool limit_result(edited_files *e, const source_place *p, int most) {
    autosource source s = open_source(e, p->file);
    autofree char *ending = format_text(", %d)", most);
    char *word = NULL;
    bool found = false;
    while ((word = find_word(&s, p, "(", word ? word - 1 : NULL))) {
        const char *end = end_of_expression(skip_blanks(word) + 1, ""),
                   *start = start_of_chain(s.code, word);
        end += *end != '\0';
        splice(&s, end, end, ending);
        splice(&s, start, start, "std::min<uint32_t>(");
        found = true;
    }
    return found;
}

void include_header(edited_files *e, const char *file, const char *header) {
    autosource source s = open_source(e, file);
    if (!s.text || strstr(s.code, header))
        return;
    const char *first = strstr(s.code, "#include"), *condition = strstr(s.code, "#if");
    if (!first || (condition && condition < first)) /* it may be left out */
        first = s.code + (strncmp(s.code, "\xef\xbb\xbf", 3) ? 0 : 3);
    autofree char *line =
        format_text("#include %s%s\n", header, strstr(*s.text, "\r\n") ? "\r" : "");
    splice(&s, first, first, line);
}

char *argument_at(const source_place *p) {
    edited_files e = {0};
    autosource source s = open_source(&e, p->file);
    char *word = find_word(&s, p, "(", NULL),
         *start = word ? skip_blanks(skip_blanks(word) + 1) : NULL;
    edited_files_free(&e);
    return start ? format_text("%.*s",
                               (int)(back_over_blanks(start, end_of_expression(start, "")) - start),
                               start)
                 : NULL;
}
