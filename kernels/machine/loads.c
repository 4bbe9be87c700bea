/* The calls that fill L1, L0A, L0B and the Cube's small buffers. Each moves its doubts as it moves
 * its data, so stale padding arrives where the chip would put it. */
#include "kernels/machine/cube.h"

enum {
    OPERANDS = TB_SET(TB_L0A) | TB_SET(TB_L0B),
    BLOCK = TB_AC_BLOCK,
    FRACTAL = TB_AC_FRACTAL,
    SIDE = TB_AC_SIDE
};

static tb_ac_stretch reach(tb_ac_core *c, tb_ac_global from, int64_t offset, int64_t bytes,
                           tb_ac_type type) {
    return tb_ac_reach(c, (tb_ac_global){from.data + offset, from.owner}, bytes, type, false);
}

/* ND to NZ. */

static void check_nz_fields(tb_ac_core *c, const tb_ac_nz_copy *p) {
    tb_ac_check_field(c, "ndNum", p->matrices, 0, 4095);
    tb_ac_check_field(c, "nValue", p->rows, 0, 16384);
    tb_ac_check_field(c, "dstNzC0Stride", p->band_step / BLOCK, p->row_bytes > BLOCK, 16384);
    tb_ac_check_field(c, "dstNzNStride", p->row_step / BLOCK, p->rows > 1, 16384);
    if (p->matrices > 1 && p->matrix_step % BLOCK)
        tb_ac_fail(c, "unaligned", "dstNzMatrixStride counts elements",
                   "a matrix starts inside a block");
}

/* As few bursts as cover one matrix. */
static void use_nz(tb_ac_core *c, const tb_ac_view *to, int64_t offset, const tb_ac_nz_copy *p) {
    int64_t bands = tb_ceil_div(p->row_bytes, BLOCK), run = p->row_step == BLOCK ? p->rows : 1;
    for (int64_t row = 0; row < p->rows; row += run)
        for (int64_t band = 0; band < bands; band++) {
            int64_t at = offset + row * p->row_step + band * p->band_step;
            tb_ac_use(c, to, at, run * BLOCK, true);
            tb_ac_mark(c, to->at + at, run * BLOCK, 0);
        }
}

static void scatter_row(char *to, int64_t band_step, const char *from, int64_t bytes) {
    for (; bytes >= BLOCK; bytes -= BLOCK, from += BLOCK, to += band_step)
        memcpy(to, from, BLOCK);
    if (bytes)
        memcpy(memset(to, 0, BLOCK), from, bytes);
}

/* A row with doubts, or one that passes the end of its tensor. */
static void scatter_with_care(tb_ac_core *c, int64_t to, const tb_ac_nz_copy *p,
                              tb_ac_stretch row) {
    int64_t counted = row.tensor->bytes_in;
    for (int64_t at = 0; at < p->row_bytes; at += BLOCK, to += p->band_step) {
        int64_t length = tb_min(p->row_bytes - at, BLOCK), start = tb_min(at, row.bytes);
        memset(c->local + to, 0, BLOCK);
        tb_ac_burst_in(
            c, to, (tb_ac_stretch){row.tensor, row.at + start, tb_min(row.bytes - start, length)},
            length);
    }
    if (c->checked)
        row.tensor->bytes_in = counted;
}

void tb_ac_copy_to_nz(tb_ac_site site, tb_ac_local to, tb_ac_global from, const tb_ac_nz_copy *p) {
    if (tb_ac_skips_tensor(site, to))
        return;
    tb_ac_core *c = tb_ac_begin(site, p->type);
    tb_ac_view view = tb_ac_open_in(c, to, "the destination", TB_SET(TB_L1) | TB_SET(TB_UB));
    if (!p->matrices || !p->rows || !p->row_bytes)
        return;
    check_nz_fields(c, p);
    tb_ac_issue_copy(c, TB_GM, view.memory);
    for (int64_t t = 0; t < p->matrices; t++) {
        if (c->checked)
            use_nz(c, &view, t * p->matrix_step, p);
        for (int64_t r = 0; r < p->rows; r++) {
            tb_ac_stretch row = reach(c, from, t * p->source_matrix_step + r * p->source_row_step,
                                      p->row_bytes, p->type);
            int64_t at = view.at + t * p->matrix_step + r * p->row_step;
            bool is_doubtful = c->checked && tb_ac_note_read(c, row, -1);
            if (c->has_data && (is_doubtful || row.bytes < p->row_bytes))
                scatter_with_care(c, at, p, row);
            else if (c->has_data)
                scatter_row(c->local + at, p->band_step, row.tensor->data + row.at, row.bytes);
        }
    }
    tb_ac_spend_on_route(
        c, TB_GM, view.memory,
        &(tb_region){TB_GM, 0, p->row_bytes, p->matrices * p->rows, .stride = p->source_row_step});
}

