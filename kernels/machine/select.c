/* Compare, which makes a bit of each element, and Select, which chooses by those bits. */
#include "kernels/machine/lanes.h"
#include "kernels/simd/step.h"
#include "kernels/tensor/reference.h"

enum { REUSES_BITS = 0, FROM_TWO_TENSORS = 2, EQUAL = 2, SELECT_SCRATCH = 8 << 10 };

static tb_local as_local(const char *data, int64_t count, tb_dtype dtype) {
    return (tb_local){(char *)data, count, dtype, 0};
}

/* Bytes are set whole, unless the run starts or ends inside one. */
static void compare_run(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_vector *v, int64_t to,
                        const char *a, const char *b) {
    static const tb_relation relations[] = {TB_LT, TB_GT, TB_EQ, TB_LE, TB_GE, TB_NE};
    tb_dtype dtype = (tb_dtype)w->a.type;
    uint8_t made[TB_AC_BLOCK], *bits = (uint8_t *)c->local + to;
    c->loops->step(&(tb_step){TB_COMPARE, relations[v->mode % 6],
                              .to = as_local((char *)made, w->count, TB_MASK),
                              .a = as_local(a, w->count, dtype), .b = as_local(b, w->count, dtype),
                              .scalar = b ? (tb_value){0} : tb_decode(dtype, &v->scalar)});
    int64_t i = 0;
    for (; w->lane % 8 == 0 && i + 8 <= w->count; i += 8)
        bits[(w->lane + i) / 8] = made[i / 8];
    for (int64_t bit = w->lane + i; i < w->count; i++, bit++)
        bits[bit / 8] = (bits[bit / 8] & ~(1 << bit % 8)) | (made[i / 8] >> i % 8 & 1) << bit % 8;
}

static void follow_compare(tb_ac_core *c, const tb_ac_walk *w, int64_t to, const char *a,
                           const char *b) {
    int64_t good =
        tb_ac_trusted_elements(c, &w->b, b, tb_ac_trusted_elements(c, &w->a, a, w->count));
    good = w->lane % 8 ? 0 : tb_round_down(good, 8);
    tb_ac_mark(c, to + w->lane / 8, good / 8, 0);
    for (int64_t i = good; i < w->count; i++)
        tb_ac_mark_bit(c, to, w->lane + i,
                       tb_ac_worse(c, tb_ac_doubt_element(c, &w->a, a, i),
                                   tb_ac_doubt_element(c, &w->b, b, i)));
}

void tb_ac_compare(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_view to = tb_ac_open(c, v->to.local, "the destination", TB_AC_BLOCK);
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v, TB_AC_OWN_DESTINATION | TB_AC_NO_MASK | TB_AC_BY_REPEAT);
    tb_ac_check_same_type(c, &w.a, &w.b);
    if (!tb_ac_is_real(w.a.type) && v->mode != EQUAL)
        tb_ac_require(c, TB_ORDERS_INTEGERS, "comparison of integers but EQ",
                      "take Min or Max first, and compare the result by EQ");
    tb_ac_use(c, &to, 0, tb_ceil_div(w.total, 8), true);
    while (tb_ac_next_run(&w)) {
        const char *a = tb_ac_run_in(c, &w, &w.a, false), *b = tb_ac_source(c, &w, &w.b);
        if (c->shadowed)
            follow_compare(c, &w, to.at, a, b);
        if (c->has_data)
            compare_run(c, &w, v, to.at, a, b);
    }
    if (!c->shadowed || w.total % w.width == 0 || !c->target->generation->whole_repeats)
        return;
    uint8_t origin = tb_ac_origin_here(c, TB_AC_PART_OF_A_REPEAT,
                                       "compares %" PRId64 " %s, and the chip compares only whole "
                                       "repeats of %d",
                                       w.total, tb_ac_type_name(w.a.type), w.width);
    for (int64_t bit = tb_round_down(w.total, w.width); bit < w.total; bit++)
        tb_ac_mark_bit(c, to.at, bit, origin);
}

/* Reusing the first repeat's bits is suspect if the tensor holds other bits for this repeat. */
static uint8_t doubt_reuse(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_view *bits) {
    int64_t bytes = w->width / 8, own = w->lane / w->width * bytes;
    if (!own)
        return 0;
    uint8_t origin = tb_ac_origin_here(
        c, TB_AC_STALE_MASK, "VSEL_CMPMASK_SPR uses the first %d mask bits again for element %d on",
        w->width, w->width);
    if (bits->at + own < bits->end && (!c->unknown[bits->at + own] || c->marks[bits->at + own]) &&
        memcmp(c->local + bits->at, c->local + bits->at + own,
               tb_min(bytes, bits->end - bits->at - own)) != 0) {
        tb_diagnostic d = tb_ac_explain(c->run, origin);
        tb_ac_warn(c, d.fault.name, d.hint, "%s", strchr(d.fault.detail.message, ' ') + 1);
    }
    return origin;
}

