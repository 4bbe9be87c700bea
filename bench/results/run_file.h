/* Reading run files. docs/formats.md says what is accepted. */
#ifndef BENCH_RESULTS_RUN_FILE_H
#define BENCH_RESULTS_RUN_FILE_H

#include <stdio.h>

#include "bench/base/pool.h"
#include "bench/results/point.h"

/* How tilebench begins a run record. */
#define RUN_OPENING "{\"record\":\"run\""

typedef struct run_record {
    json_t *json;                /* the whole record */
    const char *file;            /* the name that it was read under */
    const char *id;              /* made up, if the record has none */
    size_t point_count, planned; /* its points, and how many the run of this id should have, or 0 */
    int64_t batch_count;
    bool torn; /* its last line was cut short */
} run_record;

/* What some run files hold, in their order. Starts as {0}. No text of a point is NULL. */
typedef struct {
    run_record **runs;
    point *points; /* these move when another file is read */
    size_t run_count, point_count;

    /* Of the file read last. To append to it: cut it to `intact_bytes`, and write a newline first
     * if `unterminated`. */
    int64_t intact_bytes;
    size_t torn_line; /* the number of a last line that was cut short and skipped, or 0 */
    size_t torn_join; /* of the last line where another file was joined to such a line, or 0 */
    bool unterminated;

    pool storage;
} results;

/* Adds a stream's records. An empty stream is valid. After a failure, whose message starts with
 * "line N" where one line is to blame, `r` is fit only to be freed. */
bool results_read(results *r, FILE *stream, const char *name, tb_error *error);

/* Adds files, of which "-" is standard input, and warns of torn lines. Fails if a file
 * is unreadable or damaged, or if none has a point. */
bool results_load(results *r, char *const *paths, int count, tb_error *error);

/* Of this record, and of those that it continues. */
size_t points_so_far(const results *r, size_t record);

/* If the run that this record ends was interrupted: "it has 12 of its 40 points". Otherwise NULL.
 * The caller frees it. */
char *describe_interruption(const results *r, size_t record);

void results_free(results *r);

/* A member of the run record, or of one of its objects: run_text(run, "machine", "cpu"),
 * run_text(run, NULL, "label"). Give "" or 0 if it is missing or of another type. */
const char *run_text(const run_record *run, const char *object, const char *name);
double run_number(const run_record *run, const char *object, const char *name);

static inline bool records_its_size(const run_record *run) {
    return run->planned || run_number(run, NULL, "planned_batches") > 0;
}

/* How one object ("machine", "build", "settings") differs between two run records, as
 * "cpus 2 and 8, host a and b"; NULL if it does not. The caller frees it. */
char *run_difference(const json_t *first, const json_t *second, const char *object);

#endif
