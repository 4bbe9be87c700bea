/* Runs a job's staged pipeline as a launch on the machine. The model still moves the data, since it
 * gathers and casts and has every dtype. The front tells the machine what each step touches, and
 * holds the step to the signature that steps.h gives it. */
#ifndef KERNELS_STEPS_FRONT_H
#define KERNELS_STEPS_FRONT_H

#include "kernels/machine/core.h"
#include "kernels/rows/rows.h"
#include "kernels/steps/checked.h"

/* What a kernel sees of one of the machine's buffers. */
typedef struct {
    int index;      /* among the operator's buffers */
    tb_local local; /* as it was allocated or enqueued */
    int64_t bytes;  /* that were allocated, in whole blocks */
    int64_t tile;   /* that allocated it */
    struct {
        const void *bits; /* NULL once new ones have been written */
        int64_t element;  /* the first that they chose for */
    } last_select;
} tb_allocation;

typedef struct {
    tb_observer observer;
    tb_job job; /* on the staged path */
    const tb_target *target;
    tb_checked_hooks *hooks; /* NULL for a launch that is only timed, and has no data */
    int64_t sought;          /* the element to blame, or -1 */
    tb_launch launch;
    tb_launch_result result;
    tb_timeline timeline; /* of the last core */

    tb_run *run;
    int phase;
    tb_core *core;
    tb_ac_core *machine;
    tb_event stage;
    int64_t tile, blamed_tile;
    tb_site site;      /* of the kernel's last step */
    bool owes_compute; /* this tile's Compute has taken no vector step */

    /* See buffers.c. */
    uint32_t handles[TB_MAX_BUFFERS]; /* the machine's queue, or a temporary's buffer */
    tb_allocation allocations[TB_AC_FIRST_BUFFER + 1 + 2 * TB_MAX_BUFFERS];
    bool by_pointer[TB_MAX_BUFFERS];
    int64_t steps, doubted_step;
    bool starts_over;
} tb_front;

/* False at a fault, which is then in `result`. */
bool tb_front_launch(tb_front *f, const tb_job *job);

static inline int64_t tb_local_bytes(tb_local local) {
    return tb_ceil_div(local.count * tb_dtype_bits(local.dtype), 8);
}

/* Whether the kernel writes this buffer through pointers, so that the shadow does not know it. */
static inline bool tb_front_is_trusted(const tb_front *f, const tb_ac_view *view) {
    return f->by_pointer[f->allocations[view->buffer].index];
}

/* buffers.c */

int64_t tb_front_ub_bytes(const tb_front *f);
void tb_front_init_buffers(tb_front *f);
int64_t tb_front_unfreed_tile(const tb_front *f); /* or -1 */
void tb_front_check_red_zones(tb_front *f);
void tb_front_show_ub(tb_front *f, tb_event event);
tb_local tb_front_buffer_step(tb_front *f, const tb_step *step);
/* An operand, which must be this core's to use and must lie in what was allocated. */
tb_ac_view tb_front_open(tb_front *f, tb_local local, const char *role, int alignment);
/* Fails unless every byte has been written. Returns the origin of a stale mask behind it, or 0. */
uint8_t tb_front_check_written(tb_front *f, const tb_ac_view *view, tb_local local);
/* These two also check the order of the pipes. */
uint8_t tb_front_read(tb_front *f, const tb_ac_view *view, tb_local local);
void tb_front_write(tb_front *f, const tb_ac_view *view, tb_local local, uint8_t origin);

/* calls.c */

void tb_front_enter(tb_front *f, const tb_step *step);
void tb_front_copy(tb_front *f, const tb_step *step);
void tb_front_copy_rows(tb_observer *observer, const tb_turn *turn, int operand, tb_matrix in_ub);
void tb_front_vector_step(tb_front *f, const tb_step *step);
/* A Compute that works through pointers shows no steps, and declares how many it stands for. */
void tb_front_settle_compute(tb_front *f);

#endif
