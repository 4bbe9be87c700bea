/* The calls that make each element from the same element of their sources. */
#include "kernels/machine/lanes.h"
#include "kernels/machine/numbers.h"

enum { CHUNK = 256 };

static void check_types(tb_ac_core *c, const tb_ac_walk *w, tb_ac_rounding mode) {
    tb_ac_check_same_type(c, &w->a, &w->b);
    if (tb_ac_row(c)->casts)
        tb_ac_check_cast(c, w->to.type, w->a.type, mode);
    else if (!(tb_ac_row(c)->widens && w->to.type == TB_AC_F32 && w->a.type == TB_AC_F16))
        tb_ac_check_same_type(c, &w->to, w->a.view.buffer ? &w->a : &w->b);
}

static uint8_t unknown_bits(const tb_ac_core *c, const tb_ac_side *side, const char *byte) {
    return byte - c->local < side->view.end ? c->unknown[byte - c->local] : 0xff;
}

/* Masks are combined bit by bit, and a known bit can settle the result alone. So a bit is unknown
 * only if it changes with the sources' unknown bits. */
static void follow_bits(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_formula *f, char *to,
                        const char *a, const char *b) {
    for (int64_t i = 0; i < tb_ac_run_bytes(&w->to, w->count); i++) {
        uint8_t x = unknown_bits(c, &w->a, a + i), y = b ? unknown_bits(c, &w->b, b + i) : 0;
        uint64_t first = (uint8_t)a[i], second = b ? (uint8_t)b[i] : 0, results[4];
        f->call->on_integers(f, results, (uint64_t[]){first, first ^ x, first, first ^ x},
                             (uint64_t[]){second, second, second ^ y, second ^ y}, 4);
        uint8_t unknown =
            (results[0] ^ results[1]) | (results[0] ^ results[2]) | (results[0] ^ results[3]);
        const tb_ac_side *side = x & unknown ? &w->a : &w->b;
        const char *source = x & unknown ? a : b;
        tb_ac_mark(c, to + i - c->local, 1,
                   unknown ? tb_ac_doubt(c, &side->view, source + i - c->local - side->view.at, 1)
                           : 0);
        if (unknown)
            *tb_ac_unknown_to_write(c, to + i - c->local, 1) = unknown;
    }
}

/* An integer times 0 is 0, whatever it was. */
static bool is_zero(tb_ac_core *c, const tb_ac_side *side, const char *data, int64_t i,
                    const tb_ac_formula *f) {
    static const tb_ac_scalar zero;
    int size = tb_ac_size(f->type);
    return !tb_ac_doubt_element(c, side, data, i) &&
           !memcmp(data ? data + i * size : (const char *)&f->scalar, &zero, size);
}

static void follow(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_formula *f, char *to,
                   const char *a, const char *b) {
    const char *old = f->call->reads_dst ? to : NULL;
    uint8_t scalar = a && b ? 0 : tb_ac_doubt_scalar(c, f->type, f->scalar);
    int64_t good = tb_ac_trusted_elements(c, &w->a, a, scalar ? 0 : w->count);
    good = tb_ac_trusted_elements(c, &w->to, old, tb_ac_trusted_elements(c, &w->b, b, good));
    if (good == w->count) {
        tb_ac_mark(c, to - c->local, tb_ac_run_bytes(&w->to, good), 0);
        return;
    }
    if (a && f->call->bitwise) {
        follow_bits(c, w, f, to, a, b);
        return;
    }
    bool by_integer = f->call->multiplies && !tb_ac_is_real(f->type);
    good = tb_round_down(good, CHUNK);
    tb_ac_mark(c, to - c->local, tb_ac_run_bytes(&w->to, good), 0);
    for (int64_t first = good; first < w->count; first += CHUNK) {
        uint8_t origins[CHUNK + 1] = {0};
        int64_t count = tb_min(w->count - first, CHUNK);
        for (int64_t i = 0, e = first; i < count; i++, e++) {
            uint8_t origin = tb_ac_worse(c, tb_ac_doubt_element(c, &w->a, a, e),
                                         tb_ac_doubt_element(c, &w->b, b, e));
            origin = tb_ac_worse(c, origin, tb_ac_doubt_element(c, &w->to, old, e));
            if (!(origin && by_integer &&
                  (is_zero(c, &w->a, a, e, f) || is_zero(c, &w->b, b, e, f))))
                origins[i] = tb_ac_worse(c, origin, scalar);
        }
        for (int64_t i = 0, end = 0; i < count; i = end) {
            while (end < count && origins[end] == origins[i])
                end++;
            int64_t at = (first + i) * w->to.bits / 8;
            tb_ac_mark(c, to - c->local + at, tb_ac_run_bytes(&w->to, first + end) - at,
                       origins[i]);
        }
    }
}

