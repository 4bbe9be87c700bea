/* Appends to a run file, so that a signal, a crash or a full disk spoils nothing written earlier.
 * Call writer_close() even if the file could not be opened. */
#ifndef BENCH_RESULTS_WRITER_H
#define BENCH_RESULTS_WRITER_H

#include "bench/results/group.h"
#include "bench/results/run_file.h"

typedef enum { OPEN_NEW, OPEN_REPLACE, OPEN_RESUME } open_mode;

typedef struct {
    const char *path;
    FILE *file;
    bool regular;      /* not a pipe or a device */
    int64_t size;      /* of the whole records in it */
    const json_t *run; /* the record that new points belong to */
    int64_t batch;     /* the next number that is free */
    results earlier;   /* what a resumed file held */
    tb_error *error;   /* why a function was false */
} run_writer;

/* Locks the file and starts it with the run record. To resume, the file's own run goes on instead,
 * provided that its machine, build, settings and sources are the record's; a torn last line is cut
 * off. */
bool writer_open(run_writer *w, const char *path, open_mode mode, json_t *record, tb_error *error);

/* Reads a file as a resumed writer would, and changes nothing. Only `earlier` is of use. */
bool writer_preview(run_writer *w, const char *path, json_t *record, tb_error *error);

/* For a resumed file that is to get this many more points. If its run had not planned so many, or
 * had other sources, the record follows under the same id, with the new total. */
bool writer_expect(run_writer *w, json_t *record, size_t more);

/* Adds all of these points or, if the disk is full, none. */
bool writer_append(run_writer *w, point_list points);

/* The same for an array of their records. */
bool writer_append_records(run_writer *w, const json_t *records);

bool writer_close(run_writer *w);

/* For the handler of a signal that is to end the program: returns once no append is under way. */
void wait_for_writers(void);

#endif
