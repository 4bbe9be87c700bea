/* The high-level calls that work row by row. They sum in double, and round once. */
#include <math.h>

#include "kernels/machine/numbers.h"

/* Elements of one operand, whose access has been checked. */
typedef struct {
    tb_ac_view view;
    tb_ac_type type;
    int64_t offset, step, count; /* the first two in bytes */
} line;

/* With the worst doubt of what it was made from. */
typedef struct {
    double value;
    uint8_t origin;
} number;

static line open_line(tb_ac_core *c, tb_ac_matrix m, tb_ac_type type, int64_t row, int64_t count,
                      bool writes) {
    int64_t size = tb_ac_size(type), run = m.column_step == 1 ? count : 1;
    line l = {tb_ac_open(c, m.local, writes ? "a destination" : "a source", TB_AC_BLOCK), type,
              row * m.row_step * size, m.column_step * size, count};
    for (int64_t i = 0; i < count; i += run)
        tb_ac_use(c, &l.view, l.offset + i * l.step, run * size, writes);
    return l;
}

static line source(tb_ac_core *c, const tb_ac_rows *m, int64_t row) {
    return open_line(c, m->from, m->type, row, m->columns, false);
}

static line destination(tb_ac_core *c, const tb_ac_rows *m, int64_t row, int64_t count) {
    return open_line(c, m->to, m->type, row, count, true);
}

/* Of a further operand, whose rows lie `pitch` elements apart. */
static line further(tb_ac_core *c, const tb_ac_rows *m, tb_ac_local local, int64_t row,
                    int64_t pitch, int64_t count, bool writes) {
    return open_line(c, (tb_ac_matrix){local, pitch, 1}, m->type, row, count, writes);
}

static char *address(const tb_ac_core *c, const line *l, int64_t i) {
    return c->local + l->view.at + l->offset + i * l->step;
}

/* Adds the element's doubt to `origin`. */
static double get(tb_ac_core *c, const line *l, int64_t i, uint8_t *origin) {
    uint8_t own = tb_ac_doubt(c, &l->view, l->offset + i * l->step, tb_ac_size(l->type));
    *origin = tb_ac_worse(c, *origin, own);
    return tb_ac_float_of(c, l->type, address(c, l, i));
}

static void put_bits(tb_ac_core *c, const line *l, int64_t i, tb_ac_scalar bits, uint8_t origin) {
    memcpy(address(c, l, i), &bits, tb_ac_size(l->type));
    tb_ac_mark(c, address(c, l, i) - c->local, tb_ac_size(l->type), origin);
}

static void put(tb_ac_core *c, const line *l, int64_t i, number n) {
    tb_ac_scalar bits = 0;
    tb_ac_store_floats(c, &bits, l->type, &(float){(float)n.value}, 1);
    put_bits(c, l, i, bits, n.origin);
}

static int per_block(tb_ac_type type) {
    return TB_AC_BLOCK / tb_ac_size(type);
}

/* The sources are the sums and the maxima, with a block for each row. */
void tb_ac_simple_softmax(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    line x = source(c, m, row), to = destination(c, m, row, m->columns);
    line sum = further(c, m, call->sources[0], row, per_block(m->type), 1, false);
    line most = further(c, m, call->sources[1], row, per_block(m->type), 1, false);
    for (int64_t i = 0; i < m->columns; i++) {
        number n = {0};
        n.value = get(c, &x, i, &n.origin);
        n.value = exp(n.value - get(c, &most, 0, &n.origin));
        n.value /= get(c, &sum, 0, &n.origin);
        put(c, &to, i, n);
    }
}

/* The source is the gradient. With a setting, the result is a block that holds the row's sum. */
void tb_ac_softmax_gradient(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    bool only_sum = call->settings[0];
    line y = source(c, m, row);
    line gradient = further(c, m, call->sources[0], row, m->from.row_step, m->columns, false);
    int64_t count = only_sum ? per_block(m->type) : m->columns;
    line to = further(c, m, m->to.local, row, only_sum ? count : m->to.row_step, count, true);
    number sum = {0};
    for (int64_t i = 0; i < m->columns; i++) {
        double factor = get(c, &y, i, &sum.origin);
        sum.value += factor * get(c, &gradient, i, &sum.origin);
    }
    for (int64_t i = 0; i < count; i++) {
        number n = sum;
        if (!only_sum) {
            n.value = get(c, &gradient, i, &n.origin) - sum.value;
            n.value *= get(c, &y, i, &n.origin);
        }
        put(c, &to, i, n);
    }
}

