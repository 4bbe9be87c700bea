/* Two-dimensional copies, which gather, scatter, broadcast and transpose. */
#include <stdlib.h>

#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"

/* Neighbours in memory lie in different rows. */
INLINE bool is_crossed(tb_grid grid) {
    return grid.row_stride && llabs(grid.row_stride) < llabs(grid.column_stride);
}

/* The compiler makes vector code of this where both strides are constants. */
INLINE void move_row(int size, char *restrict to, int64_t to_stride, const char *restrict from,
                     int64_t from_stride, int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

INLINE void fill_row(int size, char *to, const char *element, int64_t count) {
    int64_t bytes = count * size;
    if (bytes < VEC_BYTES) {
        move_row(size, to, size, element, 0, count);
        return;
    }
    vec v = vec_load_element(size, element);
#pragma GCC unroll 4
    for (int64_t at = 0; at < bytes - VEC_BYTES; at += VEC_BYTES)
        vec_store(to + at, v);
    vec_store(to + bytes - VEC_BYTES, v);
}

void PER_ISA(tb_fill)(void *to, const void *element, int size,
                      int64_t count){SPECIALISE_SIZE(size, 16, fill_row, to, element, count)}

INLINE void move_rows(int size, tb_grid to, tb_grid from, int64_t rows, int64_t columns) {
    bool dense = to.column_stride == size;
    for (int64_t row = 0; row < rows; row++) {
        char *t = tb_grid_at(to, row, 0).data, *f = tb_grid_at(from, row, 0).data;
        if (dense && from.column_stride == size)
            memcpy(t, f, columns * size);
        else if (dense && from.column_stride == 0)
            fill_row(size, t, f, columns);
        else if (dense && from.column_stride == 2 * size)
            move_row(size, t, size, f, 2 * size, columns);
        else
            move_row(size, t, to.column_stride, f, from.column_stride, columns);
    }
}

/* A block has as many rows as a 16-byte lane has elements, and one vector's worth of columns. */
INLINE void transpose_block(int size, tb_grid to, tb_grid from) {
    int rows = 16 / size;
    vec v[16];
    UNROLLED_FOR (int i = 0; i < rows; i++)
        v[i] = vec_load_lanes(tb_grid_at(from, 0, i).data, rows * from.column_stride);
    vec_interleave(size, rows, v);
    UNROLLED_FOR (int i = 0; i < rows; i++)
        vec_store(tb_grid_at(to, i, 0).data, v[i]);
}

/* Goes down a few columns at a time, so that each line read is used up at once. The last block
 * each way overlaps the one before. */
INLINE void transpose(int size, tb_grid to, tb_grid from, int64_t rows, int64_t columns) {
    int64_t height = 16 / size, width = VEC_BYTES / size;
    for (int64_t c = 0; c < columns; c += width) {
        int64_t column = tb_min(c, columns - width);
        for (int64_t r = 0; r < rows; r += height) {
            int64_t row = tb_min(r, rows - height);
            transpose_block(size, tb_grid_at(to, row, column), tb_grid_at(from, row, column));
        }
    }
}

INLINE void move(int size, tb_grid to, tb_grid from, int64_t rows, int64_t columns) {
    if (to.column_stride == size && from.row_stride == size && from.column_stride &&
        rows >= 16 / size && columns >= VEC_BYTES / size) {
        transpose(size, to, from, rows, columns);
        return;
    }
    /* Very short rows go column by column, and crossed ones in bands that stay in the cache. */
    enum { SHORT_ROW = 4, BAND = 64 };
    if (columns <= SHORT_ROW && rows > columns) {
        int64_t long_side = rows;
        to = tb_flipped(to), from = tb_flipped(from), rows = columns, columns = long_side;
    }
    int64_t band = rows > 1 && (is_crossed(from) || is_crossed(to)) ? BAND : columns;
    for (int64_t c = 0; c < columns; c += band)
        move_rows(size, tb_grid_at(to, 0, c), tb_grid_at(from, 0, c), rows,
                  tb_min(band, columns - c));
}

void PER_ISA(tb_move)(tb_grid to, tb_grid from, int64_t rows, int64_t columns, int size) {
    SPECIALISE_SIZE(size, 16, move, to, from, rows, columns)
}