/* Transposes. */

/* The data, which bits of it are unknown, and the origins of those. */
enum { DATA, UNKNOWN, MARKS, PLANES };

static const char *plane(const tb_ac_core *c, int which, int64_t at) {
    return which == DATA ? c->local + at
                         : (const char *)(which == MARKS ? c->marks : c->unknown) + at;
}

static char *plane_to_write(tb_ac_core *c, int which, int64_t at, int64_t bytes) {
    return which == DATA
               ? c->local + at
               : (char *)(which == MARKS ? c->marks + at : tb_ac_unknown_to_write(c, at, bytes));
}

static void transpose_nibbles(char *to, int64_t fractal_step, const char *from, bool are_marks) {
    enum { LENGTH = 2 * BLOCK };
    for (int row = 0; row < LENGTH; row++)
        for (int column = 0; column < LENGTH; column += 2) {
            uint8_t low = from[column * BLOCK + row / 2],
                    high = from[(column + 1) * BLOCK + row / 2];
            int shift = row % 2 * 4;
            to[row / SIDE * fractal_step + row % SIDE * BLOCK + column / 2] =
                (char)(are_marks ? (low ? low : high) : (low >> shift & 15) | (high >> shift) << 4);
        }
}

/* The two fractals of a square lie side by side for 32 bits, and one above the other for 8. */
static void transpose_square(tb_ac_core *c, int which, int64_t to, int64_t from,
                             const tb_ac_fractals *p) {
    int64_t step = p->fractal_step * FRACTAL;
    char *out = plane_to_write(c, which, to, (p->square - 1) * step + FRACTAL);
    char *in = (char *)plane(c, which, from);
    int size = tb_ac_size(p->type), half = SIDE / 2;
    if (p->type == TB_AC_I4) {
        transpose_nibbles(out, step, in, which == MARKS);
    } else if (size == 4) {
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                c->loops->move((tb_grid){out + j * step + i * half * BLOCK, BLOCK, size},
                               (tb_grid){in + i * FRACTAL + j * half * BLOCK, size, BLOCK}, half,
                               half, size);
    } else {
        for (int i = 0; i < p->square; i++)
            c->loops->move((tb_grid){out + i * step, BLOCK, size},
                           (tb_grid){in + i * SIDE, size, BLOCK}, SIDE, BLOCK / size, size);
    }
}

static void load_square(tb_ac_core *c, int64_t to, const tb_ac_view *from, int64_t offset,
                        const tb_ac_fractals *p) {
    int64_t bytes = p->square * FRACTAL, at = from->at + offset;
    bool is_whole = !c->shadowed || at + bytes <= from->end;
    bool is_mixed = c->shadowed && is_whole && tb_ac_trusted(c, from, offset, bytes) < bytes;
    for (int which = DATA; c->has_data && which < (is_mixed ? PLANES : UNKNOWN); which++)
        transpose_square(c, which, to, at, p);
    uint8_t origin = is_whole ? 0 : tb_ac_doubt(c, from, offset + bytes - 1, 1);
    for (int64_t i = 0; c->shadowed && !is_mixed && i < p->square; i++)
        tb_ac_mark(c, to + i * p->fractal_step * FRACTAL, FRACTAL, origin);
}

/* Two-dimensional loads. */

static void check_transpose(tb_ac_core *c, const tb_ac_fractals *p, const tb_ac_either *from) {
    if (from->is_global)
        tb_ac_fail(c, "operand-type", "copy to L1 first", "transposes only from L1");
    if (c->site.call == TB_AC_LoadData && tb_ac_bits(p->type) != 16)
        tb_ac_fail(c, "operand-type", "use LoadDataWithTranspose",
                   "ifTranspose takes only 16-bit types, and not %s", tb_ac_type_name(p->type));
    for (int64_t i = 1; i < p->square; i++)
        if (i * p->fractal_step % p->step == 0 && i * p->fractal_step / p->step < p->repeats)
            tb_ac_fault(c, "overlap", "dstGap must leave room for the rest of each square",
                        "two repeats write fractal %" PRId64, i * p->fractal_step);
}