/* The sources are gamma and beta, the results the means and variances, and the scalar epsilon.
 * RmsNorm has only gamma, and takes no mean away. */
void tb_ac_normalise(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    bool centres = c->site.call == TB_AC_LayerNorm;
    line x = source(c, m, row), to = destination(c, m, row, m->columns);
    line gamma = further(c, m, call->sources[0], 0, 0, m->columns, false);
    line beta = centres ? further(c, m, call->sources[1], 0, 0, m->columns, false) : gamma;
    number mean = {0}, variance = {0};
    for (int64_t i = 0; centres && i < m->columns; i++)
        mean.value += get(c, &x, i, &mean.origin) / (double)m->columns;
    for (int64_t i = 0; i < m->columns; i++)
        variance.value += pow(get(c, &x, i, &variance.origin) - mean.value, 2) / (double)m->columns;
    double scale = 1 / sqrt(variance.value + tb_ac_float_of(c, m->type, &call->scalar));
    for (int64_t i = 0; i < m->columns; i++) {
        number n = variance;
        n.value = (get(c, &x, i, &n.origin) - mean.value) * scale;
        n.value *= get(c, &gamma, i, &n.origin);
        n.value += centres ? get(c, &beta, i, &n.origin) : 0;
        put(c, &to, i, n);
    }
    for (int k = 0; centres && k < 2; k++) {
        line result = further(c, m, call->results[k], row, 1, 1, true);
        put(c, &result, 0, k ? variance : mean);
    }
}

/* It adds in turn, in f32. */
void tb_ac_running_sum(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    line x = source(c, m, row), to = destination(c, m, row, m->columns);
    number sum = {0};
    for (int64_t i = 0; i < m->columns; i++) {
        sum.value = (float)(sum.value + get(c, &x, i, &sum.origin));
        put(c, &to, i, sum);
    }
}

/* The source has the indices, if they are given, and the result gets those of the chosen. The
 * scalar is whether the largest come first. The settings are how many values and indices a row of
 * the results holds, and the pitch of the given indices. The first of equals comes first. */
void tb_ac_top(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    line x = source(c, m, row), to = destination(c, m, row, call->settings[0]), given = {0};
    line indices = open_line(c, (tb_ac_matrix){call->results[0], call->settings[1], 1}, TB_AC_I32,
                             row, call->settings[1], true);
    if (call->sources[0].buffer)
        given = open_line(c, (tb_ac_matrix){call->sources[0], call->settings[2], 1}, TB_AC_I32, row,
                          m->columns, false);
    double sign = call->scalar ? 1 : -1, last = INFINITY;
    int64_t last_place = -1;
    for (int64_t k = 0; k < tb_max(to.count, indices.count); k++) {
        number best = {-INFINITY};
        int64_t place = m->columns;
        for (int64_t i = 0; i < m->columns; i++) {
            double value = sign * get(c, &x, i, &best.origin);
            if ((value < last || (value == last && i > last_place)) &&
                (value > best.value || place == m->columns))
                best.value = value, place = i;
        }
        last = best.value, last_place = place;
        best.value *= sign;
        if (k < to.count)
            put(c, &to, k, best);
        uint32_t index = (uint32_t)place;
        if (place < given.count) {
            memcpy(&index, address(c, &given, place), sizeof index);
            best.origin = tb_ac_worse(
                c, best.origin, tb_ac_doubt(c, &given.view, given.offset + place * given.step, 4));
        }
        if (k < indices.count)
            put_bits(c, &indices, k, index, best.origin);
    }
}

