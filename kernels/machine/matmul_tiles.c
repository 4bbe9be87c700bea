/* The Matmul object's data: it reads the operands of a tile, multiplies them, and writes the sums.
 * An element of C is in doubt if its row of A is, or its column of B. */
#include <stdlib.h>

#include "kernels/machine/cube.h"
#include "kernels/machine/matmul.h"
#include "kernels/machine/numbers.h"
#include "kernels/matmul/multiply.h"

enum { DEPTH_AT_ONCE = 512 }; /* keeps a block of B in the host's L2 */

void *tb_ac_make_room(tb_ac_core *c, tb_ac_room *room, int64_t bytes) {
    if (bytes > room->bytes || !room->data) {
        char *larger = tb_ac_zeroed(c, bytes + 1, 1);
        free(room->data);
        *room = (tb_ac_room){larger, bytes};
    }
    return room->data;
}

static int64_t bytes_of(tb_ac_type type, int64_t elements) {
    return elements * tb_ac_bits(type) / 8;
}

/* Elements of one row that lie side by side. */
typedef struct {
    int64_t row, column, count; /* within the window */
    int64_t at, bytes;
} run;

static run run_at(const tb_ac_layout *l, const tb_ac_window *w, int64_t row, int64_t column) {
    if (column == w->columns)
        row++, column = 0;
    int64_t i = w->row + row, j = w->column + column, count = w->columns - column;
    int64_t offset = i * l->pitch + j;
    if (l->band) {
        offset = (j / l->band * l->pitch + i) * l->band + j % l->band;
        count = tb_min(count, l->band - j % l->band);
    }
    return (run){row, column, count, bytes_of(l->type, l->first + offset),
                 tb_ceil_div(count * tb_ac_bits(l->type), 8)};
}

/* Each is `at` in turn. */
#define FOR_RUNS(layout, window)                                                                   \
    for (run at = run_at(layout, window, 0, 0); at.row < (window)->rows;                           \
         at = run_at(layout, window, at.row, at.column + at.count))

void tb_ac_copy_source(tb_ac_core *c, tb_ac_source *s) {
    tb_ac_view view = tb_ac_open(c, s->place.local, "the operand", TB_AC_BLOCK);
    s->copied = tb_max(view.end - view.at, 0);
    tb_ac_use(c, &view, 0, tb_min(s->copied, s->place.local.bytes), false);
    memcpy(tb_ac_make_room(c, &s->copy, s->copied), c->local + view.at, s->copied);
    uint8_t *marks = tb_ac_make_room(c, &s->marks, s->copied);
    memset(marks, 0, s->copied);
    for (int64_t i = 0; c->shadowed && (i += tb_ac_trusted(c, &view, i, s->copied - i)) < s->copied;
         i++)
        marks[i] = tb_ac_doubt(c, &view, i, 1);
}

/* A window of a source, as it is stored. */
typedef struct {
    tb_ac_source *source;
    const tb_ac_layout *layout;
    tb_ac_window window;
    uint8_t *doubts; /* gets one for each row, or each column; NULL if the read is on record */
    bool by_row;
} reading;

static void doubt(const tb_ac_core *c, const reading *r, run at, int64_t from, int64_t end,
                  uint8_t origin) {
    int bits = tb_ac_bits(r->layout->type);
    int64_t first = r->by_row ? at.row : at.column + 8 * from / bits;
    int64_t last = r->by_row ? at.row : at.column + tb_min((8 * end - 1) / bits, at.count - 1);
    for (int64_t i = first; origin && i <= last; i++)
        r->doubts[i] = tb_ac_worse(c, r->doubts[i], origin);
}

/* These two return the run's bytes, and lower `bytes` to those that exist. */
static const char *read_global(tb_ac_core *c, const reading *r, run at, int64_t *bytes) {
    tb_ac_global from = r->source->place.global;
    from.data += at.at;
    tb_ac_stretch s = tb_ac_reach(c, from, at.bytes, r->layout->type, false);
    tb_ac_tensor *t = s.tensor;
    for (int64_t begin = s.at, end; r->doubts && begin < s.at + s.bytes; begin = end) {
        end = s.at + s.bytes;
        if (!r->by_row && !tb_ac_touch_at(&t->writes, begin, &end))
            tb_ac_held_a_value(t, begin, &end);
        doubt(c, r, at, begin - s.at, end - s.at,
              tb_ac_note_read(c, (tb_ac_stretch){t, begin, end - begin}, -1));
    }
    if (r->doubts && c->has_data && s.bytes < at.bytes)
        doubt(c, r, at, s.bytes, at.bytes,
              c->run->result->fault_count
                  ? tb_ac_origin_here(c, TB_AC_REPORTED, " ")
                  : tb_ac_origin_here(c, TB_AC_PAST_THE_END,
                                      "reads the padding after the end of %s", t->global->name));
    *bytes = s.bytes;
    return t->data + s.at;
}

