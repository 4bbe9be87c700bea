/* What the command and its worker share, and the two halves of their code. */
#ifndef BENCH_WORKER_MAILBOX_H
#define BENCH_WORKER_MAILBOX_H

#include <signal.h>
#include <sys/types.h>

#include "bench/worker/worker.h"

enum { MAX_FRAMES = 32, TIME_IS_UP = SIGPROF, CALLED_EXIT = -1 };

/* What the worker knew as it ended. */
typedef struct {
    int cause; /* a signal, CALLED_EXIT, or 0 */
    int core, frame_count;
    tb_site last_call;
    tb_diagnostic earlier; /* a fault that its launch went on from; or without a name */
    struct {
        char object[1024];
        uintptr_t offset;
    } frames[MAX_FRAMES];
} last_words;

typedef struct {
    task task;
    tb_error unable;        /* why the task did not start; or empty */
    bool has_stale_library; /* it would not unload, so only a new process can run the task */

    /* The innermost task's limit. `step` rises as each begins and ends. */
    volatile double seconds;
    volatile unsigned step, expired_step;

    last_words last_words;
    coverage coverage;
    size_t text_bytes;
    char texts[1 << 20];
    _Alignas(64) char copies[32 << 20];
} mailbox;

struct worker {
    mailbox *mailbox;
    FILE *file;
    pid_t process; /* 0 while there is none */
    int bell, output;
    bool is_used;
    size_t copied_bytes;
    int64_t printed_bytes;
    int64_t kills_before; /* out_of_memory_kills() at its start */
    shared_memory spare;
    unsigned memories;        /* that it has made */
    unsigned spoilt_memories; /* of those, were there when a process ended */

    bool is_inside;
    shared_memory attached;
    void **libraries; /* that tasks have loaded */
    size_t library_count;
};

/* serve.c: the worker's half. */
_Noreturn void serve(worker *w);
bool run_inner_task(worker *w, const task *t, tb_diagnostic *found);

/* shared_memory.c, in the worker. False with errno set. */
bool attach_memory(worker *w, shared_memory wanted);

/* autopsy.c */
void describe_ending(const task *t, int cause, int status, tb_diagnostic *found);
void explain_death(worker *w, const task *t, int status, tb_diagnostic *found);

#endif
