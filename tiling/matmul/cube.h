/* A chip's Cube core: what its buffers hold, and the blocks that suit them. Blocks of A and B go
 * from global memory to L1, several at a time, and from there to L0A and L0B. L0C holds the sums.
 */
#ifndef TILING_MATMUL_CUBE_H
#define TILING_MATMUL_CUBE_H

#include "tiling/checker.h"
#include "tiling/cost.h"
#include "tiling/generation.h"
#include "tiling/matmul/cut.h"

enum { TB_FRACTAL_ROWS = 16, TB_FRACTAL_ROW_BYTES = 32 };

/* How many blocks each buffer holds. */
typedef struct {
    int64_t l1_a, l1_b, l0a, l0b, l0c;
} tb_staging;

typedef enum {
    TB_IN_L1,
    TB_IN_L0A,
    TB_IN_L0B,
    TB_IN_L0C,
    TB_IN_BIAS,
    TB_CUBE_BUFFERS
} tb_cube_buffer;

typedef struct {
    const char *name, *fault;
    int64_t used, size; /* in bytes */
} tb_buffer_use;

/* Each side of a block is padded to a multiple of these. */
tb_mnk tb_fractal_units(const tb_matmul_shape *shape);

/* What such blocks take of each buffer, with their padding. Any numbers are safe. */
void tb_cube_use(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                 const tb_staging *staging, tb_buffer_use use[TB_CUBE_BUFFERS]);

/* Names each buffer that overflows. */
void tb_check_cube(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                   const tb_staging *staging, int core, tb_findings *findings);
bool tb_fits_cube(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                  const tb_staging *staging, tb_error *why_not);

/* `buffers` of everything, but one block of C if two do not fit. Each of L1's buffers holds as many
 * steps along a box's `depth` as make long copies. */
tb_staging tb_usual_staging(const tb_matmul_shape *shape, const tb_target *target, tb_mnk block,
                            int64_t depth, int buffers);

/* That of a plan. */
tb_staging tb_plan_staging(const tb_matmul_shape *shape, const tb_target *target,
                           const tb_plan *plan, int buffers);

/* The block with which one core would be quickest through a box of this size. */
tb_mnk tb_cube_block(const tb_request *request, tb_mnk box);

/* The `auto` policy's cut on a chip. With `wishes`, it is for a TCubeTiling, where each core has a
 * box of its own. */
struct tb_cube_wishes;
tb_cut tb_cube_cut(const tb_request *request, const struct tb_cube_wishes *wishes);

/* The estimate for `cores` cores, of which the slowest has this box, and `split` share a block. */
tb_estimate tb_box_estimate(const tb_matmul_shape *shape, const tb_target *target, int cores,
                            int split, const tb_box *box, const tb_staging *staging);

/* The most cores that share a block of C. */
int tb_matmul_split(const tb_plan *plan);

#endif