static const char *read_local(tb_ac_core *c, const reading *r, run at, int64_t *bytes) {
    const tb_ac_source *s = r->source;
    if (at.at < 0 || at.at + at.bytes > s->copied)
        tb_ac_fail(c, "buffer-too-small", "an operand in NZ takes whole fractals",
                   "reads bytes %" PRId64 " to %" PRId64 " of a local operand that has %" PRId64,
                   at.at, at.at + at.bytes, s->copied);
    for (int64_t i = 0; r->doubts && i < at.bytes; i++)
        if (s->marks.data[at.at + i])
            doubt(c, r, at, i, i + 1, s->marks.data[at.at + i]);
    *bytes = at.bytes;
    return s->copy.data + at.at;
}

/* The global tensor that holds all of the window, if one does. */
static tb_ac_tensor *holder(const reading *r) {
    const tb_ac_tensor_place *place = &r->source->place;
    const tb_ac_window *w = &r->window;
    tb_ac_tensor *t = place->is_local ? NULL : (tb_ac_tensor *)place->global.owner;
    run first = run_at(r->layout, w, 0, 0),
        last = run_at(r->layout, w, w->rows - 1, w->columns - 1);
    int64_t start = t ? place->global.data - t->data : 0;
    return t && r->layout->pitch >= 0 && start + first.at >= 0 &&
                   start + last.at + last.bytes <= t->global->bytes
               ? t
               : NULL;
}

static void unpack(char *to, const char *from, int64_t bytes, run at, tb_ac_type type) {
    if (type != TB_AC_I4) {
        memcpy(to, from, bytes);
        memset(to + bytes, 0xff, at.bytes - bytes);
    }
    for (int64_t i = 0; type == TB_AC_I4 && i < at.count; i++)
        to[i] = (char)(i / 2 < bytes ? (int8_t)((uint8_t)from[i / 2] << (i % 2 ? 0 : 4)) >> 4 : 0);
}

/* The window, where it lies or else in a copy. int4 comes as int8. */
static tb_grid fetch(tb_ac_core *c, const reading *r) {
    const tb_ac_layout *l = r->layout;
    const tb_ac_window *w = &r->window;
    int64_t size = tb_ac_size(l->type);
    tb_ac_tensor *t = holder(r);
    if (t && !c->has_data) {
        t->bytes_in += r->doubts ? bytes_of(l->type, w->rows * w->columns) : 0;
        t->furthest_read = t->global->bytes; /* its runs are not followed */
        return (tb_grid){0};
    }
    bool packs = c->has_data && (!t || l->band || l->type == TB_AC_I4);
    char *packed = packs ? tb_ac_make_room(c, &r->source->packed, w->rows * w->columns * size) : 0;
    if (packs || !t || r->doubts)
        FOR_RUNS(l, w) {
            int64_t bytes;
            const char *from =
                (r->source->place.is_local ? read_local : read_global)(c, r, at, &bytes);
            if (packs)
                unpack(packed + (at.row * w->columns + at.column) * size, from, bytes, at, l->type);
        }
    return t && !packs ? (tb_grid){r->source->place.global.data + run_at(l, w, 0, 0).at,
                                   l->pitch * size, size}
                       : (tb_grid){packed, w->columns * size, size};
}

/* A's rows or B's columns of the tile, along all of K. */
static tb_grid fetch_operand(tb_ac_core *c, tb_ac_matmul *m, int operand, uint8_t *doubts) {
    tb_ac_source *s = &m->sources[operand];
    bool is_a = operand == TB_AC_A, by_row = is_a != s->transposed;
    int64_t first = is_a ? m->tile.row : m->tile.column;
    int64_t count = is_a ? m->tile.rows : m->tile.columns;
    tb_ac_window w = by_row ? (tb_ac_window){first, 0, count, m->single.k}
                            : (tb_ac_window){0, first, m->single.k, count};
    tb_grid grid = fetch(c, &(reading){s, &m->layouts[operand], w, doubts, by_row});
    return s->transposed ? (tb_grid){grid.data, grid.column_stride, grid.row_stride} : grid;
}

