/* Reductions. Sums add neighbours as a tree and round at each level, as the chip does. */
#include <math.h>

#include "kernels/machine/lanes.h"
#include "kernels/machine/numbers.h"

enum { MOST_LANES = 128 };
enum { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

typedef struct {
    int64_t index; /* negative while there is no element */
    float value;
    uint8_t origin;
} result;

/* One repeat, with its masked lanes at 0. */
typedef struct {
    int64_t number;
    float values[MOST_LANES];
    bool present[MOST_LANES];
    uint8_t origins[MOST_LANES];
} repeat;

/* Filler repeats an element, which changes no extreme. */
static uint8_t matters(const tb_ac_core *c, tb_ac_goal g, uint8_t origin) {
    return g != TB_AC_SUM && origin && c->run->origins[origin].kind == TB_AC_FILLER ? 0 : origin;
}

/* Takes the runs of the walk's next repeat. `more` says whether the walk is at one. */
static void load_repeat(tb_ac_core *c, tb_ac_walk *w, bool *more, repeat *r) {
    memset(r, 0, sizeof *r);
    r->number = w->lane / w->width;
    for (; *more && w->lane / w->width == r->number; *more = tb_ac_next_run(w)) {
        const char *data = tb_ac_run_in(c, w, &w->a, false);
        int64_t lane = w->lane % w->width;
        tb_ac_load_floats(c, r->values + lane, w->a.type, data, w->count);
        memset(r->present + lane, true, w->count);
        int64_t good = c->shadowed ? tb_ac_trusted_elements(c, &w->a, data, w->count) : w->count;
        for (int64_t i = good; i < w->count; i++)
            r->origins[lane + i] = tb_ac_doubt_element(c, &w->a, data, i);
    }
}

static void round_sums(const tb_ac_core *c, tb_ac_type type, float *sums, int count) {
    uint16_t halves[MOST_LANES];
    if (type != TB_AC_F16)
        return;
    for (int i = 0; i < count; i++)
        if (isfinite(sums[i]) && fabsf(sums[i]) > tb_ac_largest(type))
            sums[i] = copysignf(tb_ac_largest(type), sums[i]);
    tb_ac_store_floats(c, halves, type, sums, count);
    tb_ac_load_floats(c, sums, type, halves, count);
}

/* The first of equals wins, and so does the first NaN. */
static void keep_better(tb_ac_goal g, result *best, float value, int64_t index) {
    if (best->index < 0 ||
        (!isnan(best->value) && !(g == TB_AC_MOST ? value <= best->value : value >= best->value))) {
        best->value = value;
        best->index = index;
    }
}

/* One result for each `group` lanes. */
static void reduce_groups(const tb_ac_core *c, const tb_ac_walk *w, tb_ac_goal g, repeat *r,
                          int group, result *results) {
    for (int k = 0; k < w->width / group; k++) {
        result *own = &results[k];
        *own = (result){.index = -1};
        for (int lane = k * group; lane < (k + 1) * group; lane++) {
            if (r->origins[lane])
                own->origin = tb_ac_worse(c, own->origin, matters(c, g, r->origins[lane]));
            if (r->present[lane] && (g != TB_AC_SUM || own->index < 0))
                keep_better(g, own, r->values[lane], lane);
        }
    }
    if (g != TB_AC_SUM)
        return;
    for (int count = w->width / 2; count >= w->width / group; count /= 2) {
        for (int i = 0; i < count; i++)
            r->values[i] = r->values[2 * i] + r->values[2 * i + 1];
        round_sums(c, w->a.type, r->values, count);
    }
    for (int k = 0; k < w->width / group; k++)
        results[k].value = r->values[k];
}

static int64_t result_bytes(tb_ac_type type, int order) {
    return order == ONLY_INDEX ? 4 : tb_ac_size(type) * (order == ONLY_VALUE ? 1 : 2);
}

static void store(tb_ac_core *c, const tb_ac_view *to, int64_t offset, tb_ac_type type, int order,
                  result r) {
    int size = tb_ac_size(type);
    int64_t bytes = result_bytes(type, order);
    tb_ac_use(c, to, offset, bytes, true);
    char *at = c->local + to->at + offset;
    if (order != ONLY_INDEX)
        tb_ac_store_floats(c, at + (order == INDEX_VALUE ? size : 0), type, &r.value, 1);
    if (order != ONLY_VALUE)
        memcpy(at + (order == VALUE_INDEX ? size : 0), &r.index, order == ONLY_INDEX ? 4 : size);
    tb_ac_mark(c, to->at + offset, bytes, r.origin);
}

static void use_work(tb_ac_core *c, const tb_ac_walk *w, const tb_ac_vector *v, tb_ac_goal g) {
    tb_ac_view work = tb_ac_open(c, v->b.local, "the work tensor", 1);
    int64_t bytes = w->repeats * tb_ac_size(w->a.type) * (g == TB_AC_SUM ? 1 : 2);
    if (w->repeats > 1 && work.at + bytes > work.end)
        tb_ac_fault(c, "buffer-too-small", "give it room for every repeat's result",
                    "the work tensor needs %" PRId64 " bytes for %" PRId64
                    " repeats, and has %" PRId64,
                    bytes, w->repeats, work.end - work.at);
    if (w->repeats > 1)
        tb_ac_spoil(c, &work, bytes);
}

/* Joins sums of 1, 2, 4, ... repeats as a binary counter does, which makes a tree. */
static void add_to_tree(const tb_ac_core *c, tb_ac_type type, float *levels, int64_t before,
                        float sum) {
    int level = 0;
    for (; before >> level & 1; level++) {
        sum += levels[level];
        levels[level] = 0;
        round_sums(c, type, &sum, 1);
    }
    levels[level] = sum;
}

static result reduce_all(tb_ac_core *c, tb_ac_walk *w, tb_ac_goal g, bool as_tree) {
    result total = {.index = -1}, part;
    float levels[32] = {0};
    repeat r;
    for (bool more = tb_ac_next_run(w); more;) {
        load_repeat(c, w, &more, &r);
        reduce_groups(c, w, g, &r, w->width, &part);
        total.origin = tb_ac_worse(c, total.origin, part.origin);
        if (g != TB_AC_SUM)
            keep_better(g, &total, part.value, r.number * w->width + part.index);
        else if (as_tree)
            add_to_tree(c, w->a.type, levels, r.number, part.value);
        else
            total.value += part.value;
    }
    for (int level = 0; g == TB_AC_SUM && level < 32; level++)
        total.value += levels[level];
    if (g == TB_AC_SUM)
        round_sums(c, w->a.type, &total.value, 1);
    return total;
}

/* `b` is the work tensor, and to.repeat_stride counts results. */
void tb_ac_reduce(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_goal g = tb_ac_row(c)->goal;
    int scope = tb_ac_row(c)->scope, order = (int)v->mode;
    bool to_one = scope == TB_AC_OVER_ALL;
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v,
                     TB_AC_OWN_DESTINATION | TB_AC_OWN_SECOND | TB_AC_BY_REPEAT |
                         (to_one ? TB_AC_ANY_REPEATS : 0));
    int group = scope == TB_AC_OVER_PAIR ? 2 : scope == TB_AC_OVER_BLOCK ? w.width / 8 : w.width;
    int64_t bytes = result_bytes(w.a.type, order), unit = bytes * (w.width / group);
    tb_ac_view to = tb_ac_open(c, v->to.local, "the destination", (int)tb_min(unit, TB_AC_BLOCK));
    result total = {.index = -1};
    if (to_one) {
        total = reduce_all(c, &w, g,
                           v->lanes.form != TB_AC_BY_COUNT || !c->target->generation->sums_in_turn);
        if (c->checked)
            use_work(c, &w, v, g);
        if (w.total)
            store(c, &to, 0, w.a.type, order, total);
    }
    repeat r;
    result results[MOST_LANES / 2] = {{0}};
    for (bool more = !to_one && tb_ac_next_run(&w); more;) {
        load_repeat(c, &w, &more, &r);
        reduce_groups(c, &w, g, &r, group, results);
        for (int k = 0; k < w.width / group; k++)
            if (results[k].index >= 0)
                store(c, &to, r.number * v->to.repeat_stride * unit + k * bytes, w.a.type, order,
                      results[k]);
        total.origin = tb_ac_worse(c, total.origin, results[0].origin);
        if (g != TB_AC_SUM)
            keep_better(g, &total, results[0].value, r.number * w.width + results[0].index);
    }
    if (g == TB_AC_SUM && !(to_one && v->lanes.form == TB_AC_BY_COUNT))
        return;
    struct tb_ac_register *kept = g == TB_AC_SUM ? &c->sum : &c->extreme;
    tb_ac_store_floats(c, kept->bytes, w.a.type, &total.value, 1);
    memcpy(kept->bytes + tb_ac_size(w.a.type), &total.index, 4);
    kept->origin = total.origin;
}

