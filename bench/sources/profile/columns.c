#include "bench/sources/profile/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAMES = 6 };

/* Of those that a file has, the first counts. */
static const char *const names[COLUMN_COUNT][MAX_NAMES] = {
    [COLUMN_NAME] = {"Name", "Op Name"},
    [COLUMN_TYPE] = {"Type", "OP Type"},
    [COLUMN_CORE] = {"Accelerator Core", "Task Type"},
    [COLUMN_START] = {"Start Time(us)", "Task Start Time(us)"},
    [COLUMN_DURATION] = {"Duration(us)", "Task Duration(us)"},
    [COLUMN_BLOCKS] = {"Block Dim", "Block Num"},
    [COLUMN_INPUT_SHAPES] = {"Input Shapes"},
    [COLUMN_INPUT_DTYPES] = {"Input Data Types"},
    [COLUMN_OUTPUT_SHAPES] = {"Output Shapes"},
    [COLUMN_OUTPUT_DTYPES] = {"Output Data Types"},
    [COLUMN_CORE_TIME] = {"aiv_time(us)", "aicore_time(us)"},
    [COLUMN_CYCLES] = {"aiv_total_cycles", "total_cycles"},
    [COLUMN_INPUT_FORMATS] = {"Input Formats"},
    [COLUMN_OUTPUT_FORMATS] = {"Output Formats"},
    [COLUMN_MHZ] = {"Current Freq"},
    [COLUMN_PIPE_TIME + PIPE_VECTOR] = {"aiv_vec_time(us)", "vec_time(us)"},
    [COLUMN_PIPE_TIME + PIPE_SCALAR] = {"aiv_scalar_time(us)", "scalar_time(us)"},
    [COLUMN_PIPE_TIME + PIPE_COPY_IN] = {"aiv_mte2_time(us)", "mte2_time(us)"},
    [COLUMN_PIPE_TIME + PIPE_COPY_OUT] = {"aiv_mte3_time(us)", "mte3_time(us)"},
    [COLUMN_PIPE_RATIO + PIPE_VECTOR] = {"aiv_vec_ratio", "vec_ratio"},
    [COLUMN_PIPE_RATIO + PIPE_SCALAR] = {"aiv_scalar_ratio", "scalar_ratio"},
    [COLUMN_PIPE_RATIO + PIPE_COPY_IN] = {"aiv_mte2_ratio", "mte2_ratio"},
    [COLUMN_PIPE_RATIO + PIPE_COPY_OUT] = {"aiv_mte3_ratio", "mte3_ratio"},
    [COLUMN_CUBE_WORK] = {"aic_total_cycles", "aic_mac_time(us)", "mac_time(us)", "aic_mac_ratio",
                          "mac_ratio", "mac_fp16_ratio"},
    [COLUMN_SPLIT_CORES] = {"aiv_time(us)", "Mix Block Dim", "Mix Block Num"},
};

static int index_of(const csv_row *heading, const char *const *spellings) {
    for (int n = 0; n < MAX_NAMES && spellings[n]; n++)
        for (size_t i = 0; i < heading->count; i++)
            if (!strcasecmp(heading->cells[i], spellings[n]))
                return (int)i;
    return -1;
}

bool find_columns(const csv_row *heading, columns *c) {
    for (column_id column = 0; column < COLUMN_COUNT; column++)
        c->index[column] = index_of(heading, names[column]);
    return c->index[COLUMN_DURATION] >= 0 &&
           (c->index[COLUMN_NAME] >= 0 || c->index[COLUMN_TYPE] >= 0);
}

bool is_heading(const csv_row *row, const columns *c) {
    const csv_row duration = {row->cells + c->index[COLUMN_DURATION], 1};
    return index_of(&duration, names[COLUMN_DURATION]) == 0;
}

char *cell_text(const csv_row *row, const columns *c, column_id column) {
    static char nothing[1];
    char *text = c->index[column] < 0 ? nothing : row->cells[c->index[column]];
    return !strcasecmp(text, "N/A") || !strcmp(text, "NA") ? nothing : text;
}

/* Turns 1,892.5 into 1892.5, or 1892,5 into 1892.5. */
static void respell(char *text, bool decimal_comma) {
    for (char *comma; (comma = strchr(text, ','));) {
        if (decimal_comma)
            *comma = '.';
        else if (comma > text && strspn(comma + 1, "0123456789") == 3)
            memmove(comma, comma + 1, strlen(comma));
        else
            return;
    }
}

double cell_number(const csv_row *row, const columns *c, column_id column) {
    char *text = cell_text(row, c, column), *end;
    respell(text, row->decimal_comma);
    double number = strtod(text, &end);
    return *text && !*end && number >= 0 && number < 1e30 ? number : NAN;
}

double pipe_time(const csv_row *row, const columns *c, profiled_pipe pipe, double duration_us) {
    double us = cell_number(row, c, COLUMN_PIPE_TIME + pipe);
    if (!isnan(us))
        return us;
    double on_core = cell_number(row, c, COLUMN_CORE_TIME);
    return cell_number(row, c, COLUMN_PIPE_RATIO + pipe) * (isnan(on_core) ? duration_us : on_core);
}
