/* The command's half: starts the worker, hands it tasks and watches their time. */
#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/clock.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/worker/mailbox.h"

enum { MOST_PRINTED_BYTES = 8 << 10, TICK_MS = 100, SECONDS_TO_END = 2 };

static void stop_main_worker(void) {
    worker_stop(main_worker());
}

static worker new_worker(void) {
    void *shared = mmap(NULL, sizeof(mailbox), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return (worker){or_die(shared == MAP_FAILED ? NULL : shared),
                    or_die(fdopen(memfd_create("tilebench", MFD_CLOEXEC), "a+"))};
}

worker *main_worker(void) {
    static worker w;
    if (!w.mailbox) {
        w = new_worker();
        atexit(stop_main_worker);
    }
    return &w;
}

static pid_t fork_alone(void) {
    fflush(NULL);                           /* or an exit() there would write it all again */
    omp_pause_resource_all(omp_pause_hard); /* ends OpenMP's threads, the only others we have */
    pid_t command = getpid(), process = fork();
    if (!process && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != command))
        _exit(EXIT_USAGE);
    return process;
}

pid_t fork_with_new_worker(void) {
    worker_stop(main_worker());
    pid_t process = fork_alone();
    if (!process) {
        *main_worker() = new_worker();
        main_worker()->printed_bytes = MOST_PRINTED_BYTES + 1; /* the command shows enough */
    }
    return process;
}

coverage *worker_coverage(worker *w) {
    return &w->mailbox->coverage;
}

void *worker_room(worker *w, size_t bytes) {
    char *room = w->mailbox->copies + w->copied_bytes;
    w->copied_bytes += (bytes + 63) & -64;
    return or_die(w->copied_bytes <= sizeof w->mailbox->copies ? room : NULL);
}

void *worker_copy(worker *w, const void *data, size_t bytes) {
    return data ? memcpy(worker_room(w, bytes), data, bytes) : NULL;
}

const char *worker_text(worker *w, const char *text) {
    mailbox *m = w->mailbox;
    if (!text)
        return NULL;
    size_t bytes = strlen(text) + 1;
    const char *known = memmem(m->texts, m->text_bytes, text, bytes);
    if (known)
        return known;
    or_die(m->text_bytes + bytes <= sizeof m->texts ? m : NULL);
    known = memcpy(m->texts + m->text_bytes, text, bytes);
    m->text_bytes += bytes;
    return known;
}

void worker_keep_texts(worker *w, tb_diagnostic *d) {
    const char **texts[] = {&d->fault.name, &d->site.file, &d->stage, &d->hint};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = worker_text(w, *texts[i]);
}

FILE *worker_file(worker *w) {
    return w->file;
}

void worker_empty_file(worker *w, FILE *out) {
    char block[1 << 16];
    rewind(w->file);
    for (size_t count; out && (count = fread(block, 1, sizeof block, w->file));)
        fwrite(block, 1, count, out);
    (void)!ftruncate(fileno(w->file), 0);
}

static bool start(worker *w) {
    int bell[2], output[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, bell) || pipe2(output, O_CLOEXEC))
        return false;
    w->mailbox->last_words.cause = w->mailbox->last_words.frame_count = 0;
    w->mailbox->last_words.earlier.fault.name = NULL;
    w->kills_before = out_of_memory_kills();
    pid_t process = fork_alone();
    w->is_inside = !process;
    w->process = (pid_t)tb_max(process, 0);
    w->bell = bell[w->is_inside];
    w->output = output[w->is_inside];
    close(bell[!w->is_inside]);
    close(output[!w->is_inside]);
    if (w->is_inside)
        serve(w);
    fcntl(w->output, F_SETFL, O_NONBLOCK);
    return process > 0;
}

/* Returns the wait status. */
static int bury(worker *w) {
    int status = 0;
    kill(w->process, SIGKILL);
    while (waitpid(w->process, &status, 0) < 0 && errno == EINTR)
        ;
    close(w->bell);
    close(w->output);
    w->process = 0;
    w->spoilt_memories = w->memories;
    w->is_used = false;
    return status;
}

void worker_stop(worker *w) {
    if (w->process)
        bury(w);
}

bool worker_is_used(const worker *w) {
    return w->is_used;
}

