/* A transpose whose output goes to memory. It works in squares of whole vectors, so that each line
 * is read and written once. A block of the input is a band of its rows, and a run of each:
 *
 *     input                             output
 *     +------ run ------+-----------    +- band -+
 *     | strip | strip | | next block    | strip  |
 *     +-----------------+-----------    | strip  |
 *
 * No hardware prefetcher follows so many rows, so the next block is fetched meanwhile, row by row.
 */
#include "kernels/simd/loops.h"

enum { LANES = VEC_BYTES / 16, BAND_BYTES = 2 * LINE_BYTES * LINE_VECS };

/* Where the prefetching of a block has got to. */
typedef struct {
    const char *row;
    int64_t at, run, stride;
} fetcher;

INLINE void fetch_line(fetcher *f) {
    __builtin_prefetch(f->row + f->at, 0, 2); /* rows may all share one set of L1 */
    f->at += LINE_BYTES;
    if (f->at >= f->run)
        f->at = 0, f->row += f->stride;
}

INLINE void transpose_square(int size, char *to, int64_t to_stride, const char *from,
                             int64_t from_stride, bool streaming, fetcher *next) {
    int per_lane = 16 / size;
    vec v[LANES][16];
    UNROLLED_FOR (int group = 0; group < LANES; group++) {
        UNROLLED_FOR (int i = 0; i < per_lane; i++, from += from_stride) {
            v[group][i] = vec_load(from);
            if ((group * per_lane + i) % LINE_VECS == 0)
                fetch_line(next);
        }
        vec_interleave(size, per_lane, v[group]);
    }
    UNROLLED_FOR (int i = 0; i < per_lane; i++) {
        vec lanes[LANES];
        UNROLLED_FOR (int group = 0; group < LANES; group++)
            lanes[group] = v[group][i];
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
            char *row = to + (lane * per_lane + i) * to_stride;
            if (streaming)
                vec_stream(row, vec_lanes_in_order(lanes, LANES, lane));
            else
                vec_store(row, vec_lanes_in_order(lanes, LANES, lane));
        }
    }
}

/* As many rows as a vector has elements. The last square overlaps the one before. */
INLINE void transpose_strip(int size, tb_grid to, tb_grid from, int64_t columns, bool streaming,
                            fetcher *next) {
    int64_t side = VEC_BYTES / size;
    fetcher own = *next;
    for (int64_t c = 0; c < columns; c += side) {
        int64_t column = tb_min(c, columns - side);
        transpose_square(size, to.data + column * size, to.row_stride,
                         from.data + column * from.column_stride, from.column_stride,
                         LINE_VECS == 1 && streaming, &own);
    }
    *next = own;
}

typedef struct {
    int size;
    bool ragged;     /* rows of the output do not begin on lines, so bands overlap by one */
    bool in_l1;      /* strips are made there, and then copied */
    int64_t columns; /* of the band in hand */
    bool begins, ends;
    fetcher next;
} walk;

static __attribute__((noinline)) void make_strip(walk *w, tb_grid to, tb_grid from,
                                                 bool streaming) {
    SPECIALISE_SIZE(w->size, 16, transpose_strip, to, from, w->columns, streaming, &w->next)
}

/* Only whole lines can be streamed, so each row moves the band's edges on to its own lines. */
static void copy_strip(walk *w, tb_grid to, tb_grid from) {
    _Alignas(LINE_BYTES) char strip[VEC_BYTES * (BAND_BYTES + LINE_BYTES)];
    const int64_t bytes = w->columns * w->size, rows = VEC_BYTES / w->size;
    const bool joined = bytes == to.row_stride;
    const int64_t stride = joined ? bytes : tb_round_up(bytes, LINE_BYTES);
    make_strip(w, (tb_grid){strip, stride, w->size}, from, false);
    if (joined) {
        PER_ISA(tb_copy)(to.data, strip, rows * bytes, TB_STREAMING);
        return;
    }
    for (int64_t row = 0; row < rows; row++, to.data += to.row_stride) {
        const char *made = strip + row * stride;
        int64_t at = tb_min(-(uintptr_t)to.data % LINE_BYTES, bytes);
        int64_t end = w->ends ? bytes : BAND_BYTES + at;
        if (w->begins && at)
            memcpy(to.data, made, at);
        for (; at + LINE_BYTES <= end; at += LINE_BYTES)
            vec_copy_line(to.data + at, made + at, true);
        if (at < end)
            memcpy(to.data + at, made + at, end - at);
    }
}

/* Rows `first` up to `end` of the output, band by band. The last strip overlaps the one before. */
static void walk_bands(walk *w, tb_grid to, tb_grid from, int64_t first, int64_t end,
                       int64_t columns) {
    const int64_t side = VEC_BYTES / w->size, line = LINE_BYTES / w->size;
    const int64_t width = BAND_BYTES / w->size;
    w->ends = false;
    for (int64_t c = 0; !w->ends; c += width) {
        w->begins = !c;
        w->ends = columns - c <= width + line;
        w->columns = w->ends ? columns - c : width + w->ragged * line;
        tb_grid next = w->ends ? tb_grid_at(from, end, 0) : tb_grid_at(from, first, c + width);
        w->next = (fetcher){next.data, 0, (end - first) * w->size, from.column_stride};
        for (int64_t r = first; r < end; r += side) {
            int64_t row = tb_min(r, end - side);
            if (w->in_l1)
                copy_strip(w, tb_grid_at(to, row, c), tb_grid_at(from, row, c));
            else
                make_strip(w, tb_grid_at(to, row, c), tb_grid_at(from, row, c), true);
        }
    }
}

void PER_ISA(tb_move_far)(tb_grid to, tb_grid from, int64_t rows, int64_t columns, int size) {
    const int64_t side = VEC_BYTES / size;
    if (to.column_stride != size || from.row_stride != size || rows < side || columns < side) {
        PER_ISA(tb_move)(to, from, rows, columns, size);
        return;
    }
    bool ragged = ((uintptr_t)to.data | to.row_stride) % LINE_BYTES;
    walk w = {size, ragged, .in_l1 = ragged || LINE_VECS > 1 || columns * size % LINE_BYTES};
    const int64_t run = TB_PAGE_BYTES / (ragged ? 4 : LINE_VECS) / size;
    for (int64_t first = 0; first < rows; first += run)
        walk_bands(&w, to, from, first, tb_min(first + run, rows), columns);
}