/* The settings are the elements to the left and to the right, which get the scalar. */
void tb_ac_pad(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    int64_t left = call->settings[0];
    line x = source(c, m, row);
    line to = destination(c, m, row, tb_min(left + m->columns + call->settings[1], m->to.row_step));
    tb_ac_move(c, address(c, &to, left) - c->local, &x.view, x.offset,
               tb_max(tb_min(m->columns, to.count - left), 0) * x.step);
    for (int64_t i = 0; i < to.count; i++)
        if (i < left || i >= left + m->columns)
            put_bits(c, &to, i, call->scalar, 0);
}

/* A product, or whether any or all elements are not 0. */
void tb_ac_fold(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    line x = source(c, &call->rows, row), to = destination(c, &call->rows, row, 1);
    tb_ac_call kind = c->site.call;
    number n = {kind != TB_AC_ReduceAny};
    for (int64_t i = 0; i < x.count; i++) {
        double value = get(c, &x, i, &n.origin);
        n.value = kind == TB_AC_ReduceAny
                      ? fmax(n.value, value != 0)
                      : n.value * (kind == TB_AC_ReduceAll ? value != 0 : value);
    }
    put(c, &to, 0, n);
}

static double to_half(const tb_ac_core *c, double value) {
    uint16_t bits;
    tb_ac_store_floats(c, &bits, TB_AC_F16, &(float){(float)value}, 1);
    return tb_ac_float_of(c, TB_AC_F16, &bits);
}

/* To i8, with each step in f16. The settings are the bits of the scale and the offset, as f32. */
void tb_ac_quantise(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    line x = source(c, m, row), to = open_line(c, m->to, TB_AC_I8, row, m->columns, true);
    double scale = to_half(c, tb_ac_float_of(c, TB_AC_F32, &call->settings[0]));
    double offset = to_half(c, tb_ac_float_of(c, TB_AC_F32, &call->settings[1]));
    for (int64_t i = 0; i < m->columns; i++) {
        number n = {0};
        n.value = to_half(c, to_half(c, to_half(c, get(c, &x, i, &n.origin)) * scale) + offset);
        n.value = fmin(fmax(rint(n.value), INT8_MIN), INT8_MAX);
        put(c, &to, i, n);
    }
}

/* From i32. The source has a scale for each column. The settings are the types of the destination
 * and the scales. */
void tb_ac_dequantise(tb_ac_core *c, const tb_ac_rowwise *call, int64_t row) {
    const tb_ac_rows *m = &call->rows;
    line x = source(c, m, row);
    line to = open_line(c, m->to, (tb_ac_type)call->settings[0], row, m->columns, true);
    line scales = open_line(c, (tb_ac_matrix){call->sources[0], 0, 1},
                            (tb_ac_type)call->settings[1], 0, m->columns, false);
    for (int64_t i = 0; i < m->columns; i++) {
        number n = {0};
        n.value = get(c, &x, i, &n.origin);
        n.value *= get(c, &scales, i, &n.origin);
        put(c, &to, i, n);
    }
}

void tb_ac_by_rows(tb_ac_site site, const tb_ac_rowwise *call, tb_ac_local tmp) {
    if (tb_ac_skips(site, TB_UB))
        return;
    const tb_ac_rows *m = &call->rows;
    tb_ac_core *c = tb_ac_begin(site, m->type);
    if (!m->rows && !m->columns)
        tb_ac_give_up(c, "unsupported", "fill its tiling with the host's function for this call",
                      "tilebench finds no shape in the call's tiling");
    for (int64_t row = 0; row < m->rows; row++)
        tb_ac_row(c)->on_row(c, call, row);
    tb_ac_view from = tb_ac_open(c, m->from.local, "the source", TB_AC_BLOCK);
    tb_ac_view to = tb_ac_open(c, m->to.local, "the destination", TB_AC_BLOCK);
    int64_t bytes = m->rows * m->columns * tb_ac_size(m->type);
    tb_ac_spend(c, tb_ac_bursts(&from, 1, bytes, 0));
    if (tb_ac_row(c)->spoils_tmp)
        tb_ac_use_scratch(c, tmp, tb_ac_scratch_to_map(bytes), tb_ac_bursts(&to, 1, TB_AC_BLOCK, 0),
                          tb_ac_bursts(&from, 1, bytes, 0));
}
