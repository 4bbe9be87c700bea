/* Checked execution: runs a job on the machine, with every step held to the target's rules, and
 * stops at the first that breaks one. Other runs pay nothing for it. */
#ifndef KERNELS_STEPS_CHECKED_H
#define KERNELS_STEPS_CHECKED_H

#include "kernels/machine/diagnostic.h"
#include "kernels/model/core.h"

/* A buffer that is in use. */
typedef struct {
    int buffer;
    tb_slot_kind kind;
    int64_t tile; /* that took it */
    tb_local local;
    const uint8_t *unwritten; /* for each byte, 0 if it was written; NULL if that is not known */
} tb_ub_tensor;

typedef struct tb_checked_hooks {
    /* Makes the inputs ready. A run may start over, and calls this each time. */
    void (*prepare)(struct tb_checked_hooks *self);
    /* Optional: sees the UB as a stage begins, and with TB_STAGE_END as it ends or fails. */
    void (*watch)(struct tb_checked_hooks *self, const tb_core *core, tb_event event,
                  const tb_ub_tensor *tensors, int count);
} tb_checked_hooks;

/* Checks the plan that `tiling` made, then runs it on the staged path, core after core on this
 * thread. The result is not compared with anything. */
bool tb_job_check(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks,
                  tb_diagnostic *found);

/* For a job that passes tb_job_check() with a wrong result: runs it again to find the step behind
 * this element of the output. Fills in everything but the fault's detail. */
void tb_job_blame(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks,
                  int64_t element, tb_diagnostic *found);

/* As tb_job_run(), but the UB and each buffer that is allocated start full of this byte. */
bool tb_job_run_poisoned(const tb_job *job, int poison, tb_error *error);

/* "CopyIn", "Compute" or "CopyOut"; NULL for any other event. */
const char *tb_stage_name(tb_event event);

#endif
