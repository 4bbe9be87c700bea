/* A run on the job's own path and threads, in which the host forgives less than usual. */
#include <omp.h>
#include <string.h>

#include "kernels/checked/checked.h"

enum { MOST_MEETINGS = 32 };
static const double MEETING_S = 100e-6;

typedef struct {
    tb_observer observer;
    int poison;
    atomic_int arrivals;
} stress;

/* Two threads then begin Compute together. One that waits in vain ends the meetings. */
static void meet(stress *s) {
    if (s->arrivals >= 2 * MOST_MEETINGS)
        return;
    int place = s->arrivals++;
    for (double end = omp_get_wtime() + MEETING_S; place % 2 == 0 && s->arrivals == place + 1;)
        if (omp_get_wtime() > end)
            s->arrivals = 2 * MOST_MEETINGS;
}

static void on_event(tb_observer *observer, tb_core *core, tb_event event) {
    stress *s = (stress *)observer;
    if (event == TB_CORE_BEGIN)
        memset(core->ub, s->poison, core->job->ub_bytes);
    else if (event == TB_STAGE_COMPUTE && omp_in_parallel())
        meet(s);
}

static tb_local on_step(tb_observer *observer, tb_core *core, const tb_step *step) {
    tb_local local = tb_core_step(core, step);
    if (step->kind == TB_ALLOC && (unsigned)step->index < (unsigned)core->job->footprint.slot_count)
        memset(local.data, ((stress *)observer)->poison, core->job->buffers[step->index].bytes);
    return local;
}

bool tb_job_stress(const tb_job *job, int poison, tb_error *error) {
    stress s = {{on_event, .step = on_step}, poison, 0};
    return tb_job_observe(job, &s.observer, error);
}
