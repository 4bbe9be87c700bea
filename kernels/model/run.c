/* Maps a job's cores onto threads. Each thread runs a block of consecutive cores, one after the
 * other, so they can take turns with one UB, which stays in that thread's cache. */
#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/kinds/viewing.h"
#include "kernels/model/core.h"

enum { PAGE = 4096, LINE = 64 };

static _Thread_local struct {
    char *data;
    int64_t bytes;
} local_memory;

static pthread_key_t freed_at_exit;

static void make_key(void) {
    pthread_key_create(&freed_at_exit, free);
}

/* This thread's memory, which it keeps from job to job. NULL if it cannot grow. */
static char *reserve(int64_t bytes) {
    if (bytes > local_memory.bytes) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, make_key);
        free(local_memory.data);
        local_memory.data = aligned_alloc(PAGE, tb_round_up(bytes, PAGE));
        local_memory.bytes = local_memory.data ? bytes : 0;
        pthread_setspecific(freed_at_exit, local_memory.data);
    }
    return local_memory.data;
}

static bool give_memory(tb_core *core) {
    const tb_job *job = core->job;
    int64_t spare = tb_round_up(job->ub_bytes, LINE);
    int64_t pieces = spare + tb_round_up(job->spare_bytes, LINE);
    int64_t inputs = pieces + job->call->input_count * (int64_t)sizeof(tb_piece);
    core->ub = reserve(inputs + job->call->input_count * (int64_t)sizeof(tb_local));
    if (!core->ub)
        return false;
    core->spare = core->ub + spare;
    core->pieces = (tb_piece *)(core->ub + pieces);
    core->inputs = (tb_local *)(core->ub + inputs);
    return true;
}

typedef struct tb_failure {
    atomic_bool happened;
    tb_error *error;
} tb_failure;

void tb_fail_run(tb_core *core, const char *format, ...) {
    if (atomic_exchange(&core->failure->happened, true))
        return;
    tb_error *error = core->failure->error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static void run_cores(const tb_job *job, tb_observer *observer, _Atomic int64_t *shared_next,
                      tb_failure *failure, int first, int end) {
    if (first == end)
        return;
    const tb_op_kind *kind = tb_kind_of(job->op);
    tb_core core;
    core.job = job;
    core.prefetches = false;
    core.upcoming.count = 0;
    core.observer = observer;
    core.shared_next = shared_next;
    core.failure = failure;
    if (!give_memory(&core)) {
        tb_fail_run(&core, "no memory for a UB of %" PRId64 " bytes", job->ub_bytes);
        return;
    }
    core.tile = (tb_tile){.call = job->call, .in = core.inputs};
    for (core.index = first; core.index < end; core.index++) {
        core.rest = job->plan.shares[core.index];
        core.tiles_taken = 0;
        tb_notify(&core, TB_CORE_BEGIN);
        (job->path == TB_PATH_STAGED ? kind->run_staged : kind->run_direct)(&core);
        tb_notify(&core, TB_CORE_END);
    }
    if (job->access & TB_STREAMING) /* such stores are not ordered with later ones */
        atomic_thread_fence(memory_order_seq_cst);
}

bool tb_job_observe(const tb_job *job, tb_observer *observer, tb_error *error) {
    _Alignas(LINE) _Atomic int64_t shared_next = 0;
    int cores = job->plan.cores;
    tb_failure failure = {false, error};
    if (job->lowered)
        tb_follow_data(job->lowered);
    if (cores <= 1 || job->threads == 1) {
        run_cores(job, observer, &shared_next, &failure, 0, cores);
    } else {
#pragma omp parallel num_threads(job->threads)
        {
            int t = omp_get_thread_num(), busy = (int)tb_min(omp_get_num_threads(), cores);
            if (t < busy)
                run_cores(job, observer, &shared_next, &failure, t * cores / busy,
                          (t + 1) * cores / busy);
        }
    }
    return !failure.happened;
}

bool tb_job_run(const tb_job *job, tb_error *error) {
    return tb_job_observe(job, NULL, error);
}
