/* Reads the rows of profiles into groups. */
#include <ctype.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/statistics.h"
#include "bench/base/text.h"
#include "bench/sources/profile/kernels.h"

enum { MAX_TITLE_ROWS = 20, NAMED_BAD_ROWS = 20, CLOCK_SAMPLES = 1001, TREES = 1 << 16 };
static const double SAME_CLOCK = 1.02;

const char HOW_TO_RECORD_SHAPES[] =
    "record shapes with profiler_level=ProfilerLevel.Level1 and record_shapes=True in "
    "torch_npu.profiler, or with --task-time=l1 in msprof";

/* The key is what makes calls alike, as one text. */
typedef struct {
    const char *key;
    kernel_group group;
} keyed_group;

typedef struct {
    profile *profile;
    void **trees; /* of keyed_group, for tsearch; a key's hash picks one */
    char *key;
    size_t key_size;
    const char *path;
    int file;
    columns columns;
    bool has_heading;
    long bad_rows;
    int title_rows;
    bool saw_core;
    bool saw_point, saw_comma; /* in a duration, where a comma may be the decimal mark */
    double clocks[CLOCK_SAMPLES];
    int clock_count;
    double op_pipe_us[PIPE_COUNT]; /* from the file beside one of msprof op */
    tb_error *error;               /* that stops the reading */
} reading;

static int order_keys(const void *a, const void *b) {
    return strcmp(((const keyed_group *)a)->key, ((const keyed_group *)b)->key);
}

/* Shapes come in a second pair of quotes. */
static char *without_padding(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != '"' && *from != ' ')
            *to++ = *from;
    *to = '\0';
    return text;
}

/* Names such as trans_Cast_12 end in a counter. */
static char *without_counter(char *name) {
    char *last = strrchr(name, '_');
    if (last > name && last[1] && !last[1 + strspn(last + 1, "0123456789")])
        *last = '\0';
    return name;
}

/* There the column of types holds the kind of core. */
static bool is_from_msprof_op(const columns *c) {
    return c->index[COLUMN_MHZ] >= 0 && c->index[COLUMN_CORE] < 0;
}

