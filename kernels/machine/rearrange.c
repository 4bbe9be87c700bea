/* The calls that move elements about within the UB. */
#include "kernels/machine/lanes.h"

enum { LIST = 16 };

/* Copies one element to `count` places in a row. */
static void repeat_element(tb_ac_core *c, int64_t to, const tb_ac_view *from, int64_t offset,
                           int size, int64_t count) {
    uint8_t origin = tb_ac_doubt(c, from, offset, size);
    tb_ac_scalar element;
    memcpy(&element, c->local + from->at + offset, size);
    c->loops->fill(c->local + to, &element, size, count);
    tb_ac_mark(c, to, count * size, origin);
}

/* An offset that cannot be trusted may be one of the padding's, and gives a result that cannot. */
static void fetch(tb_ac_core *c, int64_t to, const tb_ac_view *from, const tb_ac_view *offsets,
                  int64_t index, uint32_t base, int bytes) {
    uint32_t offset;
    memcpy(&offset, c->local + offsets->at + 4 * index, sizeof offset);
    int64_t at = (int32_t)(offset + base);
    uint8_t origin = tb_ac_doubt(c, offsets, 4 * index, 4);
    bool inside = from->at + at >= 0 && from->at + at + bytes <= c->memories[TB_UB].bytes;
    if (!c->has_data || (!c->checked && !inside))
        return;
    if (c->checked && !origin && at % bytes)
        tb_ac_fault(c, "unaligned", "offsets count bytes, not elements",
                    "offset %" PRId64 " is %" PRId64 ", which is no multiple of %d", index, at,
                    bytes);
    if (c->checked && !origin && (!inside || from->at + at < c->buffers[from->buffer].at))
        origin = tb_ac_origin_here(c, TB_AC_PAST_THE_END,
                                   "offset %" PRId64 " is %" PRId64 ", outside the source's buffer",
                                   index, at);
    if (origin) {
        if (inside)
            memmove(c->local + to, c->local + from->at + at, bytes);
        tb_ac_mark(c, to, bytes, origin);
        return;
    }
    tb_ac_use(c, from, at, bytes, false);
    tb_ac_move(c, to, from, at, bytes);
}

/* The same for as many elements as need no more than a copy, of at most `count`. Returns those. */
static inline int64_t fetch_plainly(tb_ac_core *c, int64_t to, const tb_ac_view *from,
                                    const char *offsets, int64_t count, uint32_t base, int size) {
    const int64_t lowest = c->buffers[from->buffer].at, start = from->at, end = from->end;
    char *local = c->local;
    int64_t i = 0;
    for (uint32_t offset; i < count; i++) {
        memcpy(&offset, offsets + 4 * i, sizeof offset);
        int64_t at = start + (int32_t)(offset + base);
        tb_ac_scalar element = 0, unknown = 0;
        if (at < lowest || at + size > end || (at - start) & (size - 1))
            break;
        if (c->checked && (memcpy(&unknown, c->unknown + at, size), unknown))
            break;
        if (c->checked && !tb_ac_has_read(c, at))
            tb_ac_use(c, from, at - start, size, false);
        memcpy(&element, local + at, size);
        memcpy(local + to + i * size, &element, size);
    }
    tb_ac_mark(c, to, i * size, 0);
    return i;
}

/* `b` has the offsets. */
void tb_ac_gather(tb_ac_core *c, const tb_ac_vector *v) {
    int size = tb_ac_size(v->to.type);
    tb_ac_view from = tb_ac_open(c, v->a.local, "the source", size);
    tb_ac_view offsets = tb_ac_open(c, v->b.local, "the offsets", TB_AC_BLOCK);
    uint32_t base = (uint32_t)v->mode;
    /* To find who produced a byte, marks must move with their elements. */
    bool has_short_cut = from.memory == TB_UB && (size == 2 || size == 4) &&
                         !(from.at & (size - 1)) && !c->run->launch->sought.global;
    tb_ac_vector only_destination = *v;
    only_destination.a.type = TB_AC_NO_TYPE;
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, &only_destination, TB_AC_OWN_SECOND);
    while (tb_ac_next_run(&w)) {
        int64_t to = tb_ac_run_in(c, &w, &w.to, true) - c->local;
        tb_ac_use(c, &offsets, 4 * w.lane, 4 * w.count, false);
        for (int64_t i = 0; i < w.count && c->has_data; i++) {
            int64_t first = 4 * (w.lane + i), good = has_short_cut ? w.count - i : 0;
            const char *list = c->local + offsets.at + first;
            good = c->checked ? tb_ac_trusted(c, &offsets, first, 4 * good) / 4 : good;
            i += size == 2 ? fetch_plainly(c, to + 2 * i, &from, list, good, base, 2)
                           : fetch_plainly(c, to + 4 * i, &from, list, good, base, 4);
            if (i < w.count)
                fetch(c, to + i * size, &from, &offsets, w.lane + i, base, size);
        }
    }
}

