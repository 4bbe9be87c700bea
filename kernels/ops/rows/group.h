/* Row kernels take a tile in groups: as many rows as a vector has lanes, or as stay in L1 from one
 * loop to the next. What each row sums up to then fills one lane, so a group pays for one division
 * or square root, and for few shuffles.
 *
 * Short rows whose length is a power of two are packed: several lie in one vector. */
#ifndef KERNELS_OPS_ROWS_GROUP_H
#define KERNELS_OPS_ROWS_GROUP_H

#include "kernels/simd/arithmetic.h"
#include "kernels/simd/loops.h"
#include "tilebench/rows.h"

/* The most elements in a group of several rows that are read twice, and in each part that a long
 * row is scanned in. */
enum { GROUP_ELEMENTS = 4096 };

enum { MAX_FACTORS = 3 };

/* Rows that are still to be scaled and streamed. The loop that sums up the next rows does that on
 * its way, so that memory reads and writes all the time. */
typedef struct {
    char *y; /* or NULL */
    const char *x;
    float factors[MAX_FACTORS * F32_LANES];
} late_rows;

typedef struct {
    tb_core *core;
    const tb_row_tile *tile;
    int64_t row; /* the first, within the tile */
    int rows;
    int64_t columns;
    tb_dtype dtype; /* f32 if the rows are packed, whatever the tile's is */
    bool packed, streaming;
    const char *x, *weights[2];
    char *y;
    int64_t x_pitch, y_pitch; /* in bytes */
    int64_t ahead;            /* from an element of x to what is worth a prefetch; or 0 */
    int64_t to_y;             /* the same, to the output that is about to be written */
    void *states;             /* of these rows; NULL for `compute` */
    /* For a loop that keeps its f32 results for the next: the whole vectors, and each row's rest.
     */
    float *kept;
    f32v2 *kept_tails;
    late_rows late;
} row_group;

typedef void group_work(row_group *group);
/* `kept` may be NULL. */
void PER_ISA(tb_each_group)(tb_core *core, const tb_row_tile *tile, group_work *work, float *kept);

/* Stores the lanes that belong to the group's rows in an output that has a value for each. */
void PER_ISA(tb_store_values)(const row_group *group, int output, tb_dtype dtype, f32v values);
#define store_values PER_ISA(tb_store_values)

/* The lanes of the group's rows whose squares f32 cannot sum up: they overflow, or they underflow
 * and `eps` does not hide that. Such rows are measured again, by tb_moments_in_f64(). */
INLINE i32v beyond_f32(const row_group *group, f32v mean_square, float eps) {
    return ~((mean_square < __builtin_inff()) & (mean_square + eps > 0x1p-100f)) &
           ((i32v)vec_indices() < group->rows);
}

typedef struct {
    double count, mean, squares; /* of the distances from the mean */
} row_moments;

row_moments PER_ISA(tb_moments_in_f64)(const row_group *group, int row);

INLINE void join_moments(row_moments *a, row_moments b) {
    double count = a->count + b.count, apart = b.mean - a->mean, share = b.count / count;
    *a = (row_moments){count, a->mean + apart * share,
                       a->squares + b.squares + apart * apart * a->count * share};
}

/* Defines a function of tb_row_op that does `work` for each group. */
#define BY_GROUPS(name, work)                                                                      \
    static void name(tb_core *core, const tb_row_tile *tile) {                                     \
        PER_ISA(tb_each_group)(core, tile, work, NULL);                                            \
    }

/* Up to `most` columns of the group, from `first` on. What follows them is the next to be read. */
INLINE row_group part_of(const row_group *group, int64_t first, int64_t most) {
    row_group part = *group;
    int64_t size = tb_dtype_size(group->dtype);
    part.columns = tb_min(most, group->columns - first);
    part.x += first * size;
    part.y = group->y ? group->y + first * size : NULL;
    part.kept = group->kept ? group->kept + first : NULL;
    if (group->ahead && group->columns > most &&
        group->tile->upcoming == group->tile->in[0].first.data)
        part.ahead = most * size;
    return part;
}

INLINE int most_rows(tb_dtype dtype) {
    return tb_dtype_size(dtype) == 8 ? F32_LANES / 2 : F32_LANES;
}

/* Of a vector in memory: the elements, and the f32 vectors that they widen to. */
INLINE int64_t per_vec(tb_dtype dtype) {
    return VEC_BYTES / tb_dtype_size(dtype);
}

INLINE int halves_of(tb_dtype dtype) {
    return is_half(dtype) ? 2 : 1;
}

/* Any dtype but a 16-bit float stays as it is, in `low`. */
INLINE f32v2 widen(tb_dtype dtype, vec v) {
    return is_half(dtype) ? vec_widen(dtype, v) : (f32v2){(f32v)v, (f32v)v};
}

/* A row's last elements, which fill no vector. Where the row has a whole vector, this overlaps the
 * one before; a row that is shorter is at its start. */
INLINE vec load_tail(const char *row, int64_t bytes) {
    return bytes >= VEC_BYTES ? vec_load(row + bytes - VEC_BYTES)
                              : vec_load_part(row, bytes, (vec){0});
}

/* For packed rows: each row's lane of `k`, spread over that row's elements in vector `index`. */
INLINE f32v spread(f32v k, int64_t columns, int index) {
    u32v elements = vec_indices() + (uint32_t)(index * F32_LANES);
    return (f32v)vec_permute((u32v)k, elements >> __builtin_ctzll(columns));
}

/* Loops over a row take this many vectors at a time. */
enum { UNROLL = 4, UNROLL_BYTES = UNROLL * VEC_BYTES };

INLINE void prefetch(const char *at, int bytes) {
    UNROLLED_FOR (int line = 0; line < bytes; line += LINE_BYTES)
        __builtin_prefetch(at + line);
}

#endif