bool is_in_worker(const worker *w) {
    return w->is_inside;
}

/* An Ascend C operator often prints at each launch, and is launched thousands of times. */
static void pass_output_on(worker *w, const task *t) {
    char bytes[1 << 16];
    int64_t count = read(w->output, bytes, sizeof bytes);
    int64_t room = t->symbol ? MOST_PRINTED_BYTES - w->printed_bytes : count;
    if (count <= 0 || room < 0)
        return;
    fwrite(bytes, 1, tb_min(count, room), stderr);
    w->printed_bytes += t->symbol ? count : 0;
    if (count > room) {
        fputc('\n', stderr);
        warning("the rest of what the operator prints is left out");
    }
}

static bool is_asleep(pid_t process) {
    char *path = format_text("/proc/%d/stat", process), state = 0;
    FILE *in = fopen(path, "re");
    bool asleep = in && fscanf(in, "%*d (%*[^)]) %c", &state) == 1 && state == 'S';
    if (in)
        fclose(in);
    free(path);
    return asleep;
}

/* What the innermost task has used, from its first tick on. */
typedef struct {
    unsigned step;
    double cpu_s, used_s;
} time_used;

/* A tick in which the worker only slept counts in full. One in which it waited for a CPU, or for a
 * debugger, does not. */
static void tick(worker *w, time_used *u) {
    mailbox *m = w->mailbox;
    clockid_t clock;
    struct timespec cpu = {0};
    if (!clock_getcpuclockid(w->process, &clock))
        clock_gettime(clock, &cpu);
    double cpu_s = (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec, spent = cpu_s - u->cpu_s;
    spent = spent < TICK_MS / 1e4 && is_asleep(w->process) ? TICK_MS / 1e3 : spent;
    unsigned step = m->step;
    *u = (time_used){step, cpu_s, step == u->step ? u->used_s + spent : 0};
    if (m->seconds <= 0 || u->used_s < m->seconds)
        return;
    m->expired_step = step;
    bool ignores_it = u->used_s > m->seconds + SECONDS_TO_END;
    if (ignores_it)
        m->last_words.cause = TIME_IS_UP;
    kill(w->process, ignores_it ? SIGKILL : TIME_IS_UP);
}

/* False if the worker dies first. */
static bool wait_for_answer(worker *w, const task *t) {
    time_used used = {.step = w->mailbox->step - 1};
    struct pollfd ends[] = {{w->bell, POLLIN, 0}, {w->output, POLLIN, 0}};
    for (double next = seconds_now() + TICK_MS / 1e3; !ends[0].revents;) {
        poll(ends, 2, TICK_MS);
        if (ends[1].revents)
            pass_output_on(w, t);
        if (seconds_now() >= next) {
            tick(w, &used);
            next = seconds_now() + TICK_MS / 1e3;
        }
    }
    return read(w->bell, &(char){0}, 1) == 1;
}

static bool fail_to_run(const task *t, const char *cause, tb_diagnostic *found) {
    *found = (tb_diagnostic){{"no-worker", .core = -1, .tile = -1}, .could_not_run = true};
    return tb_fail(&found->fault.detail, "cannot start %s: %s", t->what, cause);
}

bool worker_run(worker *w, const task *t, tb_diagnostic *found) {
    if (w->is_inside)
        return run_inner_task(w, t, found);
    mailbox *m = w->mailbox;
    void *state = worker_copy(w, t->state, t->bytes);
    m->task = *t;
    m->task.state = state;
    m->task.library = worker_copy(w, t->library, t->library ? strlen(t->library) + 1 : 0);
    w->copied_bytes = 0;
    bool answered;
    do {
        if (!w->process && !start(w))
            return fail_to_run(t, strerror(errno), found);
        m->unable.message[0] = '\0';
        m->has_stale_library = false;
        m->seconds = t->seconds;
        w->is_used |= t->may_spoil;
        send(w->bell, "", 1, MSG_NOSIGNAL);
        answered = wait_for_answer(w, t);
        if (answered && m->has_stale_library)
            bury(w);
    } while (!w->process);
    memcpy(t->state, state, t->bytes);
    if (!answered)
        explain_death(w, t, bury(w), found);
    return answered && (!m->unable.message[0] || fail_to_run(t, m->unable.message, found));
}