void tb_ac_load(tb_ac_site site, tb_ac_local to, tb_ac_either from, const tb_ac_fractals *p) {
    if (tb_ac_skips(site, TB_L1))
        return;
    tb_ac_core *c = tb_ac_begin(site, p->type);
    tb_ac_view out =
        tb_ac_open_in(c, to, "the destination", OPERANDS | (from.is_global ? TB_SET(TB_L1) : 0));
    tb_ac_view in = from.is_global ? (tb_ac_view){.memory = TB_GM}
                                   : tb_ac_open_in(c, from.local, "the source", TB_SET(TB_L1));
    int64_t each = tb_max(p->square, 1);
    if (p->square)
        check_transpose(c, p, &from);
    tb_ac_issue_copy(c, in.memory, out.memory);
    for (int64_t r = 0; r < p->repeats; r++) {
        int64_t offset = r * p->step * FRACTAL, source = (p->first + r * p->source_step) * FRACTAL;
        if (!from.is_global)
            tb_ac_use(c, &in, source, each * FRACTAL, false);
        for (int64_t i = 0; c->checked && i < each; i++)
            tb_ac_use(c, &out, offset + i * p->fractal_step * FRACTAL, FRACTAL, true);
        if (from.is_global)
            tb_ac_burst_in(c, out.at + offset, reach(c, from.global, source, FRACTAL, p->type),
                           FRACTAL);
        else if (p->square)
            load_square(c, out.at + offset, &in, source, p);
        else
            tb_ac_move(c, out.at + offset, &in, source, FRACTAL);
    }
    tb_ac_spend_on_route(c, in.memory, out.memory,
                         &(tb_region){in.memory, 0, p->repeats * each * FRACTAL, .bursts = 1});
}

/* Image to column. The image is [C1, H, W, C0], and a row of the matrix is [C1, filter's H, its W,
 * C0]. */

static int64_t places(const tb_ac_image_axis *a) {
    return (a->length + a->before + a->after - a->dilation * (a->filter - 1) - 1) / a->stride + 1;
}

static int64_t pixel_of(const tb_ac_image_axis *a, int64_t place, int64_t tap) {
    return place * a->stride + tap * a->dilation - a->before;
}

static void check_image(tb_ac_core *c, const tb_ac_image *p) {
    for (int i = 0; i < 2; i++) {
        const tb_ac_image_axis *a = i ? &p->width : &p->height;
        tb_ac_check_field(c, i ? "l1W" : "l1H", a->length, 1, 32767);
        tb_ac_check_field(c, i ? "strideW" : "strideH", a->stride, 1, 63);
        tb_ac_check_field(c, i ? "dilationFilterW" : "dilationFilterH", a->dilation, 1, 255);
        tb_ac_check_field(c, i ? "filterW" : "filterH", a->filter, 1,
                          (a->length + a->before + a->after - 1) / a->dilation + 1);
    }
    int64_t c0 = tb_ac_per_block(p->type);
    if (p->channels % c0 && p->height.filter * p->width.filter > 1)
        tb_ac_lack(c->site, "image loads whose channels are not whole blocks");
    if (p->first_column % c0)
        tb_ac_fail(c, "unaligned", NULL,
                   "kStartPt is %" PRId64 ", which is no multiple of %" PRId64, p->first_column,
                   c0);
}

/* Where one block of the matrix lies in the image, or -1 in its padding. Lowers `rows` to how many
 * follow it there. */
static int64_t find_block(const tb_ac_image *p, int64_t row, int64_t block, int64_t *rows) {
    const tb_ac_image_axis *h = &p->height, *w = &p->width;
    int64_t across = places(w), taps = h->filter * w->filter, tap = block % taps;
    int64_t y = pixel_of(h, row / across, tap / w->filter);
    int64_t x = pixel_of(w, row % across, tap % w->filter);
    bool is_inside = y >= 0 && y < h->length && x >= 0 && x < w->length;
    *rows = is_inside && w->stride == 1
                ? tb_min(*rows, tb_min(across - row % across, w->length - x))
                : 1;
    return is_inside ? ((block / taps * h->length + y) * w->length + x) * BLOCK : -1;
}

