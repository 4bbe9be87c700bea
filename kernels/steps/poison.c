/* A run on the job's own path and threads, in which no stale UB can pass for a result. */
#include <string.h>

#include "kernels/steps/checked.h"

typedef struct {
    tb_observer observer;
    int poison;
} poisoner;

static void on_event(tb_observer *observer, tb_core *core, tb_event event) {
    poisoner *s = (poisoner *)observer;
    if (event == TB_CORE_BEGIN)
        memset(core->ub, s->poison, core->job->ub_bytes);
}

static tb_local on_step(tb_observer *observer, tb_core *core, const tb_step *step) {
    tb_local local = tb_core_step(core, step);
    if (step->kind == TB_ALLOC && (unsigned)step->index < (unsigned)core->job->footprint.slot_count)
        memset(local.data, ((poisoner *)observer)->poison, core->job->buffers[step->index].bytes);
    return local;
}

bool tb_job_run_poisoned(const tb_job *job, int poison, tb_error *error) {
    poisoner s = {{on_event, .step = on_step}, poison};
    return tb_job_observe(job, &s.observer, error);
}
