#include "bench/trial/interleave.h"

#include <omp.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "bench/base/memory.h"

enum { PADDING = 4096 }; /* a kernel may fill its last block */

/* The other core may need a lock that the stopped one holds. */
static const long START_NS = 999999999, FINISH_NS = 2000000;

static struct {
    void (*compute)(tb_core *core, const tb_tile *tile);
    atomic_int first_thread, others; /* the first is 1 + its number, or 0 */
    sem_t stopped, started, finished;
    char *out; /* stands in for the first Compute's output, and is read-only until written */
    size_t bytes;
    struct sigaction earlier;
} meeting;

static void wait_for(sem_t *event, long nanoseconds) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + nanoseconds) / 1000000000;
    end.tv_nsec = (end.tv_nsec + nanoseconds) % 1000000000;
    sem_timedwait(event, &end);
}

static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    if ((uintptr_t)fault->si_addr - (uintptr_t)meeting.out >= meeting.bytes) {
        sigaction(number, &meeting.earlier, NULL); /* a real crash, which now happens again */
        return;
    }
    mprotect(meeting.out, meeting.bytes, PROT_READ | PROT_WRITE);
    sem_post(&meeting.stopped);
    wait_for(&meeting.started, START_NS);
    wait_for(&meeting.finished, FINISH_NS);
}

static void compute_stopping(tb_core *core, const tb_tile *tile) {
    size_t bytes = tile->out.count * tb_dtype_size(tile->out.dtype);
    tb_tile diverted = *tile;
    diverted.out.data =
        mmap(NULL, bytes + PADDING, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    or_die(diverted.out.data == MAP_FAILED ? NULL : diverted.out.data);
    meeting.out = memcpy(diverted.out.data, tile->out.data, bytes);
    meeting.bytes = bytes + PADDING;
    mprotect(meeting.out, meeting.bytes, PROT_READ);
    meeting.compute(core, &diverted);
    sem_post(&meeting.stopped);
    memcpy(tile->out.data, meeting.out, bytes);
    meeting.bytes = 0;
    munmap(meeting.out, bytes + PADDING);
}

static void compute(tb_core *core, const tb_tile *tile) {
    int thread = 1 + omp_get_thread_num(), first = 0;
    if (omp_get_num_threads() > 1 &&
        atomic_compare_exchange_strong(&meeting.first_thread, &first, thread)) {
        compute_stopping(core, tile);
    } else if (first && first != thread && !meeting.others++) {
        wait_for(&meeting.stopped, START_NS);
        sem_post(&meeting.started);
        meeting.compute(core, tile);
        sem_post(&meeting.finished);
    } else {
        meeting.compute(core, tile);
    }
}

bool can_interleave(const tb_job *job) {
    return job->plan.cores > 1 && job->op->compute && !job->op->copy_in;
}

bool run_interleaved(const tb_job *job, tb_error *error) {
    tb_op op = *job->op;
    tb_job pair = *job;
    meeting.compute = op.compute;
    meeting.first_thread = meeting.others = 0;
    op.compute = compute;
    pair.op = &op;
    pair.threads = 2;
    sem_init(&meeting.stopped, 0, 0);
    sem_init(&meeting.started, 0, 0);
    sem_init(&meeting.finished, 0, 0);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              &meeting.earlier);
    bool ran = tb_job_run(&pair, error);
    sigaction(SIGSEGV, &meeting.earlier, NULL);
    return ran;
}
