/* The one place where users' code runs: a second process, so that no crash, exit or endless loop
 * there can end the command. It starts at the first task, and again only after it has ended.
 *
 * It is a fork of the command, made while that has no other thread. So code and constants have the
 * same addresses in both, and anything else must come with the task. */
#ifndef BENCH_WORKER_WORKER_H
#define BENCH_WORKER_WORKER_H

#include <stdio.h>
#include <sys/types.h>

#include "bench/worker/coverage.h"
#include "kernels/machine/diagnostic.h"

typedef struct worker worker;

worker *main_worker(void) __attribute__((returns_nonnull));

/* As fork(). The child ends with the command, and has a main_worker() of its own. */
pid_t fork_with_new_worker(void);

/* What the traced libraries of its tasks have done since this was reset. */
coverage *worker_coverage(worker *w) __attribute__((returns_nonnull));

/* Memory of any size that a task can bring along. It has no huge pages. */
typedef struct {
    int id;
    char *data; /* NULL if there is none */
    bool is_small;
    unsigned serial; /* tells the uses of one segment apart */
} shared_memory;

/* It starts as zeros, unless a kernel has strayed from its operands unnoticed. False with errno
 * set. */
bool shared_memory_create(shared_memory *m, size_t bytes);
/* Takes the part that has been written. */
void shared_memory_free(shared_memory *m, char *used, size_t bytes);

typedef struct {
    const char *what; /* "the kernel" */
    void (*run)(void *state, void *symbol);
    void *state; /* copied there, and back even after a crash */
    size_t bytes;
    double seconds;   /* on the CPUs or blocked, so a busy machine changes nothing; 0: no limit */
    const char *hint; /* for when they run out */
    shared_memory memory;
    bool may_spoil; /* the process's memory, by stray writes */

    /* The library with `symbol` is loaded for this task alone, so its static variables are new. */
    const char *library, *symbol;
    bool stays_loaded; /* unless this is set: then until a task without it, or with other memory */
    char *const *sources; /* the user's files in it, where those are known */
    size_t source_count;
} task;

/* False with a `crash` or an `endless-loop`, at the user's line where that can be told; or with
 * `could_not_run`. What the code prints goes to standard error. A task may run further tasks, at
 * the cost of a function call: those take only `what`, `run`, `state` and `seconds`, and end the
 * whole if they fail and `may_spoil`. */
bool worker_run(worker *w, const task *t, tb_diagnostic *found);

/* Ends the process, whose memory a faulty kernel may have spoilt. The next one also knows all that
 * the command has made since. */
void worker_stop(worker *w);

/* Whether the process has run a task that may spoil its memory. */
bool worker_is_used(const worker *w);
bool is_in_worker(const worker *w);

/* Memory that both processes see, for the next task. It lasts until more is taken after that task.
 * The copy of NULL is NULL. */
void *worker_room(worker *w, size_t bytes);
void *worker_copy(worker *w, const void *data, size_t bytes);

/* Copies of texts that both processes see for ever. */
const char *worker_text(worker *w, const char *text);
void worker_keep_texts(worker *w, tb_diagnostic *d);

/* Makes a pointer to so many items point to their copy. */
#define WORKER_COPY(w, items, count) ((items) = worker_copy(w, items, (count) * sizeof *(items)))

/* For a task: where an address within its `memory` lies here. */
void *worker_address(const worker *w, const void *address);

/* A file that both can write, for a long text. The second moves what it holds to `out`. */
FILE *worker_file(worker *w);
void worker_empty_file(worker *w, FILE *out);

#endif
