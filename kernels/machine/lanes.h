/* Turns a vector call's mask, repeats and strides into runs of elements that are contiguous in
 * every operand. */
#ifndef KERNELS_MACHINE_LANES_H
#define KERNELS_MACHINE_LANES_H

#include "kernels/machine/core.h"

typedef struct {
    tb_ac_view view; /* its buffer is 0 where the call has no such operand */
    tb_ac_type type;
    int bits;                        /* of an element */
    int64_t block_step, repeat_step; /* in bytes */
} tb_ac_side;

typedef struct {
    tb_ac_side to, a, b;
    int width; /* elements in a repeat */
    int64_t repeats;
    int64_t total; /* lanes in all, masked or not; the last repeat may be short */
    uint64_t mask[2];
    int64_t grain; /* no run crosses a multiple of this many lanes */

    /* The current run. Lanes are numbered on through the repeats. */
    int64_t lane, count;
} tb_ac_walk;

/* How a call departs from the usual. */
enum {
    TB_AC_OWN_DESTINATION = 1, /* the caller opens and addresses it */
    TB_AC_OWN_SECOND = 2,
    TB_AC_ANY_REPEATS = 4,
    TB_AC_NO_MASK = 8,
    TB_AC_BY_REPEAT = 16 /* no run crosses into another repeat */
};

/* Opens the operands, and times the call. */
void tb_ac_begin_walk(tb_ac_core *c, tb_ac_walk *w, const tb_ac_vector *v, int departures);
bool tb_ac_next_run(tb_ac_walk *w);

/* From the side's start, in bytes. */
static inline int64_t tb_ac_offset(const tb_ac_walk *w, const tb_ac_side *side, int64_t lane) {
    if (!lane)
        return 0;
    int64_t bit = (lane & (w->width - 1)) * side->bits;
    return (lane >> __builtin_ctz(w->width)) * side->repeat_step +
           bit / (8 * TB_AC_BLOCK) * side->block_step + bit / 8 % TB_AC_BLOCK;
}

static inline int64_t tb_ac_run_bytes(const tb_ac_side *side, int64_t count) {
    return (count * side->bits + 7) / 8;
}

/* Where the current run lies in this side. Notes the use. */
__attribute__((returns_nonnull)) static inline char *
tb_ac_run_in(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_side *side, bool writes) {
    int64_t offset = tb_ac_offset(w, side, w->lane);
    if (c->checked)
        tb_ac_use(c, &side->view, offset, tb_ac_run_bytes(side, w->count), writes);
    return c->local + side->view.at + offset;
}

/* The same for a source that the call may lack, which gives NULL. */
static inline char *tb_ac_source(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_side *side) {
    return side->view.buffer ? tb_ac_run_in(c, w, side, false) : NULL;
}

/* The doubt about element i of a run that starts at `data`. */
static inline uint8_t tb_ac_doubt_element(tb_ac_core *c, const tb_ac_side *side, const char *data,
                                          int64_t i) {
    return data ? tb_ac_doubt(c, &side->view, data - c->local - side->view.at + i * side->bits / 8,
                              tb_ac_run_bytes(side, 1))
                : 0;
}

/* How many of its first `count` elements can be trusted. */
static inline int64_t tb_ac_trusted_elements(const tb_ac_core *c, const tb_ac_side *side,
                                             const char *data, int64_t count) {
    if (!data)
        return count;
    int64_t offset = data - c->local - side->view.at;
    int64_t bytes = tb_ac_trusted(c, &side->view, offset, tb_ac_run_bytes(side, count));
    return tb_min(count, 8 * bytes >> __builtin_ctz(side->bits));
}

void tb_ac_check_overlap(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_side *source);
void tb_ac_check_same_type(tb_ac_core *c, const tb_ac_side *first, const tb_ac_side *second);

#endif