const void *tb_ac_last_reduction(tb_ac_site site) {
    tb_ac_core *c = tb_ac_enter(site);
    const struct tb_ac_register *kept = site.call == TB_AC_GetAccVal ? &c->sum : &c->extreme;
    if (c->checked) {
        tb_await(&c->timeline, TB_PIPE_V);
        tb_ac_take(c, kept->origin, kept->bytes, TB_AC_F32, -1);
    }
    return kept->bytes;
}

/* Elements from `first` on of one row, which may be a column of the tensor. */
static uint8_t load_row(tb_ac_core *c, const tb_ac_rows *m, const tb_ac_view *from, int64_t row,
                        int64_t first, int64_t count, float *values) {
    int64_t size = tb_ac_size(m->type), run = m->from.column_step == 1 ? count : 1;
    uint8_t origin = 0;
    for (int64_t i = 0; i < count; i += run) {
        int64_t offset = (row * m->from.row_step + (first + i) * m->from.column_step) * size;
        tb_ac_use(c, from, offset, run * size, false);
        tb_ac_load_floats(c, values + i, m->type, c->local + from->at + offset, run);
        origin = tb_ac_worse(c, origin, tb_ac_doubt(c, from, offset, run * size));
    }
    return origin;
}

/* With a shift, sums exp(x - shift). */
static result reduce_row(tb_ac_core *c, const tb_ac_rows *m, const tb_ac_view *from, int64_t row,
                         tb_ac_goal g, const float *shift) {
    result r = {.index = -1};
    double sum = 0;
    for (int64_t first = 0; first < m->columns; first += MOST_LANES) {
        float values[MOST_LANES];
        int64_t count = tb_min(m->columns - first, MOST_LANES);
        r.origin = tb_ac_worse(c, r.origin,
                               matters(c, g, load_row(c, m, from, row, first, count, values)));
        for (int i = 0; i < count; i++)
            if (g == TB_AC_SUM)
                sum += shift ? expf(values[i] - *shift) : values[i];
            else
                keep_better(g, &r, values[i], first + i);
    }
    r.value = g == TB_AC_SUM ? (float)sum : r.value;
    return r;
}