/* Brings one fractal of the matrix to `to`. */
static void gather_fractal(tb_ac_core *c, int64_t to, const tb_ac_view *from, const tb_ac_image *p,
                           int64_t first_row, int64_t block) {
    int64_t all = places(&p->height) * places(&p->width);
    for (int64_t i = 0, rows; i < SIDE; i += rows) {
        rows = SIDE - i;
        int64_t at = to + i * BLOCK;
        if (first_row + i >= all) {
            if (c->shadowed)
                tb_ac_mark(c, at, rows * BLOCK,
                           tb_ac_origin_here(c, TB_AC_UNWRITTEN_OPERAND,
                                             "loads rows beyond the image's %" PRId64, all));
            return;
        }
        int64_t source = find_block(p, first_row + i, block, &rows);
        if (source < 0) {
            int size = tb_ac_size(p->type);
            c->loops->fill(c->local + at, &p->pad_value, size, BLOCK / size);
            tb_ac_mark(c, at, BLOCK, 0);
        } else {
            tb_ac_use(c, from, source, rows * BLOCK, false);
            tb_ac_move(c, at, from, source, rows * BLOCK);
        }
    }
}

/* Turns zZ of rows x columns into the fractals of its transpose. Their steps are in bytes: down the
 * transpose, and along its rows. */
static void transpose_window(tb_ac_core *c, int64_t at, int64_t rows, int64_t columns, int size,
                             int64_t down, int64_t along) {
    int64_t c0 = BLOCK / size, unit = tb_min(c0, SIDE), bytes = rows * columns * size;
    char *copy = tb_ac_cube_scratch(c, bytes);
    for (int which = DATA; c->has_data && which < (c->shadowed ? PLANES : UNKNOWN); which++) {
        char *window = plane_to_write(c, which, at, bytes);
        memcpy(copy, window, bytes);
        for (int64_t r = 0; r < rows; r += unit)
            for (int64_t j = 0; j < columns; j += unit) {
                char *to =
                    window + j / SIDE * down + r / c0 * along + j % SIDE * BLOCK + r % c0 * size;
                char *from = copy + (r / SIDE * (columns / c0) + j / c0) * FRACTAL +
                             r % SIDE * BLOCK + j % c0 * size;
                c->loops->move((tb_grid){to, BLOCK, size}, (tb_grid){from, size, BLOCK}, unit, unit,
                               size);
            }
    }
}

void tb_ac_load_image(tb_ac_site site, tb_ac_local to, tb_ac_local from, const tb_ac_image *p) {
    if (tb_ac_skips(site, TB_L1))
        return;
    tb_ac_core *c = tb_ac_begin(site, p->type);
    tb_ac_view out = tb_ac_open_in(c, to, "the destination", OPERANDS);
    tb_ac_view in = tb_ac_open_in(c, from, "the source", TB_SET(TB_L1));
    check_image(c, p);
    bool turns = p->transposes || out.memory == TB_L0B;
    int size = tb_ac_size(p->type);
    if (turns && size == 1)
        tb_ac_fail(c, "operand-type", "use LoadDataWithTranspose",
                   "transposes only 16-bit and 32-bit types");
    int64_t c0 = tb_ac_per_block(p->type), rows = tb_round_up(p->rows, SIDE);
    int64_t blocks = tb_round_up(p->columns, turns ? SIDE : c0) / c0;
    tb_ac_issue_copy(c, TB_L1, out.memory);
    tb_ac_use(c, &out, 0, rows * blocks * BLOCK, true);
    for (int64_t row = 0, at = out.at; row < rows; row += SIDE)
        for (int64_t block = 0; block < blocks; block++, at += FRACTAL)
            gather_fractal(c, at, &in, p, block * c0 < p->columns ? p->first_row + row : INT32_MAX,
                           p->first_column / c0 + block);
    int64_t row_of_a = rows / c0 * FRACTAL, row_of_b = blocks * c0 / SIDE * FRACTAL;
    if (turns && rows && blocks)
        transpose_window(c, out.at, rows, blocks * c0, size,
                         out.memory == TB_L0A ? row_of_a : FRACTAL,
                         out.memory == TB_L0A ? FRACTAL : row_of_b);
    tb_ac_spend_on_route(c, TB_L1, out.memory, tb_ac_bursts(&out, 1, rows * blocks * BLOCK, 0));
}

/* The rest. */

