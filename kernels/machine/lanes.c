#include "kernels/machine/lanes.h"

enum { MOST_LANES = 128 };

static inline void open_side(tb_ac_core *c, tb_ac_side *side, const tb_ac_operand *o,
                             const char *role) {
    if (o->type == TB_AC_NO_TYPE) {
        *side = (tb_ac_side){.type = TB_AC_NO_TYPE};
        return;
    }
    side->view = tb_ac_open(c, o->local, role, TB_AC_BLOCK);
    side->type = o->type;
    side->bits = tb_ac_bits(o->type);
    side->block_step = (int64_t)o->block_stride * TB_AC_BLOCK;
    side->repeat_step = (int64_t)o->repeat_stride * TB_AC_BLOCK;
}

static uint64_t first_bits(int64_t count) {
    return count <= 0 ? 0 : count >= 64 ? UINT64_MAX : UINT64_MAX >> (64 - count);
}

/* A call that is given a mask leaves it set, and one that is given a count leaves it full. */
static void set_mask(tb_ac_core *c, int64_t width, const tb_ac_lanes *lanes) {
    int64_t length = (int64_t)lanes->mask[0];
    if (lanes->form == TB_AC_BY_COUNT) {
        tb_ac_fill_mask(c);
    } else if (lanes->form == TB_AC_BY_LENGTH && !c->counts) {
        if (length < 0 || length > width)
            tb_ac_fault(c, "out-of-bounds", "a mask covers one repeat of 256 bytes",
                        "the mask is %" PRId64 ", and a repeat has %" PRId64 " elements", length,
                        width);
        c->mask[0] = first_bits(length);
        c->mask[1] = first_bits(length - 64);
    } else if (lanes->form != TB_AC_BY_SET_MASK) {
        c->mask[0] = lanes->mask[0];
        c->mask[1] = lanes->mask[1];
    }
}

static void fit_side(tb_ac_walk *w, tb_ac_side *side, bool by_count) {
    if (!side->view.buffer)
        return;
    int64_t dense = w->width * side->bits / 8;
    if (by_count)
        side->repeat_step = dense;
    else if (side->block_step != TB_AC_BLOCK)
        w->grain = tb_min(w->grain, tb_min(8 * TB_AC_BLOCK / side->bits, w->width));
    else if (side->repeat_step != dense)
        w->grain = tb_min(w->grain, w->width);
}

/* A repeat reaches as far as the last lane that its mask has. */
static void spend(tb_ac_core *c, const tb_ac_walk *w, int widest, bool by_count) {
    int64_t lanes = w->mask[1]   ? 128 - __builtin_clzll(w->mask[1])
                    : w->mask[0] ? 64 - __builtin_clzll(w->mask[0])
                                 : 0;
    const tb_ac_side *sides[] = {&w->to, &w->a, &w->b};
    tb_blocks operands[3] = {0};
    for (int i = 0; i < 3; i++)
        if (sides[i]->view.buffer)
            operands[i] = (tb_blocks){
                sides[i]->view.at / TB_AC_BLOCK, by_count ? 1 : sides[i]->block_step / TB_AC_BLOCK,
                sides[i]->repeat_step / TB_AC_BLOCK,
                (int)tb_ceil_div(tb_min(lanes, w->total) * sides[i]->bits, 8 * TB_AC_BLOCK)};
    tb_ac_spend_repeats(c, w->repeats, widest, operands);
}

void tb_ac_begin_walk(tb_ac_core *c, tb_ac_walk *w, const tb_ac_vector *v, int departures) {
    static const tb_ac_operand none = {.type = TB_AC_NO_TYPE};
    bool two = v->b.type != TB_AC_NO_TYPE && !(departures & TB_AC_OWN_SECOND);
    open_side(c, &w->to, departures & TB_AC_OWN_DESTINATION ? &none : &v->to, "the destination");
    open_side(c, &w->a, &v->a, two ? "the first source" : "the source");
    open_side(c, &w->b, two ? &v->b : &none, "the second source");
    int widest = (int)tb_max(tb_max(w->to.bits, w->a.bits), w->b.bits);
    w->width = widest <= 16 ? MOST_LANES : 8 * TB_AC_REPEAT >> __builtin_ctz(widest);
    bool by_count = v->lanes.form == TB_AC_BY_COUNT;
    bool masked = !(departures & TB_AC_NO_MASK);
    set_mask(c, masked ? w->width : INT64_MAX, &v->lanes);
    if (by_count || (c->counts && masked)) {
        w->total = (int64_t)(by_count ? v->lanes.mask[0] : c->mask[0]);
        w->repeats = (w->total + w->width - 1) >> __builtin_ctz(w->width);
        masked = false;
        if (w->total < 0 || w->total > INT32_MAX)
            tb_ac_fail(c, "out-of-bounds", "a length has gone below 0, or wrapped",
                       "the count is %" PRId64, w->total);
    } else {
        w->repeats = v->lanes.repeats;
        w->total = w->repeats * w->width;
        if (w->repeats < 0 ||
            (w->repeats > TB_AC_MOST_REPEATS && !(departures & TB_AC_ANY_REPEATS)))
            tb_ac_report(c, w->repeats < 0 || w->repeats > UINT16_MAX ? TB_AC_FATAL : TB_AC_FAULT,
                         "out-of-bounds", "split the call, or give it a count",
                         "asks for %" PRId64 " repeats, and an instruction has 0 to %d", w->repeats,
                         TB_AC_MOST_REPEATS);
    }
    uint64_t full[2] = {first_bits(w->width), first_bits(w->width - 64)};
    for (int i = 0; i < 2; i++)
        w->mask[i] = masked ? c->mask[i] & full[i] : full[i];
    bool whole = w->mask[0] == full[0] && w->mask[1] == full[1] && !(departures & TB_AC_BY_REPEAT);
    w->grain = whole ? INT64_C(1) << 62 : w->width;
    fit_side(w, &w->to, by_count);
    fit_side(w, &w->a, by_count);
    fit_side(w, &w->b, by_count);
    w->lane = w->count = 0;
    if (c->timed)
        spend(c, w, widest, by_count);
}

/* The first lane of a repeat, from this one on, whose mask bit is as wanted. */
static int find_lane(const tb_ac_walk *w, int from, bool wanted) {
    for (int word = from / 64; word < 2; word++) {
        uint64_t bits = (wanted ? w->mask[word] : ~w->mask[word]) & ~first_bits(from - 64 * word);
        if (bits)
            return (int)tb_min(64 * word + __builtin_ctzll(bits), w->width);
    }
    return w->width;
}

bool tb_ac_next_run(tb_ac_walk *w) {
    w->lane += w->count;
    if (w->grain > w->width) {
        w->count = w->total - w->lane;
        return w->count > 0;
    }
    while (w->lane < w->total) {
        int own = (int)(w->lane & (w->width - 1)), first = find_lane(w, own, true);
        w->lane += first - own;
        if (first < w->width) {
            int64_t end = tb_min(find_lane(w, first, false), (first | (w->grain - 1)) + 1);
            w->count = tb_min(end - first, w->total - w->lane);
            return true;
        }
    }
    return false;
}

void tb_ac_check_same_type(tb_ac_core *c, const tb_ac_side *first, const tb_ac_side *second) {
    if (first->view.buffer && second->view.buffer && first->type != second->type)
        tb_ac_fail(c, "operand-type", "convert one of them with Cast", "%s is %s, but %s is %s",
                   first->view.role, tb_ac_type_name(first->type), second->view.role,
                   tb_ac_type_name(second->type));
}
