#include "bench/results/writer.h"

#include <errno.h>
#include <fcntl.h>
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

static atomic_bool appending;
static atomic_int caught;

static void exit_if_caught(void) {
    static const char message[] = "\ntilebench: stopped; only the workload in progress is lost\n";
    if (caught && !appending) {
        ssize_t unused = write(STDERR_FILENO, message, sizeof message - 1);
        (void)unused;
        _exit(128 + caught);
    }
}

static void catch_signal(int number) {
    caught = number;
    exit_if_caught();
}

void exit_on_signals(void) {
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void cut_to(run_writer *w, int64_t size) {
    if (w->regular && ftruncate(fileno(w->file), size))
        die("cannot shorten '%s': %s", w->path, strerror(errno));
    w->size = size;
}

static void append(run_writer *w, const char *text, size_t size) {
    appending = w->regular; /* a pipe may block for ever */
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fileno(w->file), text + done, size - done);
        if (written < 0) {
            int cause = errno;
            cut_to(w, w->size);
            die("cannot write to '%s': %s; what it held before is intact", w->path,
                strerror(cause));
        }
        done += written;
    }
    w->size += (int64_t)size;
    appending = false;
    exit_if_caught();
}

/* Takes the lines over, and writes them in one piece. */
static void append_lines(run_writer *w, char **lines, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lines[i])
            die("out of memory");
        size += strlen(lines[i]) + 1;
    }
    char *text = allocate(size, 1), *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, lines[i]);
        *end++ = '\n';
        free(lines[i]);
    }
    append(w, text, size);
    free(text);
}

static char *record_line(const json_t *record) {
    return json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

void writer_append(run_writer *w, point_list points) {
    char **lines = allocate(points.count, sizeof *lines);
    /* An estimated point takes longer to write than to work out. */
#pragma omp parallel for schedule(dynamic, 8) if (points.count > 32 && points.points[0]->estimated)
    for (size_t i = 0; i < points.count; i++) {
        json_t *record = point_to_json(points.points[i]);
        lines[i] = record_line(record);
        json_decref(record);
    }
    append_lines(w, lines, points.count);
    free(lines);
}

static void require_same_origin(const char *path, const json_t *earlier, const json_t *record) {
    static const char *const parts[] = {"machine", "build", "settings"};
    /* One machine's memory varies a little from boot to boot. */
    json_t *expected = json_deep_copy(record);
    json_object_set(json_object_get(expected, "machine"), "memory_bytes",
                    json_object_get(json_object_get(earlier, "machine"), "memory_bytes"));
    for (int i = 0; i < 3; i++) {
        char *difference = run_difference(earlier, expected, parts[i]);
        if (difference)
            die("cannot resume '%s': it and this run differ in their %s: %s", path, parts[i],
                difference);
    }
    json_decref(expected);
}

/* Whether it is empty, or begins as we would have begun it. */
static bool begins_as_ours(FILE *file) {
    char start[sizeof RUN_OPENING - 1];
    rewind(file);
    return !memcmp(start, RUN_OPENING, fread(start, 1, sizeof start, file));
}

static void read_earlier(run_writer *w, const json_t *record) {
    tb_error error;
    if (!results_read(&w->earlier, w->file, w->path, &error))
        die("cannot resume '%s': %s", w->path, error.message);
    if (!w->earlier.run_count && !begins_as_ours(w->file))
        die("cannot resume '%s': it has no run record", w->path);
    for (size_t i = 0; i < w->earlier.run_count; i++)
        require_same_origin(w->path, w->earlier.runs[i]->json, record);
    for (size_t i = 0; i < w->earlier.point_count; i++)
        w->batch = tb_max(w->batch, w->earlier.points[i].batch + 1);
}

static void resume(run_writer *w, const json_t *record) {
    read_earlier(w, record);
    if (w->earlier.torn_line)
        warning("line %zu of '%s' was cut short, and is removed", w->earlier.torn_line, w->path);
    cut_to(w, w->earlier.intact_bytes);
    if (w->earlier.unterminated)
        append(w, "\n", 1);
}

void writer_preview(run_writer *w, const char *path, json_t *record) {
    *w = (run_writer){.path = path, .file = fopen(path, "re")};
    if (w->file)
        read_earlier(w, record);
    else if (errno != ENOENT)
        die("cannot read '%s': %s", path, strerror(errno));
}

/* A run that goes to standard output has it to itself, and the tables go to standard error. */
static void claim_stdout(const struct stat *file) {
    struct stat out;
    if (!S_ISCHR(file->st_mode) && !fstat(STDOUT_FILENO, &out) && out.st_dev == file->st_dev &&
        out.st_ino == file->st_ino)
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

void writer_open(run_writer *w, const char *path, open_mode mode, json_t *record) {
    path = strcmp(path, "-") ? path : "/dev/stdout";
    tb_error error;
    if (!check_not_input("-o", path, &error))
        die("%s", error.message);
    *w = (run_writer){.path = path, .file = fopen(path, mode == OPEN_RESUME ? "a+e" : "ae")};
    struct stat status;
    if (!w->file || fstat(fileno(w->file), &status))
        die("cannot write to '%s': %s", path, strerror(errno));
    claim_stdout(&status);
    w->regular = S_ISREG(status.st_mode);
    /* Some cluster file systems have no locks, and give another error. */
    if (w->regular && flock(fileno(w->file), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        die("another tilebench is writing to '%s'; wait for it, or name another file", path);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails as a full disk does */

    bool occupied = w->regular && lseek(fileno(w->file), 0, SEEK_END) > 0;
    if (occupied && mode == OPEN_NEW)
        die("'%s' already exists; name another file, or give --force to replace it or, in a sweep, "
            "--resume to complete it",
            path);
    if (occupied && mode == OPEN_RESUME) {
        rewind(w->file);
        resume(w, record);
    }
    if (w->earlier.run_count) {
        w->run = w->earlier.runs[w->earlier.run_count - 1]->json;
    } else {
        cut_to(w, 0);
        append_lines(w, (char *[]){record_line(record)}, 1);
        w->run = record;
    }
}

void writer_expect(run_writer *w, json_t *record, size_t more) {
    const run_record *last = w->earlier.runs[w->earlier.run_count - 1];
    size_t total = points_so_far(&w->earlier, w->earlier.run_count - 1) + more;
    if (!more || total <= last->planned)
        return;
    json_object_set_new(record, "id", json_string(last->id));
    json_object_set_new(record, "planned_points", json_integer((json_int_t)total));
    append_lines(w, (char *[]){record_line(record)}, 1);
}

void writer_close(run_writer *w) {
    if (w->file && fclose(w->file))
        die("cannot write to '%s': %s", w->path, strerror(errno));
    results_free(&w->earlier);
}