void tb_ac_fill(tb_ac_site site, tb_ac_local to, const tb_ac_copy *p) {
    if (tb_ac_skips(site, TB_L1))
        return;
    tb_ac_core *c = tb_ac_begin(site, p->type);
    tb_ac_view out = tb_ac_open_in(c, to, "the destination", OPERANDS | TB_SET(TB_L1));
    int64_t unit = tb_memories[out.memory].alignment;
    const tb_region *all =
        tb_ac_bursts(&out, p->bursts, p->length * unit, (p->length + p->destination_gap) * unit);
    int size = tb_ac_size(p->type);
    tb_ac_issue(c, out.memory == TB_L1 ? TB_PIPE_MTE2 : TB_PIPE_MTE1);
    tb_ac_access(c, &out, all, true);
    for (int64_t i = 0; c->has_data && i < all->bursts; i++) {
        c->loops->fill(c->local + out.at + i * all->stride, &p->pad_value, size, all->bytes / size);
        tb_ac_mark(c, out.at + i * all->stride, all->bytes, 0);
    }
    tb_ac_spend_on_route(c, TB_L1, out.memory, all);
}

static void widen(tb_ac_core *c, int64_t to, const tb_ac_view *from, int64_t offset, int64_t count,
                  tb_ac_type type) {
    if (c->has_data)
        tb_ac_load_floats(c, (float *)(c->local + to), type, c->local + from->at + offset, count);
    for (int64_t i = 0; c->shadowed && i < count; i++)
        tb_ac_mark(c, to + i * TB_AC_SUM_BYTES, TB_AC_SUM_BYTES,
                   tb_ac_doubt(c, from, offset + 2 * i, 2));
}

void tb_ac_copy_to_table(tb_ac_site site, tb_ac_local to, tb_ac_type to_type, tb_ac_local from,
                         const tb_ac_copy *p) {
    if (tb_ac_skips(site, TB_L1))
        return;
    tb_ac_core *c = tb_ac_begin(site, p->type);
    tb_ac_view out = tb_ac_open_in(c, to, "the destination", TB_SET(TB_BIAS) | TB_SET(TB_FIXBUF));
    tb_ac_view in = tb_ac_open_in(c, from, "the source", TB_SET(TB_L1));
    int64_t unit = tb_memories[out.memory].alignment, scale = unit / BLOCK;
    bool widens = out.memory == TB_BIAS && tb_ac_size(p->type) == 2;
    if (to_type != p->type && !(widens && to_type == TB_AC_F32))
        tb_ac_fail(c, "operand-type", NULL, "cannot make %s of %s", tb_ac_type_name(to_type),
                   tb_ac_type_name(p->type));
    int64_t length = p->counted ? tb_round_up(p->length, unit) : p->length * scale;
    const tb_region *source = tb_ac_bursts(&in, p->bursts, length, length + p->source_gap);
    const tb_region *result = tb_ac_bursts(&out, p->bursts, length << widens,
                                           (length << widens) + p->destination_gap * scale);
    tb_ac_issue_copy(c, TB_L1, out.memory);
    tb_ac_access(c, &in, source, false);
    tb_ac_access(c, &out, result, true);
    for (int64_t i = 0; i < p->bursts; i++)
        if (widens)
            widen(c, out.at + i * result->stride, &in, i * source->stride, length / 2, p->type);
        else
            tb_ac_move(c, out.at + i * result->stride, &in, i * source->stride, length);
    tb_ac_spend_on_route(c, TB_L1, out.memory, result);
}

void tb_ac_spread_to_sums(tb_ac_site site, tb_ac_local to, tb_ac_local from, const tb_ac_copy *p) {
    enum { ROW = TB_AC_SUMS_ROW };
    tb_ac_core *c = tb_ac_begin(site, p->type);
    tb_ac_issue_copy(c, TB_UB, TB_L0C);
    tb_ac_view out = tb_ac_open_in(c, to, "the destination", TB_SET(TB_L0C));
    tb_ac_view in = tb_ac_open_in(c, from, "the source", TB_SET(TB_UB));
    for (int64_t i = 0; i < p->bursts * p->length; i++) {
        int64_t source = i * ROW + i / p->length * p->source_gap * BLOCK;
        int64_t offset = (i + i / p->length * p->destination_gap) * SIDE * ROW;
        tb_ac_use(c, &in, source, ROW, false);
        tb_ac_use(c, &out, offset, SIDE * ROW, true);
        for (int row = 0; row < SIDE; row++)
            tb_ac_move(c, out.at + offset + row * ROW, &in, source, ROW);
    }
    tb_ac_spend_on_route(c, TB_UB, TB_L0C,
                         tb_ac_bursts(&out, p->bursts * p->length, SIDE * ROW, 0));
}
