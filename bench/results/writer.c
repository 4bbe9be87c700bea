#include "bench/results/writer.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"

static atomic_int appends_under_way;

void wait_for_writers(void) {
    while (appends_under_way)
        continue;
}

static bool cut_to(run_writer *w, int64_t size) {
    w->size = size;
    return !w->regular || !ftruncate(fileno(w->file), size) ||
           tb_fail(w->error, "cannot shorten '%s': %s", w->path, strerror(errno));
}

static bool write_all(run_writer *w, const char *text, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fileno(w->file), text + done, size - done);
        int cause = errno;
        if (written < 0)
            return cut_to(w, w->size) &&
                   tb_fail(w->error, "cannot write to '%s': %s; what it held before is intact",
                           w->path, strerror(cause));
        done += written;
    }
    w->size += (int64_t)size;
    return true;
}

/* No handler runs on this thread meanwhile, so one that waits for it cannot wait for ever. */
static bool append(run_writer *w, const char *text, size_t size) {
    if (!w->regular) /* a pipe may block for ever */
        return write_all(w, text, size);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    appends_under_way++;
    bool written = write_all(w, text, size);
    appends_under_way--;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return written;
}

/* Takes the lines over, and writes them in one piece. */
static bool append_lines(run_writer *w, char **lines, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(lines[i]) + 1;
    autofree char *text = allocate(size, 1);
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, lines[i]);
        *end++ = '\n';
        free(lines[i]);
    }
    return append(w, text, size);
}

static char *record_line(const json_t *record) {
    return or_die(json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(15)));
}

bool writer_append_records(run_writer *w, const json_t *records) {
    size_t count = json_array_size(records);
    autofree char **lines = allocate(count, sizeof *lines);
    for (size_t i = 0; i < count; i++)
        lines[i] = record_line(json_array_get(records, i));
    return append_lines(w, lines, count);
}

bool writer_append(run_writer *w, point_list points) {
    autofree char **lines = allocate(points.count, sizeof *lines);
    /* An estimated point takes longer to write than to work out. */
#pragma omp parallel for schedule(dynamic, 8) if (points.count > 32 && points.points[0]->estimated)
    for (size_t i = 0; i < points.count; i++) {
        json_t *record = point_to_json(points.points[i]);
        lines[i] = record_line(record);
        json_decref(record);
    }
    return append_lines(w, lines, points.count);
}

static bool has_same_origin(const run_writer *w, const json_t *earlier, const json_t *record) {
    static const char *const parts[] = {"machine", "build", "settings"};
    /* One machine's memory varies a little from boot to boot. */
    json_t *expected = json_deep_copy(record);
    json_object_set(json_object_get(expected, "machine"), "memory_bytes",
                    json_object_get(json_object_get(earlier, "machine"), "memory_bytes"));
    bool same = true;
    for (size_t i = 0; same && i < COUNT_OF(parts); i++) {
        autofree char *difference = run_difference(earlier, expected, parts[i]);
        same = !difference ||
               tb_fail(w->error, "cannot resume '%s': it and this run differ in their %s: %s",
                       w->path, parts[i], difference);
    }
    json_decref(expected);
    return same;
}

/* The axes may grow, so a source that only one of them has makes no difference. */
static bool has_same_sources(const run_writer *w, const json_t *earlier, const json_t *record) {
    json_t *before = json_object_get(earlier, "sources"), *unused;
    const json_t *now = json_object_get(record, "sources");
    const char *name;
    json_object_foreach(before, name, unused) {
        autofree char *change =
            json_object_get(now, name) ? run_difference(before, now, name) : NULL;
        if (change)
            return tb_fail(w->error, "cannot resume '%s': %s has changed since: %s", w->path, name,
                           change);
    }
    return true;
}

/* Whether it is empty, or begins as we would have begun it. */
static bool begins_as_ours(FILE *file) {
    char start[sizeof RUN_OPENING - 1];
    rewind(file);
    return !memcmp(start, RUN_OPENING, fread(start, 1, sizeof start, file));
}

