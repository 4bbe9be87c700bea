/* The rows of a CSV file, as a profiler or a spreadsheet saves it. A damaged row spoils no other.
 */
#ifndef BENCH_SOURCES_PROFILE_CSV_ROWS_H
#define BENCH_SOURCES_PROFILE_CSV_ROWS_H

#include <stddef.h>

#include "tilebench/policy.h"

typedef struct {
    char **cells; /* without the white space around them; they may be changed in place */
    size_t count;
    long line;          /* on which the row starts */
    const char *damage; /* why there are no cells, or NULL */
    bool decimal_comma; /* may stand in numbers, since something else separates the cells */
} csv_row;

/* Calls `take` for each row but empty ones. The first for which it returns true is the heading, and
 * every whole row after that has at least its cells. False if the file cannot be read or is
 * not text, or as soon as `take` has put a message in `error`. */
bool read_csv(const char *path, bool (*take)(const csv_row *row, void *context), void *context,
              tb_error *error);

#endif