/* Opens block i of the destination, counted on through the repeats, and returns where it lies. */
static int64_t write_block(tb_ac_core *c, const tb_ac_side *to, int64_t i) {
    int64_t offset = i / 8 * to->repeat_step + i % 8 * to->block_step;
    tb_ac_use(c, &to->view, offset, TB_AC_BLOCK, true);
    return to->view.at + offset;
}

/* Fills each block with one element. */
void tb_ac_brcb(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v, TB_AC_NO_MASK);
    int size = tb_ac_size(v->to.type);
    tb_ac_use(c, &w.a.view, 0, 8 * w.repeats * size, false);
    if (c->checked && w.repeats && w.to.view.at == w.a.view.at)
        tb_ac_fault(c, "overlap", "write to another tensor", "does not work in place");
    for (int64_t i = 0; i < 8 * w.repeats; i++)
        repeat_element(c, write_block(c, &w.to, i), &w.a.view, i * size, size, TB_AC_BLOCK / size);
}

void tb_ac_gather_blocks(tb_ac_core *c, const tb_ac_vector *v) {
    tb_ac_walk w;
    tb_ac_begin_walk(c, &w, v, TB_AC_NO_MASK);
    tb_ac_use(c, &w.b.view, 0, 8 * w.repeats * 4, false);
    for (int64_t i = 0; i < 8 * w.repeats; i++)
        fetch(c, write_block(c, &w.to, i), &w.a.view, &w.b.view, i, 0, TB_AC_BLOCK);
}

static bool in_pattern(int64_t pattern, int64_t lane) {
    return pattern == 7 || (pattern <= 2 ? lane % 2 == pattern - 1 : lane % 4 == pattern - 3);
}

/* After a pattern bit that cannot be trusted, no element's place can be. */
void tb_ac_gather_mask(tb_ac_core *c, const tb_ac_vector *v) {
    bool by_bits = v->b.type != TB_AC_NO_TYPE;
    if (!by_bits && (v->mode < 1 || v->mode > 7))
        tb_ac_fail(c, "out-of-bounds", NULL, "the pattern is %" PRId64 ", and there are 1 to 7",
                   v->mode);
    tb_ac_view to = tb_ac_open(c, v->to.local, "the destination", TB_AC_BLOCK);
    tb_ac_view from = tb_ac_open(c, v->a.local, "the source", TB_AC_BLOCK);
    tb_ac_view bits = by_bits ? tb_ac_open(c, v->b.local, "the pattern", TB_AC_BLOCK) : from;
    int size = tb_ac_size(v->a.type), per_block = TB_AC_BLOCK / size;
    int64_t lanes =
                v->lanes.form == TB_AC_BY_COUNT ? (int64_t)v->lanes.mask[0] : TB_AC_REPEAT / size,
            kept = 0;
    uint8_t shifted = 0;
    for (int64_t r = 0; r < v->lanes.repeats; r++) {
        int64_t first_bit = 8 * r * v->b.repeat_stride * TB_AC_BLOCK;
        if (by_bits)
            tb_ac_use(c, &bits, first_bit / 8, tb_ceil_div(lanes, 8), false);
        for (int64_t lane = 0, bit = first_bit; lane < lanes; lane++, bit++) {
            int64_t block = r * v->a.repeat_stride + lane / per_block * v->a.block_stride;
            if (lane % per_block == 0)
                tb_ac_use(c, &from, block * TB_AC_BLOCK, TB_AC_BLOCK, false);
            if (by_bits && !shifted)
                shifted = tb_ac_doubt_bit(c, &bits, bit);
            if (by_bits ? !(c->local[bits.at + bit / 8] >> bit % 8 & 1)
                        : !in_pattern(v->mode, lane))
                continue;
            int64_t at = kept++ * size;
            if (shifted && to.at + at >= to.end)
                continue;
            if (at % TB_AC_BLOCK == 0)
                tb_ac_use(c, &to, at, size, true);
            tb_ac_move(c, to.at + at, &from, block * TB_AC_BLOCK + lane % per_block * size, size);
            if (shifted)
                tb_ac_mark(c, to.at + at, size, shifted);
        }
    }
    c->counts = false;
    c->self.kept = kept;
    tb_ac_spend(c, tb_ac_bursts(&from, v->lanes.repeats, lanes * size,
                                (int64_t)v->a.repeat_stride * TB_AC_BLOCK));
}