static void fill_block(tb_ac_core *c, tb_ac_local local, const char *role, int64_t row,
                       tb_ac_type type, result r) {
    if (!local.buffer)
        return;
    tb_ac_view to = tb_ac_open(c, local, role, TB_AC_BLOCK);
    for (int64_t at = 0; at < TB_AC_BLOCK; at += tb_ac_size(type))
        store(c, &to, row * TB_AC_BLOCK + at, type, ONLY_VALUE, r);
}

static void softmax_row(tb_ac_core *c, const tb_ac_rows *m, const tb_ac_view *to,
                        const tb_ac_view *from, int64_t row, tb_ac_local sums, tb_ac_local maxima) {
    result most = reduce_row(c, m, from, row, TB_AC_MOST, NULL);
    result sum = reduce_row(c, m, from, row, TB_AC_SUM, &most.value);
    int size = tb_ac_size(m->type);
    for (int64_t first = 0; first < m->columns; first += MOST_LANES) {
        float values[MOST_LANES];
        int64_t count = tb_min(m->columns - first, MOST_LANES);
        int64_t offset = (row * m->to.row_step + first) * size;
        load_row(c, m, from, row, first, count, values);
        for (int i = 0; i < count; i++)
            values[i] = expf(values[i] - most.value) / sum.value;
        tb_ac_use(c, to, offset, count * size, true);
        tb_ac_store_floats(c, c->local + to->at + offset, m->type, values, count);
        tb_ac_mark(c, to->at + offset, count * size, sum.origin);
    }
    fill_block(c, sums, "the sums", row, m->type, sum);
    fill_block(c, maxima, "the maxima", row, m->type, most);
}

