/* Fixpipe: sums leave L0C, converted, as rows or as bands of NZ. */
#include <math.h>

#include "kernels/machine/cube.h"

enum { SIDE = TB_AC_SIDE, ROW = TB_AC_SUMS_ROW, SUM = TB_AC_SUM_BYTES };

static float scale_of(uint64_t word) {
    uint32_t bits = (uint32_t)word & ~0x1fffU;
    float scale;
    memcpy(&scale, &bits, sizeof scale);
    return scale;
}

static char quantised(float value, uint64_t word, tb_ac_type type) {
    int offset = (int)((word >> 37 & 0x1ff) ^ 0x100) - 0x100, least = type == TB_AC_I8 ? -128 : 0;
    float whole = isnan(value) ? 0 : fminf(fmaxf(rintf(value), -256), 255);
    return (char)tb_min(tb_max((int)whole + offset, least), least + 255);
}

void tb_ac_convert_sums(const tb_ac_core *c, const tb_ac_conversion *how, void *to, void *sums,
                        const uint64_t *scales, int64_t count) {
    float *reals = sums;
    int32_t *integers = sums;
    for (int64_t i = how->relu ? 0 : count; i < count; i++) /* either type has its sign there */
        integers[i] =
            integers[i] < 0 && (how->from == TB_AC_I32 || !isnan(reals[i])) ? 0 : integers[i];
    if (how->to == how->from) {
        memcpy(to, sums, count * SUM);
        return;
    }
    for (int64_t i = 0; how->is_scaled && i < count; i++) {
        uint64_t word = scales ? scales[i] : how->scale;
        float value = (how->from == TB_AC_I32 ? (float)integers[i] : reals[i]) * scale_of(word);
        if (tb_ac_is_real(how->to))
            memcpy(reals + i, &value, sizeof value);
        else
            ((char *)to)[i] = quantised(value, word, how->to);
    }
    if (tb_ac_is_real(how->to))
        tb_ac_store_floats(c, to, how->to, reals, count);
}

/* The end of the elements from `first` on that have its origin. */
static int64_t end_of_run(const uint8_t *origins, int64_t first, int64_t count) {
    int64_t end = origins ? first + 1 : count;
    while (end < count && origins[end] == origins[first])
        end++;
    return end;
}

void tb_ac_write_out(tb_ac_core *c, tb_ac_stretch to, const char *values, const uint8_t *origins,
                     int size) {
    if (c->checked) {
        tb_ac_check_write(c, to, c->atomic == TB_AC_NO_CALL ? values : NULL);
        for (int64_t i = 0, end, count = to.bytes / size; i < count; i = end) {
            end = end_of_run(origins, i, count);
            tb_ac_note_write(c, (tb_ac_stretch){to.tensor, to.at + i * size, (end - i) * size},
                             origins ? origins[i] : 0);
        }
        tb_ac_blame(c, to, NULL);
    }
    if (values)
        tb_ac_burst_out(c, to, values);
}

