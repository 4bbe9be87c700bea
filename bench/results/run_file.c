#include "bench/results/run_file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/statistics.h"
#include "bench/base/text.h"
#include "bench/results/field_types.h"

enum { MAX_LINE_BYTES = 16 << 20 };

typedef struct {
    results *results;
    const char *name;
    size_t line;
    run_record *run; /* the nearest above */
    point blank;     /* what a point of that run is before its fields are read */
    tb_error *error;
} reader;

static const json_t *member_of(const json_t *record, const char *object, const char *name) {
    return json_object_get(object ? json_object_get(record, object) : record, name);
}

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *run_text(const run_record *run, const char *object, const char *name) {
    return text_of(member_of(run->json, object, name));
}

double run_number(const run_record *run, const char *object, const char *name) {
    return json_number_value(member_of(run->json, object, name));
}

static char *value_text(const json_t *value) {
    if (!value || json_is_string(value))
        return format_text("%s", value ? json_string_value(value) : "none");
    return json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(9));
}

char *run_difference(const json_t *first, const json_t *second, const char *object) {
    json_t *names = json_object(), *unused;
    json_object_update(names, json_object_get(first, object));
    json_object_update(names, json_object_get(second, object));
    char *text = NULL;
    const char *name;
    json_object_foreach(names, name, unused) {
        const json_t *x = member_of(first, object, name), *y = member_of(second, object, name);
        autofree char *a = value_text(x), *b = value_text(y);
        bool unknown = (!x || !y) && !strcmp(object, "machine"); /* to an earlier release */
        /* As numbers too, because other programs rewrite 1.0 as 1. */
        if (json_is_number(x) && json_is_number(y) ? json_number_value(x) != json_number_value(y)
                                                   : !unknown && strcmp(a, b) != 0)
            append_text(&text, ", ", "%s %s and %s", name, a, b);
    }
    json_decref(names);
    return text;
}

static bool read_run(reader *in, json_t *record) {
    double format = json_number_value(json_object_get(record, "format"));
    if (format > RUN_FORMAT)
        return tb_fail(in->error, "format %g is newer than this tilebench, which reads format %d",
                       format, RUN_FORMAT);
    if (format != RUN_FORMAT)
        return tb_fail(in->error, "a run record's 'format' must be %d", RUN_FORMAT);

    results *r = in->results;
    run_record *run = pool_allocate(&r->storage, 1, sizeof *run);
    r->runs = grow(r->runs, r->run_count, sizeof *r->runs);
    in->run = r->runs[r->run_count++] = run;
    *run = (run_record){.json = json_incref(record), .file = pool_text(&r->storage, in->name)};
    run->planned = (size_t)fmin(fmax(run_number(run, NULL, "planned_points"), 0), 1e15);
    const char *id = run_text(run, NULL, "id");
    run->id =
        pool_take(&r->storage, *id ? format_text("%s", id) : format_text("run-%zu", r->run_count));

    in->blank = (point){.origin = run};
    for (const field *f = point_fields; f->name; f++)
        if (holds_text(f))
            *(const char **)((char *)&in->blank + f->offset) = "";
    in->blank.layout = "contiguous";
    in->blank.run = run->id;
    in->blank.host = pool_text(&r->storage, run_text(run, "machine", "host"));
    return true;
}

/* Works out what a record may leave out, and what follows from its samples. */
static bool complete_point(point *p, pool *storage, tb_error *error) {
    if (!*p->tile)
        p->tile = p->tile_bytes ? pool_take(storage, format_text("%lld", (long long)p->tile_bytes))
                                : "auto";
    if (!*p->store_choice)
        p->store_choice = p->store;
    p->counts.tile_bytes = p->counts.cores_used ? p->tile_bytes : 0;
    p->median_s = p->gbps = 0;
    if (!is_measured(p))
        return p->status != STATUS_OK || p->estimate_us > 0 ||
               tb_fail(error, "an estimated point needs 'estimate_us' above 0");
    if (!p->samples_s.count)
        return tb_fail(error, "a point that is ok needs 'samples_s'");
    p->median_s = median_of(p->samples_s.values, p->samples_s.count);
    p->gbps = (double)p->bytes / p->median_s / 1e9;
    return true;
}

