/* The columns of a profile that tilebench reads, under each profiler's names for them. */
#ifndef BENCH_SOURCES_PROFILE_COLUMNS_H
#define BENCH_SOURCES_PROFILE_COLUMNS_H

#include "bench/sources/profile/csv_rows.h"
#include "bench/sources/profile/profile.h"

typedef enum {
    COLUMN_NAME,
    COLUMN_TYPE,
    COLUMN_CORE,
    COLUMN_START,
    COLUMN_DURATION,
    COLUMN_BLOCKS,
    COLUMN_INPUT_SHAPES,
    COLUMN_INPUT_DTYPES,
    COLUMN_OUTPUT_SHAPES,
    COLUMN_OUTPUT_DTYPES,
    COLUMN_CORE_TIME,
    COLUMN_CYCLES,
    COLUMN_INPUT_FORMATS,
    COLUMN_OUTPUT_FORMATS,
    COLUMN_MHZ,
    COLUMN_PIPE_TIME, /* one for each profiled_pipe */
    COLUMN_PIPE_RATIO = COLUMN_PIPE_TIME + PIPE_COUNT,
    COLUMN_CUBE_WORK = COLUMN_PIPE_RATIO + PIPE_COUNT,
    COLUMN_SPLIT_CORES,
    COLUMN_COUNT
} column_id;

typedef struct {
    int index[COLUMN_COUNT]; /* -1 where the file has none */
} columns;

/* False if the heading lacks what every profile has: a kernel's name or type, and its duration. */
bool find_columns(const csv_row *heading, columns *c);

bool is_heading(const csv_row *row, const columns *c);

/* An empty text for a missing column, and for N/A. */
char *cell_text(const csv_row *row, const columns *c, column_id column);

/* NaN if it is missing, or is no finite number from 0 up. */
double cell_number(const csv_row *row, const columns *c, column_id column);

/* The row's time in this pipe, or its ratio of the time on the core, or of `duration_us`; else NaN.
 */
double pipe_time(const csv_row *row, const columns *c, profiled_pipe pipe, double duration_us);

#endif
