/* Maps a job's cores onto threads. Each thread runs a block of consecutive cores, one after the
 * other, so they can take turns with one UB, which stays in that thread's cache. */
#include <inttypes.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>

#include "kernels/model/core.h"
#include "kernels/model/scratch.h"

enum { LINE = 64 };

static bool give_memory(tb_core *core) {
    const tb_job *job = core->job;
    int64_t spare = tb_round_up(job->ub_bytes, LINE);
    int64_t pieces = spare + tb_round_up(job->spare_bytes, LINE);
    int64_t inputs = pieces + job->call->input_count * (int64_t)sizeof(tb_piece);
    core->ub = tb_scratch(TB_KEPT_UB, inputs + job->call->input_count * (int64_t)sizeof(tb_local));
    if (!core->ub)
        return false;
    core->spare = core->ub + spare;
    core->pieces = (tb_piece *)(core->ub + pieces);
    core->inputs = (tb_local *)(core->ub + inputs);
    return true;
}

void tb_fail_run(tb_core *core, const char *format, ...) {
    if (atomic_exchange(&core->run->failed, true))
        return;
    tb_error *error = core->run->error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void tb_run_cores(tb_run *run, int phase, int first, int end) {
    if (first == end || (phase && run->failed))
        return;
    const tb_job *job = run->job;
    const tb_op_kind *kind = tb_kind_of(job->op);
    tb_core core;
    core.job = job;
    core.prefetches = false;
    core.owed.count = 0;
    core.observer = run->observer;
    core.run = run;
    core.phase = phase;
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

/* Phases take the place of a barrier between cores, since a thread runs its own one after another.
 */
static void run_team(tb_run *run) {
    const tb_job *job = run->job;
    int cores = job->plan.cores;
    if (cores <= 1 || job->threads == 1) {
        tb_run_cores(run, 0, 0, cores);
        if (job->workspace_bytes)
            tb_run_cores(run, 1, 0, cores);
        return;
    }
#pragma omp parallel num_threads(job->threads)
    {
        int t = omp_get_thread_num(), busy = (int)tb_min(omp_get_num_threads(), cores);
        int first = t * cores / busy, end = t < busy ? (t + 1) * cores / busy : first;
        tb_run_cores(run, 0, first, end);
        if (job->workspace_bytes) {
#pragma omp barrier
            tb_run_cores(run, 1, first, end);
        }
    }
}

bool tb_run_start(tb_run *run, const tb_job *job, tb_observer *observer, tb_error *error) {
    *run = (tb_run){job, observer, .error = error};
    tb_lowered *lowered = job->lowered;
    if (lowered) { /* the tensors' data may have moved since the last run */
        lowered->given->op->kind->views_of(lowered->given, lowered->views);
        lowered->call.out.data = lowered->given->out.data;
    }
    return !job->workspace_bytes ||
           (run->workspace = tb_scratch(TB_KEPT_WORKSPACE, job->workspace_bytes)) ||
           tb_fail(error, "no memory for a workspace of %" PRId64 " bytes", job->workspace_bytes);
}

bool tb_job_observe(const tb_job *job, tb_observer *observer, tb_error *error) {
    tb_run run;
    if (!tb_run_start(&run, job, observer, error))
        return false;
    run_team(&run);
    return !run.failed;
}

bool tb_job_run(const tb_job *job, tb_error *error) {
    return tb_job_observe(job, NULL, error);
}
