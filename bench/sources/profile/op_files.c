/* The pipes' times of `msprof op`, which have a file of their own, with a row for each core. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/profile/columns.h"

static const char KERNEL_FILE[] = "OpBasicInfo", PIPE_FILE[] = "PipeUtilization";

typedef struct {
    columns columns;
    bool has_heading;
    double sums[PIPE_COUNT];
    int counts[PIPE_COUNT];
} pipe_reading;

/* Either name may go on with a time stamp. */
static bool is_named(const char *path, const char *name) {
    return !strncmp(basename(path), name, strlen(name));
}

bool is_pipe_file(const char *path) {
    return is_named(path, PIPE_FILE);
}

static bool take_core(const csv_row *row, void *context) {
    pipe_reading *r = context;
    if (!r->has_heading) {
        find_columns(row, &r->columns);
        return r->has_heading = r->columns.index[COLUMN_CORE_TIME] >= 0;
    }
    for (profiled_pipe pipe = 0; !row->damage && pipe < PIPE_COUNT; pipe++) {
        double us = pipe_time(row, &r->columns, pipe, NAN);
        r->sums[pipe] += isnan(us) ? 0 : us;
        r->counts[pipe] += !isnan(us);
    }
    return true;
}

bool read_op_pipes(const char *path, double pipe_us[PIPE_COUNT], tb_error *error) {
    const char *name = basename(path);
    autofree char *beside =
        format_text("%.*s%s%s", (int)(name - path), path, PIPE_FILE,
                    is_named(path, KERNEL_FILE) ? name + strlen(KERNEL_FILE) : ".csv");
    pipe_reading r = {0};
    if (!access(beside, F_OK) && !read_csv(beside, take_core, &r, error))
        return false;
    for (profiled_pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        pipe_us[pipe] = r.counts[pipe] ? r.sums[pipe] / r.counts[pipe] : 0;
    return true;
}