static void follow_select(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_vector *v,
                          const tb_ac_view *bits, int64_t bit, char *const runs[3]) {
    uint8_t stale = v->mode == REUSES_BITS ? doubt_reuse(c, w, bits) : 0;
    uint8_t scalar = runs[2] ? 0 : tb_ac_doubt_scalar(c, w->to.type, v->scalar);
    int64_t bytes = (bit + w->count + 7) / 8 - bit / 8, size = w->to.bits / 8;
    if (!scalar && tb_ac_trusted(c, bits, bit / 8, bytes) == bytes &&
        tb_ac_trusted_elements(c, &w->a, runs[1], w->count) == w->count &&
        tb_ac_trusted_elements(c, &w->b, runs[2], w->count) == w->count) {
        tb_ac_mark(c, runs[0] - c->local, w->count * size, stale);
        return;
    }
    for (int64_t i = 0; i < w->count; i++, bit++) {
        bool first = c->local[bits->at + bit / 8] >> bit % 8 & 1;
        uint8_t origin = first     ? tb_ac_doubt_element(c, &w->a, runs[1], i)
                         : runs[2] ? tb_ac_doubt_element(c, &w->b, runs[2], i)
                                   : scalar;
        origin = tb_ac_worse(c, tb_ac_doubt_bit(c, bits, bit), origin);
        tb_ac_mark(c, runs[0] - c->local + i * size, size, tb_ac_worse(c, origin, stale));
    }
}

static void select_run(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_vector *v, const char *bits,
                       int64_t bit, char *const runs[3]) {
    int size = w->to.bits / 8;
    if (bit % 8) {
        for (int64_t i = 0; i < w->count; i++, bit++) {
            const char *from = runs[bits[bit / 8] >> bit % 8 & 1 ? 1 : 2];
            memmove(c->local + (runs[0] - c->local) + i * size,
                    from ? from + i * size : (const char *)&v->scalar, size);
        }
        return;
    }
    tb_dtype dtype = size == 1 ? TB_U8 : size == 2 ? TB_U16 : size == 4 ? TB_U32 : TB_U64;
    c->loops->step(&(tb_step){
        runs[2] ? TB_SELECT : TB_SELECTS, .to = as_local(runs[0], w->count, dtype),
        .a = as_local(runs[1], w->count, dtype), .b = as_local(runs[2], w->count, dtype),
        .mask = as_local(bits + bit / 8, w->count, TB_MASK), .scalar = tb_int((int64_t)v->scalar)});
}

void tb_ac_select(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_view bits = tb_ac_open(c, v->extra, "the mask", TB_AC_BLOCK);
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v, v->mode == REUSES_BITS ? TB_AC_BY_REPEAT : 0);
    tb_ac_check_same_type(c, &w.to, &w.a);
    tb_ac_check_same_type(c, &w.to, &w.b);
    if (v->mode == FROM_TWO_TENSORS)
        tb_ac_require(c, TB_SELECTS_TENSORS, "VSEL_TENSOR_TENSOR_MODE",
                      "use VSEL_CMPMASK_SPR for each repeat");
    int64_t spare = c->memories[TB_UB].bytes - c->memories[TB_UB].used;
    if (v->mode != REUSES_BITS && spare < SELECT_SCRATCH)
        tb_ac_warn(c, "ub-overflow", "leave 8 KiB of the UB free",
                   "this mode may need %d spare bytes of UB, and %" PRId64 " are left",
                   SELECT_SCRATCH, spare);
    while (tb_ac_next_run(&w)) {
        char *const runs[] = {tb_ac_run_in(c, &w, &w.to, true), tb_ac_run_in(c, &w, &w.a, false),
                              tb_ac_source(c, &w, &w.b)};
        int64_t bit = v->mode == REUSES_BITS ? w.lane % w.width : w.lane;
        tb_ac_use(c, &bits, bit / 8, (bit + w.count + 7) / 8 - bit / 8, false);
        if (c->shadowed)
            follow_select(c, &w, v, &bits, bit, runs);
        if (c->has_data)
            select_run(c, &w, v, c->local + bits.at, bit, runs);
    }
}
