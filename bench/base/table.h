/* Aligned text tables for the terminal. */
#ifndef BENCH_BASE_TABLE_H
#define BENCH_BASE_TABLE_H

#include <stddef.h>
#include <stdio.h>

/* Starts as {.align = "llr"}, with an l or an r for each column. */
typedef struct {
    const char *align;
    char **cells;
    size_t count;
} table;

/* Adds a row whose cells are separated by tabs. The first row is the heading. */
void table_row(table *t, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the rows, unless `out` is NULL, and frees them. */
void table_print(table *t, FILE *out);

#endif
