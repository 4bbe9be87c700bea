/* A lane is a fork of the command with a worker of its own. The command is one too. */
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/memory.h"
#include "bench/search/steered.h"

typedef struct {
    atomic_size_t next;
    size_t count;
    steered_case cases[BATCH];
    size_t order[BATCH]; /* the longest first, so that the lanes end together */
    outcome outcomes[BATCH];
} batch;

typedef struct lanes {
    batch *batch;
    int count;
    pid_t processes[BATCH];
    int bells[BATCH];
} lanes;

static void take_cases(const steering *s, batch *b) {
    for (size_t i; (i = atomic_fetch_add(&b->next, 1)) < b->count;)
        observe(s, &b->cases[b->order[i]], &b->outcomes[b->order[i]]);
}

/* A probe follows a whole core of a huge shape, or else only asks the tiling function. */
static int64_t likely_work(const steered_case *c) {
    return !c->probe ? c->expected_work : c->probe == PROBE_TILING ? 0 : INT64_MAX;
}

static void put_in_order(batch *b) {
    for (size_t i = 0, at; i < b->count; b->order[at] = i++)
        for (at = i; at && likely_work(&b->cases[b->order[at - 1]]) < likely_work(&b->cases[i]);
             at--)
            b->order[at] = b->order[at - 1];
}

/* Where the machine gives no more processes, fewer lanes do the work. */
static bool add_lane(const steering *s, lanes *l) {
    int bell[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, bell))
        return false;
    pid_t process = fork_with_new_worker();
    close(bell[process != 0]);
    if (!process) {
        for (char ring; read(bell[1], &ring, 1) == 1; (void)!write(bell[1], &ring, 1))
            take_cases(s, l->batch);
        _exit(0);
    }
    if (process < 0)
        return !close(bell[0]) && false;
    l->processes[l->count] = process;
    l->bells[l->count++] = bell[0];
    return true;
}

const outcome *run_batch(steering *s, const steered_case *cases, size_t count) {
    if (!s->lanes) {
        s->lanes = allocate(1, sizeof *s->lanes);
        void *shared =
            mmap(NULL, sizeof(batch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        s->lanes->batch = or_die(shared == MAP_FAILED ? NULL : shared);
    }
    lanes *l = s->lanes;
    cpu_set_t cpus;
    int64_t others =
        tb_min(sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CPU_COUNT(&cpus), (int64_t)count) - 1;
    while (l->count < others && add_lane(s, l))
        ;
    others = tb_min(others, l->count);
    memcpy(l->batch->cases, cases, count * sizeof *cases);
    l->batch->count = count;
    l->batch->next = 0;
    put_in_order(l->batch);
    for (int i = 0; i < others; i++)
        send(l->bells[i], "", 1, MSG_NOSIGNAL);
    take_cases(s, l->batch);
    for (int i = 0; i < others; i++)
        if (read(l->bells[i], &(char){0}, 1) != 1)
            tb_fail(&s->error, "a process of the search was killed, perhaps for lack of memory");
    return l->batch->outcomes;
}

void close_lanes(steering *s) {
    lanes *l = s->lanes;
    for (int i = 0; l && i < l->count; i++) {
        kill(l->processes[i], SIGKILL);
        waitpid(l->processes[i], NULL, 0);
        close(l->bells[i]);
    }
    if (l)
        munmap(l->batch, sizeof(batch));
    free(l);
    s->lanes = NULL;
}