static kernel_group *group_of(reading *r, const csv_row *row, tb_error *error) {
    const columns *c = &r->columns;
    char *type = cell_text(row, c, COLUMN_TYPE), *cells[4];
    const char *core = is_from_msprof_op(c) ? type : cell_text(row, c, COLUMN_CORE);
    if ((!*type || !strcmp(type, "0") || is_from_msprof_op(c)) &&
        !*(type = without_counter(cell_text(row, c, COLUMN_NAME)))) {
        tb_fail(error, "it has neither a name nor a type");
        return NULL;
    }
    kernel_kind kind = kind_of_kernel(row, c, core, type);
    bool is_vector = kind == KIND_VECTOR || !*core;
    size_t size = strlen(type) + 8;
    for (int i = 0; i < 4; i++)
        size += strlen(cells[i] = without_padding(cell_text(row, c, COLUMN_INPUT_SHAPES + i)));
    if (size > r->key_size) {
        free(r->key);
        r->key = allocate(r->key_size = 2 * size, 1);
    }
    char *end = stpcpy(r->key, (char[]){(char)('0' + kind), is_vector ? 'v' : '-', '\0'});
    for (int i = 0; i < 4; i++)
        end = stpcpy(stpcpy(end, cells[i]), " ");
    end = stpcpy(end, type);
    for (char *letter = r->key; letter < end; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    void **tree = &r->trees[hash_bytes(0, r->key, end - r->key) % TREES];
    keyed_group **found = tfind(&(keyed_group){.key = r->key}, tree, order_keys);
    if (found)
        return &(*found)->group;

    profile *p = r->profile;
    kernel_group g = {
        .known = find_kernel_type(type), .kind = kind, .is_vector = is_vector, .cold_share = 1};
    if (!parse_tensors(cells[0], cells[1], &p->storage, &g.inputs, error) ||
        !parse_tensors(cells[2], cells[3], &p->storage, &g.outputs, error))
        return NULL;
    if (!(g.has_shapes = count_traffic(&g)))
        g.read = g.written = 0;
    keyed_group *made = pool_allocate(&p->storage, 1, sizeof *made + size);
    *made = (keyed_group){memcpy(made + 1, r->key, size), g};
    made->group.type = pool_text(&p->storage, type);
    or_die(tsearch(made, tree, order_keys));
    size_matmul(&made->group, row, c);
    p->groups = grow(p->groups, p->all_count, sizeof(kernel_group *));
    p->groups[p->all_count++] = &made->group;
    p->count += is_vector;
    return &made->group;
}

static double or_zero(double number) {
    return isnan(number) ? 0 : number;
}

static void count_call(reading *r, const csv_row *row, kernel_group *g, double us) {
    const columns *c = &r->columns;
    double blocks = fmin(or_zero(cell_number(row, c, COLUMN_BLOCKS)), 1 << 16);
    g->cores = (int)fmax(g->cores, blocks);
    if (!g->is_vector && !is_from_msprof_op(c))
        return;
    for (profiled_pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        g->pipe_us[pipe] += r->op_pipe_us[pipe] + or_zero(pipe_time(row, c, pipe, us));
    if (r->clock_count < CLOCK_SAMPLES) {
        double mhz = is_from_msprof_op(c) ? cell_number(row, c, COLUMN_MHZ)
                                          : cell_number(row, c, COLUMN_CYCLES) /
                                                cell_number(row, c, COLUMN_CORE_TIME) / blocks;
        if (mhz >= 100 && mhz <= 10000)
            r->clocks[r->clock_count++] = mhz;
    }
}

static bool check_decimal_mark(reading *r, const csv_row *row) {
    const char *text = cell_text(row, &r->columns, COLUMN_DURATION);
    r->saw_point |= row->decimal_comma && strchr(text, '.');
    r->saw_comma |= row->decimal_comma && strchr(text, ',');
    return !(r->saw_point && r->saw_comma) ||
           tb_fail(
               r->error,
               "%s:%ld: durations such as '%.60s' have both points and commas; save them without "
               "thousands separators",
               r->path, row->line, text);
}

static bool add_row(reading *r, const csv_row *row, tb_error *error) {
    if (row->damage)
        return tb_fail(error, "%s", row->damage);
    int core = r->columns.index[COLUMN_CORE];
    if (core >= 0 && !*row->cells[core] && r->saw_core)
        return tb_fail(error, "it names no core, so it is no kernel");
    r->saw_core |= *cell_text(row, &r->columns, COLUMN_CORE) != '\0';
    if (!check_decimal_mark(r, row))
        return true; /* the reading stops */
    double us = cell_number(row, &r->columns, COLUMN_DURATION);
    if (isnan(us))
        return tb_fail(error, "its duration, '%.60s', is not a number of microseconds",
                       row->cells[r->columns.index[COLUMN_DURATION]]);
    kernel_group *g = group_of(r, row, error);
    if (!g)
        return false;
    profile *p = r->profile;
    p->rows = grow(p->rows, p->row_count, sizeof *p->rows);
    p->rows[p->row_count++] = (profile_row){g, or_zero(cell_number(row, &r->columns, COLUMN_START)),
                                            us, r->file, (int)row->line};
    g->calls++;
    count_call(r, row, g, us);
    return true;
}

static bool refuse_file(const reading *r) {
    return tb_fail(
        r->error,
        "%s is not a profile: it has no heading with 'Name' and 'Duration(us)', as in "
        "kernel_details.csv, or 'Op Name' and 'Task Duration(us)', as in op_summary*.csv",
        r->path);
}

static bool take_row(const csv_row *row, void *context) {
    reading *r = context;
    tb_error error;
    if (!r->has_heading) {
        if (++r->title_rows > MAX_TITLE_ROWS)
            return refuse_file(r);
        r->has_heading = find_columns(row, &r->columns);
        return r->has_heading &&
               (!is_from_msprof_op(&r->columns) || read_op_pipes(r->path, r->op_pipe_us, r->error));
    }
    bool repeats_heading = !row->damage && is_heading(row, &r->columns); /* as joined slices do */
    if (!repeats_heading && !add_row(r, row, &error) && ++r->bad_rows <= NAMED_BAD_ROWS)
        warning("%s:%ld: skipped this line: %s", r->path, row->line, error.message);
    return true;
}

static bool read_file(reading *r, const char *path) {
    profile *p = r->profile;
    r->path = path;
    r->has_heading = r->saw_core = r->saw_point = r->saw_comma = false;
    r->bad_rows = r->title_rows = r->clock_count = 0;
    memset(r->op_pipe_us, 0, sizeof r->op_pipe_us);
    if (!read_csv(path, take_row, r, r->error))
        return false;
    if (!r->title_rows)
        return tb_fail(r->error, "%s is empty, so it is not a profile", path);
    if (!r->has_heading)
        return refuse_file(r);
    if (r->bad_rows > NAMED_BAD_ROWS)
        warning("%s: skipped %ld more bad lines", path, r->bad_rows - NAMED_BAD_ROWS);
    p->split_cores |= r->columns.index[COLUMN_SPLIT_CORES] >= 0;
    double mhz = r->clock_count ? round(median_of(r->clocks, r->clock_count) / 10) * 10 : p->mhz;
    if (p->mhz > 0 && fmax(mhz / p->mhz, p->mhz / mhz) > SAME_CLOCK)
        return tb_fail(
            r->error,
            "%s is of a chip at %.0f MHz, and the files before it of one at %.0f; give one chip's "
            "at a time",
            path, mhz, p->mhz);
    p->mhz = mhz;
    return true;
}

static int order_rows(const void *a, const void *b) {
    const profile_row *x = a, *y = b;
    return x->file != y->file           ? x->file - y->file
           : x->start_us != y->start_us ? (x->start_us > y->start_us ? 1 : -1)
                                        : x->line - y->line;
}

static int longest_first(const void *a, const void *b) {
    const kernel_group *x = *(kernel_group *const *)a, *y = *(kernel_group *const *)b;
    if (x->is_vector != y->is_vector)
        return x->is_vector ? -1 : 1;
    if (x->total_us != y->total_us)
        return x->total_us < y->total_us ? 1 : -1;
    size_t offset = offsetof(keyed_group, group);
    return order_keys((const char *)x - offset, (const char *)y - offset);
}

static void sum_up(profile *p) {
    for (size_t i = 0; i < p->all_count; i++) {
        kernel_group *g = p->groups[i];
        g->durations = allocate(g->calls, sizeof *g->durations);
        g->calls = 0;
    }
    for (const profile_row *l = p->rows; l < p->rows + p->row_count; l++) {
        l->group->durations[l->group->calls++] = l->us;
        l->group->total_us += l->us;
    }
    for (size_t i = 0; i < p->all_count; i++) {
        kernel_group *g = p->groups[i];
        g->median_us = median_of(g->durations, (int)g->calls);
        for (profiled_pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
            g->pipe_us[pipe] /= (double)g->calls;
        free(g->durations);
        p->has_shapes |= g->has_shapes;
        p->calls += g->is_vector ? g->calls : 0;
        p->total_us += g->is_vector ? g->total_us : 0;
    }
    qsort(p->groups, p->all_count, sizeof(kernel_group *), longest_first);
    for (size_t i = 0; i < p->all_count; i++)
        p->groups[i]->rank = (int)i;
}

bool profile_read(profile *p, char *const *paths, int count, tb_error *error) {
    *p = (profile){0};
    reading r = {.profile = p, .trees = allocate(TREES, sizeof(void *)), .error = error};
    while (r.file < count && (is_pipe_file(paths[r.file]) || read_file(&r, paths[r.file])))
        r.file++;
    for (int i = 0; i < TREES; i++)
        tdestroy(r.trees[i], keep_pooled);
    free(r.trees);
    free(r.key);
    if (r.file < count)
        return false;
    if (!p->all_count && is_pipe_file(paths[0]))
        return tb_fail(error, "%s names no kernel; give the OpBasicInfo.csv beside it", paths[0]);
    if (!p->all_count)
        return tb_fail(error, "%s has no kernel%s", paths[0],
                       count > 1 ? ", nor have the other files" : "");
    qsort(p->rows, p->row_count, sizeof *p->rows, order_rows);
    sum_up(p);
    return true;
}

void profile_free(profile *p) {
    free(p->groups);
    free(p->rows);
    pool_free(&p->storage);
}

bool is_profile(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && !strcasecmp(ending, ".csv");
}