/* Rows that are columns of the tensor are taken side by side. */
static tb_ac_view open_rows(tb_ac_core *c, const tb_ac_rows *m) {
    tb_ac_view from = tb_ac_open(c, m->from.local, "the source", TB_AC_BLOCK);
    int64_t size = tb_ac_size(m->type);
    tb_ac_spend(c,
                m->from.column_step == 1
                    ? tb_ac_bursts(&from, m->rows, m->columns * size, m->from.row_step * size)
                    : tb_ac_bursts(&from, m->columns, m->rows * size, m->from.column_step * size));
    return from;
}

void tb_ac_softmax(tb_ac_site site, const tb_ac_rows *m, tb_ac_local sums, tb_ac_local maxima,
                   tb_ac_local tmp) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_begin(site, m->type);
    tb_ac_view to = tb_ac_open(c, m->to.local, "the destination", tb_ac_size(m->type));
    tb_ac_view from = open_rows(c, m);
    if (!m->rows && !m->columns)
        tb_ac_give_up(c, "unsupported", "pass a SoftMaxShapeInfo, or the host's SoftMaxTiling",
                      "tilebench finds no shape in the arguments, nor from SetShapeInfo");
    for (int64_t row = 0; row < m->rows; row++)
        softmax_row(c, m, &to, &from, row, sums, maxima);
    int64_t bytes = m->rows * m->from.row_step * tb_ac_size(m->type);
    tb_ac_use_scratch(c, tmp, tb_ac_scratch_to_map(bytes), tb_ac_bursts(&to, 1, bytes, 0),
                      tb_ac_bursts(&from, 1, bytes, 0));
}

void tb_ac_reduce_rows(tb_ac_site site, const tb_ac_rows *m) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_begin(site, m->type);
    const tb_ac_call_info *call = tb_ac_row(c);
    int size = tb_ac_size(m->type);
    tb_ac_view to = tb_ac_open(c, m->to.local, "the destination", size), from = open_rows(c, m);
    if (call->scope == TB_AC_OVER_PADDED_ROW && m->rows > 1 &&
        m->from.row_step * size % TB_AC_BLOCK)
        tb_ac_fault(c, "unaligned", "pad each row, and give its real length as n",
                    "inner is %" PRId64 " %s, which is not whole blocks", m->from.row_step,
                    tb_ac_type_name(m->type));
    for (int64_t row = 0; row < m->rows; row++) {
        result r = reduce_row(c, m, &from, row, call->goal, NULL);
        r.value /= call->averages ? (float)m->columns : 1;
        store(c, &to, row * size, m->type, ONLY_VALUE, r);
    }
    if (call->scope == TB_AC_OVER_PADDED_ROW && m->columns * size > TB_AC_REPEAT)
        tb_ac_use_scratch(c, m->tmp, tb_ac_scratch_to_sum(m->columns, size),
                          tb_ac_bursts(&to, 1, m->rows * size, 0),
                          tb_ac_bursts(&from, 1, m->rows * m->from.row_step * size, 0));
}
