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

void PER_ISA(tb_move_far)(tb_grid to, tb_grid from, int64_t rows, int64_t columns, int size) {
    int64_t side = VEC_BYTES / size;
    if (to.column_stride != size || from.row_stride != size || rows < side || columns < side) {
        PER_ISA(tb_move)(to, from, rows, columns, size);
        return;
    }
    bool in_lines =
        LINE_VECS == 1 && !(((uintptr_t)to.data | to.row_stride | columns * size) % LINE_BYTES);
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
