/* Which core takes each block of a matmul's C, from a point's shares. */
#ifndef BENCH_RESULTS_BLOCK_MAP_H
#define BENCH_RESULTS_BLOCK_MAP_H

#include "bench/results/point.h"

enum { MAX_MAP_SIDE = 32 };

typedef struct {
    int core;    /* that begins it */
    bool shared; /* later cores add the rest of K */
} mapped_block;

/* Of the batch's first matrix. */
typedef struct {
    int rows, columns;
    bool shows_boxes; /* in place of their blocks, which are too many */
    int64_t heights[MAX_MAP_SIDE], widths[MAX_MAP_SIDE]; /* in elements */
    mapped_block blocks[MAX_MAP_SIDE][MAX_MAP_SIDE];
} block_map;

/* False if the point has no such plan, or too large a one. Any text is safe in its fields. */
bool map_blocks(const point *p, block_map *map);

#endif
