/* A page that is written once and comes out as both HTML and Markdown. Each kind of element is a
 * snippet in the files under markup/. All text is escaped on its way in. */
#ifndef BENCH_REPORT_DOCUMENT_H
#define BENCH_REPORT_DOCUMENT_H

#include <stdio.h>

enum { AS_HTML, AS_MARKDOWN, MARKUP_COUNT, MAX_COLUMNS = 10 };

typedef struct {
    FILE *out[MARKUP_COUNT];
    const char *root; /* the way up to the report's folder: "" or "../" */
    const char *columns, *headings[MAX_COLUMNS]; /* of the open table */
} document;

/* Writes the snippet of this name, with the texts in place of $1, $2 and so on, and the root in
 * place of $0. */
#define put(d, ...) put_snippet(d, (const char *const[]){__VA_ARGS__, NULL})
void put_snippet(document *d, const char *const *name_and_texts);

/* A shell command, which wraps only between its flags. */
void put_command(document *d, const char *command);

/* A table ends with put(d, "/table"). `columns` has a letter for each heading:
 *     n  a name            r  a number                  v  a verdict, in its colour
 *     t  text              b  a percentage, with a bar  c  a command
 *     l  a link, whose cell is two texts: the page and the words
 *     -  nothing: the column is left out */
#define put_table(d, columns, ...) put_headings(d, columns, (const char *const[]){__VA_ARGS__})
#define put_row(d, ...) put_cells(d, (const char *const[]){__VA_ARGS__})
void put_headings(document *d, const char *columns, const char *const *headings);
void put_cells(document *d, const char *const *cells);

#endif
