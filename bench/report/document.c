#include "bench/report/document.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "bench/base/embed.h"
#include "bench/report/wording.h"

EMBED(html_snippets, "bench/report/markup/page.html");
EMBED(markdown_snippets, "bench/report/markup/page.md");

static bool means_something_in_html(const char *text, size_t i) {
    return strchr("<>&\"'", text[i]);
}

static bool is_alphanumeric(char c) {
    return isalnum((unsigned char)c);
}

/* An underscore inside a word is plain, and so is a colon that starts no link and no emoji. */
static bool means_something_in_markdown(const char *text, size_t i) {
    if (text[i] == '_')
        return !i || !is_alphanumeric(text[i - 1]) || !is_alphanumeric(text[i + 1]);
    if (text[i] == ':')
        return text[i + 1] && text[i + 1] != ' ' && !isdigit((unsigned char)text[i + 1]);
    return strchr("<>&\\`*[]|~$#", text[i]);
}

static const struct {
    const char *snippets;
    bool (*means_something)(const char *text, size_t i);
} markups[MARKUP_COUNT] = {
    [AS_HTML] = {html_snippets, means_something_in_html},
    [AS_MARKDOWN] = {markdown_snippets, means_something_in_markdown},
};

/* Markdown takes character references too, and unlike backslashes they work inside its HTML. */
static void write_escaped(FILE *out, int markup, const char *text) {
    for (size_t i = 0; text[i]; i++) {
        if (iscntrl((unsigned char)text[i]))
            fputc(' ', out);
        else if (!markups[markup].means_something(text, i))
            fputc(text[i], out);
        else if (strchr("<>&", text[i]))
            fputs(text[i] == '<' ? "&lt;" : text[i] == '>' ? "&gt;" : "&amp;", out);
        else
            fprintf(out, "&#%d;", text[i]);
    }
}

/* A snippet is what stands between the line "@name" and the line end before the next "@". */
void put_snippet(document *d, const char *const *name_and_texts) {
    char marker[32];
    int length = snprintf(marker, sizeof marker, "\n@%s\n", name_and_texts[0]);
    for (int markup = 0; markup < MARKUP_COUNT; markup++) {
        const char *c = strstr(markups[markup].snippets, marker);
        if (!c)
            continue;
        for (c += length; *c && strncmp(c, "\n@", 2) != 0; c++) {
            if (*c != '$')
                fputc(*c, d->out[markup]);
            else if (*++c == '0')
                fputs(d->root, d->out[markup]);
            else
                write_escaped(d->out[markup], markup, name_and_texts[*c - '0']);
        }
    }
}

void put_command(document *d, const char *command) {
    put(d, "command");
    for (const char *end; (end = strstr(command, " --")); command = end + 1)
        put(d, "flag", textf("%.*s", (int)(end - command), command), " ");
    put(d, "flag", command, "");
    put(d, "/command");
}

static const char *class_of(char column) {
    return strchr("nl", column) ? "name" : strchr("rb", column) ? "number" : "text";
}

void put_headings(document *d, const char *columns, const char *const *headings) {
    d->columns = columns;
    put(d, "table");
    put(d, "row");
    for (int i = 0; columns[i]; i++) {
        d->headings[i] = headings[i];
        if (columns[i] != '-')
            put(d, "heading-cell", headings[i], class_of(columns[i]));
    }
    put(d, "/row");
    for (const char *column = columns; *column; column++)
        if (*column != '-')
            put(d, strchr("rb", *column) ? "align-right" : "align-left");
    put(d, "table-body");
}

void put_cells(document *d, const char *const *cells) {
    put(d, "row");
    for (int i = 0; d->columns[i]; i++, cells++) {
        char column = d->columns[i];
        const char *page = column == 'l' ? *cells++ : "";
        const char *snippet = !**cells        ? "cell"
                              : column == 'l' ? "link-cell"
                              : column == 'b' ? "bar-cell"
                              : column == 'v' ? "verdict-cell"
                              : column == 'c' ? "command-cell"
                                              : "cell";
        if (column != '-')
            put(d, snippet, *cells, class_of(column), d->headings[i], page);
    }
    put(d, "/row");
}
