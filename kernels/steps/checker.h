/* What the parts of checked execution share. */
#ifndef KERNELS_STEPS_CHECKER_H
#define KERNELS_STEPS_CHECKER_H

#include <inttypes.h>
#include <setjmp.h>

#include "kernels/steps/checked.h"

enum { TB_MAX_HOLDS = 2 * TB_MAX_BUFFERS, TB_REMEMBERED_LEASES = 256, TB_MAX_SITES = 256 };

/* One buffer of a queue, or a temporary. Each allocation of it has a lease of its own, which its
 * local tensors and their slices carry. */
typedef struct {
    enum { TB_IS_FREE, TB_IS_HELD, TB_IS_QUEUED } state;
    int buffer;
    tb_local local; /* as it was allocated */
    int64_t bytes;  /* of that, in whole blocks */
    int64_t tile;   /* that allocated it */
    tb_site since;  /* the step that brought it into its state */
    struct {
        const void *mask; /* NULL once new bits have been written */
        int64_t element;  /* the first that they chose for */
    } last_select;
    tb_site after_stale_mask; /* a Select that reused mask bits, and whose result came here */
} tb_hold;

typedef struct {
    uint32_t lease;
    int core;
    int64_t freed_in; /* the tile, or -1 */
    tb_site freed_at;
} tb_lease_record;

typedef struct {
    tb_observer observer;
    tb_job job; /* a copy, with a red zone after each buffer */
    const tb_target *target;
    tb_checked_hooks *hooks;
    tb_diagnostic *found;
    jmp_buf stop;

    tb_core *core;
    tb_event stage;
    const tb_step *step;
    tb_site site; /* of this step or else of the kernel's last */
    int64_t steps;

    int64_t red_zone;
    tb_hold holds[TB_MAX_HOLDS]; /* two for each buffer */
    uint32_t first_lease;        /* of this core */
    tb_lease_record leases[TB_REMEMBERED_LEASES];

    /* See shadow.c. */
    uint8_t *writers; /* for each byte of the UB, an index into `sites`; 0 if unwritten */
    tb_site sites[TB_MAX_SITES];
    int site_count;
    uint8_t poison;
    int64_t doubted_step;
    bool by_pointer[TB_MAX_BUFFERS];

    int64_t sought; /* by tb_job_blame(); else -1 */
} tb_checker;

enum { TB_RUN_FAILED = 1, TB_RUN_AGAIN };

/* Ends the run with a diagnostic at the current step. */
_Noreturn void tb_refuse(tb_checker *c, const char *name, const char *hint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

typedef struct {
    char text[200];
} tb_site_text;
tb_site_text tb_show_site(tb_site site);

/* The macro's name, as "tb_add". */
const char *tb_step_name(const tb_step *step);

static inline tb_site tb_site_of(const tb_step *step) {
    return (tb_site){step->file, step->line};
}

static inline int64_t tb_local_bytes(tb_local local) {
    return tb_ceil_div(local.count * tb_dtype_bits(local.dtype), 8);
}

/* In bytes from the start of its buffer. */
static inline int64_t tb_offset_in(const tb_hold *hold, tb_local local) {
    return (intptr_t)local.data - (intptr_t)hold->local.data;
}

/* leases.c: who holds which buffer. */
void tb_begin_core(tb_checker *c);
void tb_end_core(tb_checker *c);
void tb_check_red_zones(tb_checker *c);
tb_local tb_checked_buffer_step(tb_checker *c, const tb_step *step);
/* The buffer of an operand, which must be this core's to use and must hold all of it. */
tb_hold *tb_hold_of(tb_checker *c, tb_local local, const char *role);

/* rules.c: what copies and vector steps ask of their operands. */
void tb_checked_copy(tb_checker *c, const tb_step *step);
/* One row of the pipeline's own copies for a row operator. */
void tb_checked_row(tb_checker *c, const tb_step *copy, int64_t stride);
void tb_checked_vector_step(tb_checker *c, const tb_step *step);

/* shadow.c: which bytes of the UB have been written, and by which step. */
void tb_mark_unwritten(tb_checker *c, char *data, int64_t bytes);
void tb_mark_written(tb_checker *c, tb_hold *hold, tb_local local);
void tb_check_written(tb_checker *c, const tb_hold *hold, tb_local local, const char *role);
const uint8_t *tb_known_writers(tb_checker *c, const tb_hold *hold, tb_local local);

#endif
