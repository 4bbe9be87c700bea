/* Where a vector call's destination may lie over a source. Within a repeat they must coincide or be
 * disjoint, and no repeat may read an earlier one's result. */
#include <stdlib.h>

#include "kernels/machine/lanes.h"

enum { BLOCKS = TB_AC_REPEAT / TB_AC_BLOCK };

static int64_t span_of_repeat(const tb_ac_walk *w, const tb_ac_side *side) {
    return tb_ac_offset(w, side, w->width - 1) + tb_ac_run_bytes(side, 1);
}

static int64_t end_of(const tb_ac_walk *w, const tb_ac_side *side) {
    return side->view.at + (w->grain > w->width
                                ? tb_ac_run_bytes(side, w->total)
                                : (w->repeats - 1) * side->repeat_step + span_of_repeat(w, side));
}

static void check_contiguous(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_side *source) {
    int64_t ahead = w->to.view.at - source->view.at, written = tb_ac_run_bytes(&w->to, w->total);
    int64_t gain = (w->repeats - 1) * (w->to.repeat_step - source->repeat_step);
    if (ahead + tb_max(gain, 0) <=
            (ahead && w->to.bits == source->bits ? -tb_min(w->to.repeat_step, written) : 0) ||
        (w->repeats == 1 && w->to.bits != source->bits))
        return;
    tb_ac_fault(c, "overlap",
                "write to another tensor, or exactly over a source that is no narrower",
                "the destination and %s overlap, and start %" PRId64 " bytes apart",
                source->view.role, tb_max(ahead, -ahead));
}

/* The block of this side that holds a part of the call, counted from the destination's start; or
 * -1 if the part is masked off, or lies elsewhere. A part is an eighth of a repeat. */
static int64_t block_of(const tb_ac_walk *w, const tb_ac_side *side, int64_t part, int64_t blocks) {
    int lanes = w->width / BLOCKS, own = (int)(part % BLOCKS) * lanes;
    if (part * lanes >= w->total || !(w->mask[own / 64] >> own % 64 & ((1U << lanes) - 1)))
        return -1;
    int64_t at = side->view.at + tb_ac_offset(w, side, part * lanes) - w->to.view.at;
    return at >= 0 && at / TB_AC_BLOCK < blocks ? at / TB_AC_BLOCK : -1;
}

typedef enum { APART, WITHIN_REPEAT, ACROSS_REPEATS } clash;

/* `writers` has 1 + the part that last wrote each block. */
static clash find_clash(const tb_ac_walk *w, const tb_ac_side *source, int32_t *writers,
                        int64_t blocks) {
    clash found = APART;
    for (int32_t first = 0; first < BLOCKS * w->repeats; first += BLOCKS) {
        int64_t read[BLOCKS], written[BLOCKS];
        for (int i = 0; i < BLOCKS; i++) {
            read[i] = block_of(w, source, first + i, blocks);
            written[i] = block_of(w, &w->to, first + i, blocks);
            found = read[i] >= 0 && writers[read[i]] ? ACROSS_REPEATS : found;
        }
        for (int i = 0; i < BLOCKS; i++)
            if (written[i] >= 0)
                writers[written[i]] = first + i + 1;
        for (int i = 0; i < BLOCKS && source->bits == w->to.bits; i++)
            if (read[i] >= 0 && read[i] != written[i] && writers[read[i]] > first)
                return WITHIN_REPEAT;
    }
    return found;
}

static void check_strided(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_side *source) {
    const tb_ac_side *to = &w->to;
    if (to->view.at == source->view.at && to->bits == source->bits &&
        to->block_step == source->block_step && to->repeat_step == source->repeat_step &&
        (w->repeats == 1 || to->repeat_step >= span_of_repeat(w, to)))
        return;
    int64_t bytes = end_of(w, to) - to->view.at, blocks = tb_ceil_div(bytes, TB_AC_BLOCK);
    if (bytes > c->memories[to->view.memory].bytes) /* a fault of its own */
        return;
    int32_t *writers = tb_ac_zeroed(c, blocks, sizeof *writers);
    clash found = find_clash(w, source, writers, blocks);
    free(writers);
    bool accumulates = tb_ac_row(c)->accumulates && !(to->repeat_step && source->repeat_step);
    if (found == WITHIN_REPEAT)
        tb_ac_fault(c, "overlap", "write to another tensor, or give both the same strides",
                    "within a repeat, the destination covers other blocks of %s",
                    source->view.role);
    else if (found == ACROSS_REPEATS && !(accumulates && source == &w->b))
        tb_ac_fault_or_warn(c, !accumulates, "overlap",
                            accumulates ? "only the second source is documented to accumulate"
                                        : "write to another tensor, or make a call of each repeat",
                            "a repeat reads from %s what an earlier repeat has written",
                            source->view.role);
}

void tb_ac_check_overlap(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_side *source) {
    if (source->view.buffer != w->to.view.buffer || !w->total ||
        w->to.view.at >= end_of(w, source) || source->view.at >= end_of(w, &w->to))
        return;
    const tb_ac_call_info *call = tb_ac_row(c);
    if (call->in_place == TB_AC_WRONG)
        tb_ac_fault(c, "overlap", "write to another tensor", "does not work in place");
    else if (w->grain > w->width)
        check_contiguous(c, w, source);
    else
        check_strided(c, w, source);
    if (call->spoils_tmp && call->in_place == TB_AC_USUAL)
        tb_ac_warn(c, "overlap", "write to another tensor", "may not work in place");
}
