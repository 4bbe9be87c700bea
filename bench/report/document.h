/* A document that is written once and comes out as both HTML and Markdown. Each kind of element is
 * a snippet in the files under markup/. All text is escaped on its way in. */
#ifndef BENCH_REPORT_DOCUMENT_H
#define BENCH_REPORT_DOCUMENT_H

#include <stdio.h>

enum { AS_HTML, AS_MARKDOWN, MARKUP_COUNT };

typedef struct {
    FILE *out[MARKUP_COUNT];
    const char *columns; /* of the open table */
} document;

/* Writes the snippet of this name, with the texts in place of $1, $2 and so on. */
#define put(d, ...) put_snippet(d, (const char *const[]){__VA_ARGS__, NULL})
void put_snippet(document *d, const char *const *name_and_texts);

void put_stylesheet(document *d);

/* `columns` has a letter for each cell: n for a name, t for text that may wrap, r for a number,
 * b for a percentage with a bar, and - to leave the column out. */
#define put_table(d, columns, ...) put_headings(d, columns, (const char *const[]){__VA_ARGS__})
#define put_row(d, ...) put_cells(d, (const char *const[]){__VA_ARGS__})
void put_headings(document *d, const char *columns, const char *const *headings);
void put_cells(document *d, const char *const *cells);

#endif