/* The tile's part of the bias, or of the scales. */
static const char *fetch_row(tb_ac_core *c, tb_ac_matmul *m, int source, const tb_ac_layout *l) {
    uint8_t *doubts = c->checked ? (uint8_t *)m->column_doubts.data + m->tile.column : NULL;
    tb_ac_window w = {0, m->tile.column, 1, m->tile.columns};
    return fetch(c, &(reading){&m->sources[source], l, w, doubts}).data;
}

static void start_from_bias(tb_ac_core *c, tb_ac_matmul *m) {
    const tb_ac_layout *l = &m->layouts[TB_AC_BIAS];
    const char *bias = fetch_row(c, m, TB_AC_BIAS, l);
    int64_t bytes = m->tile.columns * TB_SUM_BYTES;
    if (!c->has_data)
        return;
    if (tb_ac_is_real(l->type))
        tb_ac_load_floats(c, (float *)m->sums.data, l->type, bias, m->tile.columns);
    else
        memcpy(m->sums.data, bias, bytes);
    for (int64_t row = 1; row < m->tile.rows; row++)
        memcpy(m->sums.data + row * bytes, m->sums.data, bytes);
}

static void add_products(tb_ac_core *c, tb_ac_matmul *m, tb_grid a, tb_grid b, bool accumulates) {
    tb_ac_type type = m->types[TB_AC_A].type;
    tb_multiplication p = {type == TB_AC_I4 ? TB_I8 : (tb_dtype)type,
                           m->tile.rows,
                           m->tile.columns,
                           .a = a,
                           .b = b,
                           .sums = m->sums.data,
                           .sums_stride = m->tile.columns * TB_SUM_BYTES};
    for (int64_t k = 0; k < m->single.k; k += DEPTH_AT_ONCE) {
        p.k = tb_min(m->single.k - k, DEPTH_AT_ONCE);
        p.a.data = a.data + k * a.column_stride;
        p.b.data = b.data + k * b.row_stride;
        p.accumulates = accumulates || k;
        if (!c->loops->matmul->multiply(&p))
            tb_ac_give_up(c, "no-memory", NULL, "no memory to multiply");
    }
}

/* NULL where there is nothing to record. */
static uint8_t *doubts_from(tb_ac_core *c, const tb_ac_job *job, tb_ac_room *room, int64_t all,
                            tb_ac_window part, bool is_new) {
    if (!c->checked || !is_new)
        return NULL;
    uint8_t *doubts = (uint8_t *)tb_ac_make_room(c, room, all) + part.row;
    return job->is_partial ? doubts : memset(doubts, 0, part.rows);
}

void tb_ac_multiply_tile(tb_ac_core *c, const tb_ac_job *job, int64_t index) {
    tb_ac_matmul *m = job->matmul;
    tb_mnk base = tb_ac_base_of(m);
    tb_mnk place = tb_block_place(m->tiling.iterateOrder ? TB_ORDER_ROWS : TB_ORDER_COLUMNS,
                                  tb_grid_of(m->single, base), index);
    tb_ac_window *t = &m->tile;
    *t = (tb_ac_window){place.m * base.m, place.n * base.n};
    t->rows = tb_min(base.m, m->single.m - t->row);
    t->columns = tb_min(base.n, m->single.n - t->column);
    bool is_alone = job->count == 1, has_bias = m->sources[TB_AC_BIAS].is_set && !job->is_partial;
    tb_grid a = fetch_operand(
        c, m, TB_AC_A, doubts_from(c, job, &m->row_doubts, m->single.m, *t, is_alone || !place.n));
    tb_grid b = fetch_operand(c, m, TB_AC_B,
                              doubts_from(c, job, &m->column_doubts, m->single.n,
                                          (tb_ac_window){t->column, .rows = t->columns},
                                          is_alone || !place.m));
    if (c->has_data)
        tb_ac_make_room(c, &m->sums, t->rows * t->columns * TB_SUM_BYTES);
    if (has_bias)
        start_from_bias(c, m);
    if (c->has_data)
        add_products(c, m, a, b, has_bias || job->is_partial);
}