/* Element j of block i goes to place 16j + i of the sixteen blocks written. */
void tb_ac_transpose(tb_ac_site site, const tb_ac_local *to, const tb_ac_local *from,
                     tb_ac_type type, int64_t repeats, int to_stride, int from_stride) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_begin(site, type);
    int size = tb_ac_size(type), per_block = TB_AC_BLOCK / size;
    if (size != 2 && size != 4)
        tb_ac_give_up(c, "unsupported", NULL, "tilebench lacks this call for %s",
                      tb_ac_type_name(type));
    for (int64_t r = 0; r < repeats; r++) {
        int64_t step = (r + (repeats == 1)) * TB_AC_BLOCK; /* a lone repeat starts one stride on */
        char read[LIST * TB_AC_BLOCK], data[LIST * TB_AC_BLOCK];
        uint8_t origins[LIST * LIST] = {0};
        bool has_doubts = false;
        for (int i = 0; i < LIST; i++) {
            tb_ac_view in = tb_ac_open(c, from[i], "the source", TB_AC_BLOCK);
            int64_t offset = step * from_stride;
            tb_ac_use(c, &in, offset, TB_AC_BLOCK, false);
            memcpy(read + i * TB_AC_BLOCK, c->local + in.at + offset, TB_AC_BLOCK);
            bool is_good = !tb_ac_doubt(c, &in, offset, TB_AC_BLOCK);
            for (int j = 0; !is_good && j < per_block; j++)
                origins[LIST * j + i] = tb_ac_doubt(c, &in, offset + j * size, size);
            has_doubts |= !is_good;
        }
        c->loops->move((tb_grid){data, LIST * size, size}, (tb_grid){read, size, TB_AC_BLOCK},
                       per_block, LIST, size);
        for (int i = 0; i < LIST; i++) {
            tb_ac_view out = tb_ac_open(c, to[i], "the destination", TB_AC_BLOCK);
            int64_t at = out.at + step * to_stride;
            tb_ac_use(c, &out, step * to_stride, TB_AC_BLOCK, true);
            memcpy(c->local + at, data + i * TB_AC_BLOCK, TB_AC_BLOCK);
            tb_ac_mark(c, at, TB_AC_BLOCK, 0);
            for (int j = 0; has_doubts && j < per_block; j++)
                tb_ac_mark(c, at + j * size, size, origins[i * per_block + j]);
        }
    }
    tb_ac_spend(c, &(tb_region){TB_UB, to->at, LIST * TB_AC_BLOCK, repeats,
                                .stride = (int64_t)to_stride * TB_AC_BLOCK});
}

void tb_ac_spread(tb_ac_site site, const tb_ac_rows *m) {
    if (tb_ac_skips(site, TB_UB))
        return;
    tb_ac_core *c = tb_ac_begin(site, m->type);
    int size = tb_ac_size(m->type);
    tb_ac_view to = tb_ac_open(c, m->to.local, "the destination", TB_AC_BLOCK);
    tb_ac_view from =
        tb_ac_open(c, m->from.local, "the source", site.call == TB_AC_Extract ? size : TB_AC_BLOCK);
    int64_t step = m->from.column_step * size, bytes = m->columns * size;
    for (int64_t row = 0; row < m->rows && m->columns; row++) {
        int64_t source = row * m->from.row_step * size, destination = row * m->to.row_step * size;
        tb_ac_use(c, &to, destination, bytes, true);
        tb_ac_use(c, &from, source, (m->columns - 1) * step + size, false);
        if (step == size)
            tb_ac_move(c, to.at + destination, &from, source, bytes);
        else if (!step)
            repeat_element(c, to.at + destination, &from, source, size, m->columns);
        for (int64_t i = 0; step > size && i < m->columns; i++)
            tb_ac_move(c, to.at + destination + i * size, &from, source + i * step, size);
    }
    tb_ac_spend(c, tb_ac_bursts(&to, 1, m->rows * bytes, 0));
}