static tb_ac_formula formula_of(tb_ac_call call, const tb_ac_vector *v) {
    return (tb_ac_formula){&tb_ac_calls[call], v->to.type,
                           v->a.type == TB_AC_NO_TYPE ? v->to.type : v->a.type, v->scalar, v->mode};
}

void tb_ac_map(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v, 0);
    if (c->checked) {
        check_types(c, &w, v->mode);
        tb_ac_check_overlap(c, &w, &w.a);
        tb_ac_check_overlap(c, &w, &w.b);
    }
    tb_ac_formula f = formula_of(c->site.call, v);
    while (tb_ac_next_run(&w)) {
        char *to = tb_ac_run_in(c, &w, &w.to, true);
        const char *a = tb_ac_source(c, &w, &w.a), *b = tb_ac_source(c, &w, &w.b);
        if (c->shadowed)
            follow(c, &w, &f, to, a, b);
        if (c->has_data)
            tb_ac_compute(c, &f, to, a, b, w.count);
    }
    if (f.call->estimates)
        c->estimate = c->site;
    if (f.call->spoils_tmp) {
        int64_t bytes = tb_ac_run_bytes(&w.to, w.total);
        const tb_ac_side *source = w.a.view.buffer ? &w.a : &w.b;
        tb_ac_use_scratch(c, v->extra, tb_ac_scratch_to_map(bytes),
                          tb_ac_bursts(&w.to.view, 1, bytes, 0),
                          tb_ac_bursts(&source->view, 1, bytes, 0));
    }
}

static TB_AC_APART void run_by_row(tb_ac_site site, const tb_ac_vector *v) {
    tb_ac_core *c = tb_ac_begin(site, formula_of(site.call, v).type);
    tb_ac_row(c)->run(c, v);
}

static const char *start_of(const tb_ac_core *c, const tb_ac_operand *source) {
    return source->type == TB_AC_NO_TYPE ? NULL : c->local + source->local.at;
}

void tb_ac_vector_call(tb_ac_site site, const tb_ac_vector *v) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_running;
    int64_t count = (int64_t)v->lanes.mask[0];
    if (c->checked || v->lanes.form != TB_AC_BY_COUNT || count <= 0 ||
        !tb_ac_calls[site.call].compute) {
        run_by_row(site, v);
        return;
    }
    tb_ac_fill_mask(c);
    tb_ac_formula f = formula_of(site.call, v);
    tb_ac_compute(c, &f, c->local + v->to.local.at, start_of(c, &v->a), start_of(c, &v->b), count);
}

void tb_ac_sequence(tb_ac_core *c, const tb_ac_vector *v) {
    double first, step;
    c->loops->cast(&first, TB_F64, &v->scalar, (tb_dtype)v->to.type, 1);
    c->loops->cast(&step, TB_F64, &v->mode, (tb_dtype)v->to.type, 1);
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v, TB_AC_BY_REPEAT);
    while (tb_ac_next_run(&w)) {
        char *to = tb_ac_run_in(c, &w, &w.to, true);
        double values[CHUNK];
        for (int i = 0; i < w.count; i++)
            values[i] = first + step * (double)(w.lane + i);
        c->loops->cast(to, (tb_dtype)w.to.type, values, TB_F64, w.count);
        tb_ac_mark(c, to - c->local, tb_ac_run_bytes(&w.to, w.count), 0);
    }
}