static bool read_earlier(run_writer *w, const json_t *record) {
    rewind(w->file);
    if (!results_read(&w->earlier, w->file, w->path, w->error))
        return fail_within(w->error, "cannot resume '%s'", w->path);
    if (!w->earlier.run_count && !begins_as_ours(w->file))
        return tb_fail(w->error, "cannot resume '%s': it has no run record", w->path);
    for (size_t i = 0; i < w->earlier.run_count; i++)
        if (!has_same_origin(w, w->earlier.runs[i]->json, record) ||
            !has_same_sources(w, w->earlier.runs[i]->json, record))
            return false;
    for (size_t i = 0; i < w->earlier.point_count; i++)
        w->batch = tb_max(w->batch, w->earlier.points[i].batch + 1);
    return true;
}

static bool mend_end(run_writer *w) {
    if (w->earlier.torn_line)
        warning("line %zu of '%s' was cut short, and is removed", w->earlier.torn_line, w->path);
    return cut_to(w, w->earlier.intact_bytes) && (!w->earlier.unterminated || append(w, "\n", 1));
}

bool writer_preview(run_writer *w, const char *path, json_t *record, tb_error *error) {
    *w = (run_writer){.path = path, .file = fopen(path, "re"), .error = error};
    return w->file
               ? read_earlier(w, record)
               : errno == ENOENT || tb_fail(error, "cannot read '%s': %s", path, strerror(errno));
}

/* A run that goes to standard output has it to itself, and the tables go to standard error. */
static void claim_stdout(const struct stat *file) {
    struct stat out;
    if (!S_ISCHR(file->st_mode) && !fstat(STDOUT_FILENO, &out) && out.st_dev == file->st_dev &&
        out.st_ino == file->st_ino)
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool writer_open(run_writer *w, const char *path, open_mode mode, json_t *record, tb_error *error) {
    path = strcmp(path, "-") ? path : "/dev/stdout";
    *w = (run_writer){.path = path, .error = error};
    if (!check_not_input("-o", path, error))
        return false;
    w->file = fopen(path, mode == OPEN_RESUME ? "a+e" : "ae");
    struct stat status;
    if (!w->file || fstat(fileno(w->file), &status))
        return tb_fail(error, "cannot write to '%s': %s", path, strerror(errno));
    claim_stdout(&status);
    w->regular = S_ISREG(status.st_mode);
    /* Some cluster file systems have no locks, and give another error. */
    if (w->regular && flock(fileno(w->file), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return tb_fail(
            error, "another tilebench is writing to '%s'; wait for it, or name another file", path);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails as a full disk does */

    bool occupied = w->regular && lseek(fileno(w->file), 0, SEEK_END) > 0;
    if (occupied && mode == OPEN_NEW)
        return tb_fail(
            error,
            "'%s' already exists; name another file, or give --force to replace it or, in a sweep, "
            "--resume to complete it",
            path);
    if (occupied && mode == OPEN_RESUME && !(read_earlier(w, record) && mend_end(w)))
        return false;
    size_t runs = w->earlier.run_count;
    w->run = runs ? w->earlier.runs[runs - 1]->json : record;
    return runs || (cut_to(w, 0) && append_lines(w, (char *[]){record_line(record)}, 1));
}

bool writer_expect(run_writer *w, json_t *record, size_t more) {
    const run_record *last = w->earlier.runs[w->earlier.run_count - 1];
    size_t total = points_so_far(&w->earlier, w->earlier.run_count - 1) + more;
    bool same_sources =
        json_equal(json_object_get(last->json, "sources"), json_object_get(record, "sources"));
    if (!more || (total <= last->planned && same_sources))
        return true;
    json_object_set_new(record, "id", json_string(last->id));
    json_object_set_new(record, "planned_points",
                        json_integer(tb_max((int64_t)total, (int64_t)last->planned)));
    return append_lines(w, (char *[]){record_line(record)}, 1);
}

bool writer_close(run_writer *w) {
    results_free(&w->earlier);
    return !w->file || !fclose(w->file) ||
           tb_fail(w->error, "cannot write to '%s': %s", w->path, strerror(errno));
}