static bool read_point(reader *in, const json_t *record) {
    if (!in->run)
        return tb_fail(in->error, "a point comes before any run record");
    results *r = in->results;
    point p = in->blank;
    field_set absent = 0;
    for (const field *f = point_fields; f->name; f++) {
        const json_t *value = json_object_get(record, f->name);
        if (!value || json_is_null(value))
            absent |= field_bit(f);
        else if (!f->type->read(value, (char *)&p + f->offset, &r->storage))
            return tb_fail(in->error, "'%s' must be %s", f->name, f->type->expected);
    }
    field_set needed = FIELD(op) | FIELD(dtype) | FIELD(shape) | FIELD(status) |
                       (is_measured(&p) ? FIELD(bytes) : 0);
    FOR_EACH_FIELD(f, needed & absent) {
        return tb_fail(in->error, "the point has no '%s'", f->name);
    }
    if (!complete_point(&p, &r->storage, in->error))
        return false;
    r->points = grow(r->points, r->point_count, sizeof *r->points);
    r->points[r->point_count++] = p;
    in->run->point_count++;
    in->run->batch_count = tb_max(in->run->batch_count, p.batch + 1);
    return true;
}

static bool read_record(reader *in, json_t *record) {
    const char *kind = text_of(json_object_get(record, "record"));
    if (!strcmp(kind, "run"))
        return read_run(in, record);
    if (!strcmp(kind, "point"))
        return read_point(in, record);
    /* Later releases may add kinds, but "Point" is damage and must not be skipped. */
    if (kind[strspn(kind, "abcdefghijklmnopqrstuvwxyz_")])
        return tb_fail(in->error, "record '%s' is neither 'run' nor 'point'", kind);
    return *kind || tb_fail(in->error, "no 'record' field; is this a run file from a sweep?");
}

/* Whether a sweep can have left this text. Resuming cuts it off, so any other file must fail. */
static bool may_be_torn(const reader *in, const char *text, size_t length) {
    return in->run || !memcmp(text, RUN_OPENING, tb_min(length, strlen(RUN_OPENING)));
}

static void note_torn(reader *in) {
    if (in->run)
        in->run->torn = true;
}

/* A line holds several records where a file without a last newline was joined to another. Sets
 * *torn to the start of a last record that was cut short. */
static bool read_line(reader *in, const char *text, const char *end, const char **torn) {
    if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2))
        return tb_fail(in->error, "the text is UTF-16; save it as UTF-8");
    while ((text += strspn(text, " \t\r\n")) < end) {
        if (!strncmp(text, "\xef\xbb\xbf", 3)) {
            text += 3;
            continue;
        }
        json_error_t problem;
        json_t *record = json_loadb(text, end - text, JSON_DISABLE_EOF_CHECK, &problem);
        const char *joined = record ? NULL : strstr(text + 1, RUN_OPENING);
        if (joined && may_be_torn(in, text, joined - text)) {
            in->results->torn_join = in->line;
            note_torn(in);
            text = joined;
            continue;
        }
        if (!record && end[-1] != '\n' && may_be_torn(in, text, end - text)) {
            *torn = text;
            note_torn(in);
            return true;
        }
        if (!record)
            return tb_fail(in->error, "not a JSON record: %s", problem.text);
        bool valid = read_record(in, record);
        json_decref(record);
        if (!valid)
            return false;
        text += problem.position;
    }
    return true;
}

/* As getline(), but an endless line does not fill the memory. */
static size_t next_line(FILE *stream, char *line) {
    size_t length = 0;
    for (int c = 0; c != '\n' && length < MAX_LINE_BYTES && (c = getc_unlocked(stream)) != EOF;)
        line[length++] = (char)c;
    line[length] = '\0';
    return length;
}