/* One row of the tile, in C's type. */
static const char *convert_row(tb_ac_core *c, tb_ac_matmul *m, int64_t row, const char *scales) {
    int64_t bytes = m->tile.columns * TB_SUM_BYTES;
    tb_ac_conversion how = {m->types[TB_AC_C].type,
                            tb_ac_is_real(m->types[TB_AC_A].type) ? TB_AC_F32 : TB_AC_I32,
                            .is_scaled = tb_ac_is_scaled(m), .scale = m->scale};
    char *sums = m->sums.data + row * bytes, *to = tb_ac_make_room(c, &m->row, 2 * bytes);
    if (how.to == how.from)
        return sums;
    /* The sums may be fetched again, and converting changes them. */
    tb_ac_convert_sums(c, &how, to, memcpy(to + bytes, sums, bytes), (const uint64_t *)scales,
                       m->tile.columns);
    return to;
}

static void write_run(tb_ac_core *c, const tb_ac_tensor_place *to, const tb_ac_view *view, run at,
                      tb_ac_type type, const char *values, uint8_t origin) {
    if (!to->is_local) {
        tb_ac_global global = {to->global.data + at.at, to->global.owner};
        tb_ac_stretch s = tb_ac_reach(c, global, at.bytes, type, true);
        tb_ac_write_out(c, s, values, &origin, (int)tb_max(s.bytes, 1)); /* as one element */
        return;
    }
    tb_ac_use(c, view, at.at, at.bytes, true);
    if (c->has_data)
        memcpy(c->local + view->at + at.at, values, at.bytes);
    tb_ac_mark(c, view->at + at.at, at.bytes, origin);
}

/* Cuts the run down to elements with one origin, and returns that. */
static uint8_t origin_of_run(const tb_ac_core *c, const tb_ac_matmul *m, run *at, bool has_doubts) {
    if (!c->shadowed)
        return 0;
    const uint8_t *columns = (uint8_t *)m->column_doubts.data + m->tile.column + at->column;
    for (int64_t i = 1; has_doubts && i < at->count; i++)
        if (columns[i] != columns[0]) {
            at->bytes = at->bytes / at->count * i;
            at->count = i;
        }
    return tb_ac_worse(c, m->row_doubts.data[m->tile.row + at->row], columns[0]);
}

static tb_ac_layout sequential_layout(const tb_ac_matmul *m, tb_ac_layout l, int64_t *elements) {
    const tb_ac_window *t = &m->tile;
    int64_t unit =
        m->types[TB_AC_C].format == TB_AC_ND_ALIGN ? TB_AC_BLOCK / tb_ac_size(l.type) : 1;
    l.pitch = l.band ? tb_round_up(t->rows, TB_FRACTAL_ROWS) : tb_round_up(t->columns, unit);
    *elements = l.pitch * (l.band ? tb_round_up(t->columns, l.band) : t->rows);
    return l;
}

int64_t tb_ac_write_tile(tb_ac_core *c, const tb_ac_job *job, int64_t before) {
    tb_ac_matmul *m = job->matmul;
    const tb_ac_delivery *d = job->delivery;
    int64_t elements;
    tb_ac_layout l = sequential_layout(m, job->layout, &elements);
    tb_ac_window w = {.rows = m->tile.rows, .columns = m->tile.columns};
    l.first += before;
    if (!d->is_sequential)
        l = job->layout, w = m->tile;
    const char *scales = NULL, *values = NULL;
    if (tb_ac_is_scaled(m) && !m->has_scale)
        scales = fetch_row(c, m, TB_AC_SCALES, &(tb_ac_layout){TB_AC_U64});
    bool has_doubts = false;
    for (int64_t i = 0; c->shadowed && i < w.columns; i++)
        has_doubts |= m->column_doubts.data[m->tile.column + i];
    tb_ac_view view = d->to.is_local ? tb_ac_open(c, d->to.local, "the destination", TB_AC_BLOCK)
                                     : (tb_ac_view){0};
    FOR_RUNS(&l, &w) {
        if (c->has_data && !at.column)
            values = convert_row(c, m, at.row, scales);
        uint8_t origin = origin_of_run(c, m, &at, has_doubts);
        write_run(c, &d->to, &view, at, l.type,
                  values ? values + bytes_of(l.type, at.column) : NULL, origin);
    }
    return elements;
}
