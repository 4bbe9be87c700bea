/* What traced code has done. The compiler puts a call in each of its basic blocks and before each
 * comparison, and the worker counts those in memory that the command can read. */
#ifndef BENCH_WORKER_COVERAGE_H
#define BENCH_WORKER_COVERAGE_H

#include <stdbool.h>
#include <stdint.h>

/* A feature is a block, or one outcome of a comparison. Its number comes from its address, and has
 * these bits. */
enum {
    FEATURE_OF_KERNEL = 1 << 15,
    FEATURE_OF_COMPARISON = 1 << 14,
    FEATURE_COUNT = 1 << 16,
    MOST_FEATURES = 4096,
    MOST_COMPARISONS = 128,
    MOST_LINES = 2048
};

typedef struct {
    int64_t value, bound;
    bool is_constant; /* the bound */
} comparison;

typedef struct {
    int feature_count, line_count, comparison_counts[2];
    uint16_t features[MOST_FEATURES];
    uint64_t lines[MOST_LINES];                  /* the ids of those whose Ascend C call ran */
    comparison comparisons[2][MOST_COMPARISONS]; /* the first that the host made, and the kernel */
    int64_t blocks[2];                           /* that each ran, with repeats */
} trace;

typedef struct {
    trace seen;
    uint8_t hits[FEATURE_COUNT]; /* up to 255 */
    uint64_t line_table[2 * MOST_LINES];
    int64_t most_blocks; /* a task that runs more is an `endless-loop`; 0 for no limit */
    bool is_in_kernel;
    bool is_paused; /* only blocks are counted */
} coverage;

void coverage_reset(coverage *c, int64_t most_blocks);

/* In the worker: counts into `c` until it is NULL again. `origin` lies in the traced library, and
 * `stop` is called at the limit. */
void coverage_follow(coverage *c, const void *origin, void (*stop)(void));

#endif