enum {
    SAME = 0,
    F16 = TB_SET(TB_AC_F16),
    BF16 = TB_SET(TB_AC_BF16),
    B8 = TB_SET(TB_AC_I8) | TB_SET(TB_AC_U8)
};
#define MODE(name, takes_floats, gives, is_scaled, by_column)                                      \
    {#name, gives, takes_floats, is_scaled, by_column},
static const struct mode {
    const char *name;
    uint32_t gives;
    bool takes_floats, is_scaled, by_column;
} modes[] = {TB_AC_QUANT_MODES(MODE)};

typedef struct {
    const tb_ac_sums *asked;
    tb_ac_conversion how;
    tb_ac_either to;
    tb_ac_view in, out, scales;
    int size;
    bool has_scales, has_doubts;
    /* For one piece. */
    char *sums, *values;
    uint64_t *piece_scales;
    uint8_t *origins;
} transfer;

/* Rows and columns of one matrix, which become one dense run. */
typedef struct {
    int64_t matrix, row, rows, column, columns;
} piece;

static void check_sums(tb_ac_core *c, const tb_ac_sums *s) {
    const struct mode *mode = &modes[s->mode];
    bool suits = mode->gives == SAME
                     ? s->to_type == s->from_type && tb_ac_size(s->from_type) == SUM
                     : s->from_type == (mode->takes_floats ? TB_AC_F32 : TB_AC_I32) &&
                           mode->gives & TB_SET(s->to_type);
    if (!suits)
        tb_ac_fail(c, "operand-type", "set quantPre to the mode of these two types",
                   "%s does not make %s of %s", mode->name, tb_ac_type_name(s->to_type),
                   tb_ac_type_name(s->from_type));
    tb_ac_check_field(c, "nSize", s->columns, 1, 4095);
    tb_ac_check_field(c, "mSize", s->rows, 1, s->keeps_nz ? UINT16_MAX : 8192);
    if (!s->step && (s->keeps_nz ? s->columns > SIDE : s->rows > 1))
        tb_ac_fail(c, "out-of-bounds", "set every field", "dstStride is 0");
    if (s->splits_bands && !(s->keeps_nz && s->to_type == TB_AC_F32))
        tb_ac_fail(c, "operand-type", NULL, "isChannelSplit is only for f32 in NZ");
    if (s->keeps_nz && s->columns % (s->splits_bands ? SIDE / 2 : SIDE))
        tb_ac_fault(c, "unaligned", "round it up", "nSize is %" PRId64 ", and NZ takes whole bands",
                    s->columns);
    if (c->atomic != TB_AC_NO_CALL && c->atomic_type != s->to_type)
        tb_ac_warn(c, "operand-type", NULL, "writes %s, and the atomic operation is on %s",
                   tb_ac_type_name(s->to_type), tb_ac_type_name(c->atomic_type));
}

static int64_t sum_at(const tb_ac_sums *s, int64_t matrix, int64_t row, int64_t column) {
    return matrix * s->source_matrix_bytes + (column / SIDE * s->source_band_rows + row) * ROW +
           column % SIDE * SUM;
}

/* With unit flags, each fractal leaves when the last Mmad on it has finished. */
static void await_unit_flags(tb_ac_core *c, const transfer *t) {
    int32_t last = c->stamps[true][TB_PIPE_M][t->in.at / TB_AC_BLOCK];
    if (last > c->product_finished.done[TB_PIPE_M])
        tb_ac_fail(c, "deadlock", "give the last Mmad of these sums a unitFlag of 3",
                   "waits for a unit flag that %s did not set",
                   tb_ac_show_call(c->recent[TB_PIPE_M][last % TB_AC_RECENT_CALLS]).text);
    tb_wait_for(&c->timeline, c->pipe, &c->product_finished);
}

static void use_sources(tb_ac_core *c, transfer *t) {
    const tb_ac_sums *s = t->asked;
    if (s->unit_flag && t->in.at >= 0 && t->in.at < t->in.end)
        await_unit_flags(c, t);
    for (int64_t matrix = 0; matrix < s->matrices; matrix++)
        for (int64_t column = 0; column < s->columns; column += SIDE) {
            int64_t at = sum_at(s, matrix, 0, column), bytes = s->rows * ROW;
            tb_ac_use(c, &t->in, at, bytes, false);
            t->has_doubts |= c->shadowed && tb_ac_trusted(c, &t->in, at, bytes) < bytes;
        }
    int64_t bytes = t->has_scales ? s->columns * (int64_t)sizeof *t->piece_scales : 0;
    tb_ac_use(c, &t->scales, 0, bytes, false);
    t->has_doubts |= c->shadowed && tb_ac_trusted(c, &t->scales, 0, bytes) < bytes;
}

static void doubt_sums(tb_ac_core *c, const transfer *t, uint8_t *origins, int64_t at,
                       int64_t column, int64_t count) {
    bool is_trusted = tb_ac_trusted(c, &t->in, at, count * SUM) == count * SUM;
    for (int64_t j = 0; j < count; j++) {
        origins[j] = is_trusted ? 0 : tb_ac_doubt(c, &t->in, at + j * SUM, SUM);
        if (t->has_scales)
            origins[j] =
                tb_ac_worse(c, origins[j], tb_ac_doubt(c, &t->scales, (column + j) * 8, 8));
    }
}

static void convert_piece(tb_ac_core *c, const transfer *t, const piece *p) {
    int64_t done = 0, end = p->column + p->columns;
    for (int64_t row = p->row; row < p->row + p->rows; row++) {
        if (t->has_scales)
            memcpy(t->piece_scales + done, c->local + t->scales.at + p->column * 8, p->columns * 8);
        for (int64_t column = p->column, count; column < end; column += count, done += count) {
            int64_t at = sum_at(t->asked, p->matrix, row, column);
            count = tb_min(end - column, SIDE);
            memcpy(t->sums + done * SUM, c->local + t->in.at + at, ROW); /* there is room for it */
            if (t->has_doubts)
                doubt_sums(c, t, t->origins + done, at, column, count);
        }
    }
    tb_ac_convert_sums(c, &t->how, t->values, t->sums, t->has_scales ? t->piece_scales : NULL,
                       done);
}

static void send_piece(tb_ac_core *c, const transfer *t, const piece *p, int64_t offset) {
    int64_t count = p->rows * p->columns;
    const uint8_t *origins = t->has_doubts ? t->origins : NULL;
    offset += p->matrix * t->asked->matrix_step;
    if (c->has_data)
        convert_piece(c, t, p);
    if (t->to.is_global) {
        tb_ac_global to = {t->to.global.data + offset, t->to.global.owner};
        tb_ac_write_out(c, tb_ac_reach(c, to, count * t->size, t->how.to, true),
                        c->has_data ? t->values : NULL, origins, t->size);
        return;
    }
    tb_ac_use(c, &t->out, offset, count * t->size, true);
    if (c->has_data)
        memcpy(c->local + t->out.at + offset, t->values, count * t->size);
    for (int64_t i = 0, end; c->shadowed && i < count; i = end) {
        end = end_of_run(origins, i, count);
        tb_ac_mark(c, t->out.at + offset + i * t->size, (end - i) * t->size,
                   origins ? origins[i] : 0);
    }
}

static void send_all(tb_ac_core *c, transfer *t) {
    const tb_ac_sums *s = t->asked;
    int64_t band = s->splits_bands ? SIDE / 2 : t->size == 1 ? 2 * SIDE : SIDE;
    bool is_dense = !s->keeps_nz && s->step == s->columns * t->size;
    int64_t rows = s->keeps_nz ? s->rows : is_dense ? SIDE : 1;
    int64_t columns = s->keeps_nz ? band : s->columns;
    int64_t room = tb_round_up(rows * columns, SIDE) + SIDE;
    t->sums = tb_ac_cube_scratch(c, room * (2 * SUM + (int64_t)sizeof *t->piece_scales + 1));
    t->values = t->sums + room * SUM;
    t->piece_scales = (uint64_t *)(t->values + room * SUM);
    t->origins = (uint8_t *)(t->piece_scales + room);
    for (int64_t matrix = 0; matrix < s->matrices; matrix++)
        for (int64_t row = 0; row < s->rows; row += rows)
            for (int64_t column = 0; column < s->columns; column += columns)
                send_piece(c, t,
                           &(piece){matrix, row, tb_min(rows, s->rows - row), column,
                                    tb_min(columns, s->columns - column)},
                           (s->keeps_nz ? column / band : row) * s->step);
}

void tb_ac_fixpipe(tb_ac_site site, tb_ac_either to, tb_ac_local from, const tb_ac_sums *s) {
    if (tb_ac_skips(site, TB_L0C) || !s->matrices || !s->rows || !s->columns)
        return;
    tb_ac_core *c = tb_ac_begin(site, s->from_type);
    check_sums(c, s);
    const struct mode *mode = &modes[s->mode];
    transfer t = {s,
                  {s->to_type, s->from_type, s->relu, mode->is_scaled, s->scale},
                  to,
                  tb_ac_open_in(c, from, "the source", TB_SET(TB_L0C)),
                  .out = {.memory = TB_GM},
                  .size = tb_ac_size(s->to_type),
                  .has_scales = mode->by_column};
    if (!to.is_global)
        t.out = tb_ac_open_in(c, to.local, "the destination", TB_SET(TB_L1) | TB_SET(TB_UB));
    if (t.has_scales)
        t.scales = tb_ac_open_in(c, s->scales, "the scales", TB_SET(TB_L1) | TB_SET(TB_FIXBUF));
    if (t.out.memory != TB_UB && !c->target->generation->cube->bias_bytes)
        tb_ac_fault(c, "operand-type", "copy to CO2 first", "%s has no fixpipe", c->target->name);
    tb_ac_issue_copy(c, TB_L0C, t.out.memory);
    if (c->checked)
        use_sources(c, &t);
    send_all(c, &t);
    tb_ac_spend_on_route(c, TB_L0C, t.out.memory,
                         &(tb_region){t.out.memory, 0, s->columns * t.size, s->matrices * s->rows});
    if (c->checked && s->unit_flag) /* the next product follows it fractal by fractal */
        c->product_fetched.done[c->pipe] = c->timeline.issued[c->pipe];
}
