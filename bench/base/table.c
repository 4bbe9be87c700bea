#include "bench/base/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

void table_row(table *t, const char *format, ...) {
    char row[4096], *rest = row;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row, sizeof row, format, arguments);
    va_end(arguments);
    for (const char *column = t->align; *column; column++) {
        char *cell = format_text("%s", rest ? strsep(&rest, "\t") : "");
        t->cells = grow(t->cells, t->count, sizeof *t->cells);
        t->cells[t->count++] = without_controls(cell);
    }
}

/* Counts UTF-8 characters. */
static int width_of(const char *cell) {
    int width = 0;
    for (; *cell; cell++)
        width += (*cell & 0xc0) != 0x80;
    return width;
}

void table_print(table *t, FILE *out) {
    size_t columns = strlen(t->align);
    autofree int *widths = allocate(columns, sizeof *widths);
    for (size_t i = 0; i < t->count; i++)
        if (width_of(t->cells[i]) > widths[i % columns])
            widths[i % columns] = width_of(t->cells[i]);

    int spaces = 0; /* owed before the next text, so that no line ends in them */
    for (size_t i = 0; i < t->count; i++) {
        size_t column = i % columns;
        int slack = widths[column] - width_of(t->cells[i]);
        int before = t->align[column] == 'r' ? slack : 0;
        spaces += before;
        if (out && *t->cells[i]) {
            fprintf(out, "%*s%s", spaces, "", t->cells[i]);
            spaces = 0;
        }
        spaces += slack - before + 2;
        if (out && column == columns - 1) {
            fputc('\n', out);
            spaces = 0;
        }
        free(t->cells[i]);
    }
    free(t->cells);
    *t = (table){.align = t->align};
}