bool results_read(results *r, FILE *stream, const char *name, tb_error *error) {
    tb_error cause;
    reader in = {.results = r, .name = name, .error = &cause};
    r->intact_bytes = r->torn_line = r->torn_join = r->unterminated = 0;
    autofree char *line = allocate(MAX_LINE_BYTES + 1, 1);
    bool valid = true;
    for (size_t length; valid && (length = next_line(stream, line));) {
        const char *torn = NULL;
        in.line++;
        valid = length < MAX_LINE_BYTES ? read_line(&in, line, line + length, &torn)
                                        : tb_fail(&cause, "a line must be shorter than 16 MiB");
        size_t intact = torn ? (size_t)(torn - line) : length;
        r->intact_bytes += (int64_t)intact;
        r->unterminated = intact && line[intact - 1] != '\n';
        r->torn_line = torn ? in.line : 0;
    }
    if (!valid)
        return tb_fail(error, "line %zu: %s", in.line, cause.message);
    return !ferror(stream) || tb_fail(error, "%s", strerror(errno));
}

/* A sweep that is resumed with further points adds a record with the same id. */
static bool continues(const results *r, size_t record) {
    return record > 0 && record < r->run_count && r->runs[record]->id == r->runs[record - 1]->id &&
           r->runs[record]->planned > r->runs[record - 1]->planned;
}

size_t points_so_far(const results *r, size_t record) {
    size_t count = r->runs[record]->point_count;
    while (continues(r, record))
        count += r->runs[--record]->point_count;
    return count;
}

char *describe_interruption(const results *r, size_t record) {
    const run_record *run = r->runs[record];
    size_t present = points_so_far(r, record);
    double batches = run_number(run, NULL, "planned_batches");
    if (continues(r, record + 1))
        return NULL;
    if (present < run->planned)
        return format_text("it has %zu of its %zu points", present, run->planned);
    if ((double)run->batch_count < batches)
        return format_text("it has %lld of its %.0f workloads", (long long)run->batch_count,
                           batches);
    return run->torn && !run->planned ? format_text("its last line was cut short") : NULL;
}

static bool load_file(results *r, const char *path, bool needs_points, tb_error *error) {
    const char *name = strcmp(path, "-") ? path : "/dev/stdin";
    note_input(name);
    FILE *stream = fopen(name, "re");
    if (!stream)
        return tb_fail(error, "cannot read '%s': %s", path, strerror(errno));
    size_t runs = r->run_count, points = r->point_count;
    bool valid = results_read(r, stream, path, error);
    fclose(stream);
    if (!valid)
        return fail_within(error, "%s", path);
    /* A shard may have had no workload, or no time to finish one. */
    bool empty = r->point_count == points, fatal = empty && (needs_points || r->run_count == runs);
    if (fatal && r->torn_line)
        return tb_fail(error, "%s: line %zu was cut short, and no point comes before it", path,
                       r->torn_line);
    if (fatal)
        return tb_fail(error, "%s holds no points; 'tilebench sweep -o FILE' writes a run file",
                       path);
    if (r->torn_join)
        warning("%s: line %zu begins with a record that was cut short, which is skipped", path,
                r->torn_join);
    if (r->torn_line)
        warning("%s: line %zu was cut short, and is skipped", path, r->torn_line);
    if (empty)
        warning("%s holds no points", path);
    for (size_t i = runs; !empty && i < r->run_count; i++) {
        autofree char *what = records_its_size(r->runs[i]) ? describe_interruption(r, i) : NULL;
        if (what)
            warning("%s: a sweep was interrupted: %s", path, what);
    }
    return true;
}

bool results_load(results *r, char *const *paths, int count, tb_error *error) {
    for (int i = 0; i < count; i++)
        if (!load_file(r, paths[i], i == count - 1 && !r->point_count, error))
            return false;
    return true;
}

void results_free(results *r) {
    for (size_t i = 0; i < r->run_count; i++)
        json_decref(r->runs[i]->json);
    free(r->runs);
    free(r->points);
    pool_free(&r->storage);
    *r = (results){0};
}
