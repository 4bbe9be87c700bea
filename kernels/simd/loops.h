/* The loops that the model itself needs, as one table per instruction set. */
#ifndef KERNELS_SIMD_LOOPS_H
#define KERNELS_SIMD_LOOPS_H

#include "tilebench/op.h"

/* Between the direct path and built-in operators only. One with the flag TB_OP_REPEATS may get a
 * last input that is shorter than the tile, and then one of these hints. The tile is whole rows,
 * and long ones if there are several. Under TB_REPEATS that input has a number for each row. Under
 * TB_CYCLES it is one row for all. */
enum { TB_OP_REPEATS = 1 << 30, TB_REPEATS = 1 << 30, TB_CYCLES = 1 << 27 };

/* From here on, stopping at each row's end beats gathering across it. */
enum { TB_LONG_ROW_BYTES = 256 };

/* A hint that may come with TB_FAR. Some cores' prefetchers keep only a few lines of each stream on
 * their way from memory, and fetch more at once if a loop works on several parts side by side. A
 * loop that only reads has fewer streams of its own, and so it has a hint of its own. */
enum { TB_IN_PARTS = 1 << 29, TB_READS_IN_PARTS = 1 << 28 };

/* Likewise, a row operator with the flag TB_OP_CROSSES may get the hint TB_CROSSED: its first input
 * is then given column by column, since its rows lie side by side. */
enum { TB_OP_CROSSES = 1 << 22, TB_CROSSED = 1 << 22 };

/* One side of a two-dimensional copy. Strides are in bytes. */
typedef struct {
    char *data;
    int64_t row_stride, column_stride;
} tb_grid;

static inline tb_grid tb_grid_at(tb_grid grid, int64_t row, int64_t column) {
    grid.data += row * grid.row_stride + column * grid.column_stride;
    return grid;
}

static inline tb_grid tb_flipped(tb_grid grid) {
    return (tb_grid){grid.data, grid.column_stride, grid.row_stride};
}

typedef void tb_copy_loop(void *to, const void *from, int64_t bytes, tb_access access);

/* Memory is fastest if it reads and writes at once. So a copy in prefetches only half of a later
 * tile, if that is short, and leaves the other half to the next copy out. It starts as zeros. */
enum { TB_MOST_OWED = 2 };
typedef struct {
    int count;
    const char *from[TB_MOST_OWED];
    int64_t bytes[TB_MOST_OWED];
} tb_owed_fetches;

/* A copy from memory that prefetches as many bytes, `ahead` bytes on. Those need not exist. */
typedef void tb_fetch_loop(void *to, const void *from, int64_t bytes, int64_t ahead,
                           tb_owed_fetches *owed);
/* A copy to memory that also makes the prefetches that are owed. */
typedef void tb_deliver_loop(void *to, const void *from, int64_t bytes, tb_access access,
                             tb_owed_fetches *owed);

/* The hardware prefetcher stops at the end of a page, so loops ask for the next one themselves. */
enum { TB_PAGE_BYTES = 4096 };

/* Elements have 1, 2, 4, 8 or 16 bytes. */
typedef void tb_move_loop(tb_grid to, tb_grid from, int64_t rows, int64_t columns, int size);

typedef void tb_fill_loop(void *to, const void *element, int size, int64_t count);

/* As tb_encode() casts. */
typedef void tb_cast_loop(void *to, tb_dtype to_dtype, const void *from, tb_dtype from_dtype,
                          int64_t count);

/* Carries out a vector step of steps.h. */
struct tb_step;
typedef void tb_step_loop(const struct tb_step *step);

/* For the limit: writes `bytes`, and reads `ratio` times as many from each of a and b. */
typedef void tb_traffic_loop(void *out, const void *a, const void *b, int64_t bytes, int ratio,
                             tb_access access);

/* For the limit: only reads. */
typedef void tb_read_loop(const void *from, int64_t bytes, tb_access access);

typedef struct tb_loops {
    tb_copy_loop *copy;
    tb_fetch_loop *fetch;
    tb_deliver_loop *deliver;
    tb_move_loop *move;
    tb_move_loop *move_far; /* the same, with streaming stores for a transpose */
    tb_fill_loop *fill;
    tb_cast_loop *cast;
    tb_step_loop *step;
    tb_traffic_loop *traffic;
    tb_read_loop *read;
    const struct tb_matmul_loops *matmul;
    const tb_op *const *ops; /* the built-in operators, and then NULL */
} tb_loops;

/* Inside one instruction set's build, loops call each other by name. */
#ifdef TB_ISA
#include "kernels/simd/vec.h"
tb_copy_loop PER_ISA(tb_copy);
tb_fetch_loop PER_ISA(tb_fetch);
tb_deliver_loop PER_ISA(tb_deliver);
tb_move_loop PER_ISA(tb_move), PER_ISA(tb_move_far);
tb_fill_loop PER_ISA(tb_fill);
tb_cast_loop PER_ISA(tb_cast);
/* The same among f16, bf16 and f32, with a choice of access. */
void PER_ISA(tb_cast_floats)(void *to, tb_dtype to_dtype, const void *from, tb_dtype from_dtype,
                             int64_t count, tb_access access);
tb_step_loop PER_ISA(tb_vector_step);
tb_traffic_loop PER_ISA(tb_traffic);
tb_read_loop PER_ISA(tb_read_only);
extern const struct tb_matmul_loops PER_ISA(tb_matmul_loops);
extern const tb_op *const PER_ISA(tb_ops)[];
#endif

#endif
