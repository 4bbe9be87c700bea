/* A transpose whose output goes to memory. It works in squares of whole vectors, so that it reads
 * and writes each line once, and in bands of columns, so that both come in runs. */
#include "kernels/simd/loops.h"

enum { LANES = VEC_BYTES / 16, BAND = 256, AHEAD = 4 * LINE_BYTES };

INLINE void transpose_square(int size, char *to, int64_t to_stride, const char *from,
                             int64_t from_stride, bool streaming) {
    int per_lane = 16 / size;
    vec v[LANES][16];
    UNROLLED_FOR (int group = 0; group < LANES; group++) {
        UNROLLED_FOR (int i = 0; i < per_lane; i++, from += from_stride) {
            v[group][i] = vec_load(from);
            __builtin_prefetch(from + AHEAD, 0, 2); /* rows may all share one set of L1 */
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
INLINE void transpose_strip(int size, tb_grid to, tb_grid from, int64_t columns, bool streaming) {
    int64_t side = VEC_BYTES / size;
    for (int64_t c = 0; c < columns; c += side) {
        int64_t column = tb_min(c, columns - side);
        transpose_square(size, to.data + column * size, to.row_stride,
                         from.data + column * from.column_stride, from.column_stride,
                         LINE_VECS == 1 && streaming);
    }
}

static __attribute__((noinline)) void make_strip(int size, tb_grid to, tb_grid from,
                                                 int64_t columns, bool streaming) {
    SPECIALISE_SIZE(size, 16, transpose_strip, to, from, columns, streaming)
}

/* Only whole lines can be streamed, and rows' lines may begin anywhere. So a strip is made in L1, a
 * line wider than its band, and each row moves the band's edges on to its own lines. */
static void stream_strip(int size, tb_grid to, tb_grid from, int64_t columns, bool begins,
                         bool ends) {
    _Alignas(LINE_BYTES) char strip[VEC_BYTES * (BAND + 2 * LINE_BYTES)];
    int64_t bytes = columns * size, rows = VEC_BYTES / size;
    bool joined = bytes == to.row_stride;
    int64_t stride = joined ? bytes : tb_round_up(bytes, LINE_BYTES);
    make_strip(size, (tb_grid){strip, stride, size}, from, columns, false);
    if (joined) {
        PER_ISA(tb_copy)(to.data, strip, rows * bytes, TB_STREAMING);
        return;
    }
    for (int64_t row = 0; row < rows; row++, to.data += to.row_stride) {
        int64_t skew = -(uintptr_t)to.data % LINE_BYTES;
        int64_t first = begins ? 0 : skew, end = ends ? bytes : BAND * size + skew;
        PER_ISA(tb_copy)(to.data + first, strip + row * stride + first, end - first, TB_STREAMING);
    }
}

/* Stores that lie a power of two apart wait for each other, unless they come in runs of lines. */
enum { RUN_BYTES = 8 * LINE_BYTES, STRIP_BYTES = 16 * RUN_BYTES };

static int64_t run_bytes(tb_grid to) {
    return to.row_stride % (RUN_BYTES / 2) ? LINE_BYTES : RUN_BYTES;
}

/* For long rows of input, and output in whole lines that no one vector fills. It follows a few rows
 * of input to their ends, which the prefetcher keeps up with. */
INLINE void follow_input(int size, tb_grid to, tb_grid from, int64_t rows, int64_t columns) {
    const int64_t side = VEC_BYTES / size, height = LINE_BYTES / size;
    const int64_t pitch = run_bytes(to), band = pitch / size;
    _Alignas(LINE_BYTES) char strip[STRIP_BYTES];
    for (int64_t column = 0; column < columns; column += band) {
        int64_t width = tb_min(band, columns - column);
        for (int64_t r = 0; r < rows; r += height) {
            int64_t row = tb_min(r, rows - height);
            for (int64_t c = 0; c < width; c += side)
                for (int64_t i = 0; i < height; i += side)
                    transpose_square(size, strip + i * pitch + c * size, pitch,
                                     from.data + (row + i) * size +
                                         (column + c) * from.column_stride,
                                     from.column_stride, false);
            char *out = tb_grid_at(to, row, column).data;
            for (int64_t i = 0; i < height; i++, out += to.row_stride)
                for (int64_t at = 0; at < width * size; at += LINE_BYTES)
                    vec_copy_line(out + at, strip + i * pitch + at, true);
        }
    }
}

void PER_ISA(tb_move_far)(tb_grid to, tb_grid from, int64_t rows, int64_t columns, int size) {
    int64_t side = VEC_BYTES / size;
    if (to.column_stride != size || from.row_stride != size || rows < side || columns < side) {
        PER_ISA(tb_move)(to, from, rows, columns, size);
        return;
    }
    bool aligned = !(((uintptr_t)to.data | to.row_stride | columns * size) % LINE_BYTES);
    bool in_lines = aligned && LINE_VECS == 1;
    if (aligned && !in_lines && rows * size >= TB_PAGE_BYTES &&
        LINE_BYTES / size * run_bytes(to) <= STRIP_BYTES) {
        SPECIALISE_SIZE(size, 16, follow_input, to, from, rows, columns)
        return;
    }
    for (int64_t c = 0, end = 0; end < columns; c += BAND) {
        end = tb_min(c + BAND + (in_lines ? 0 : LINE_BYTES / size), columns);
        for (int64_t r = 0; r < rows; r += side) {
            int64_t row = tb_min(r, rows - side);
            tb_grid there = tb_grid_at(to, row, c), here = tb_grid_at(from, row, c);
            if (in_lines)
                make_strip(size, there, here, end - c, true);
            else
                stream_strip(size, there, here, end - c, !c, end == columns);
        }
    }
}
