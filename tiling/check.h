/* Proves a plan sound or names its fault, by arithmetic alone. */
#ifndef TILING_CHECK_H
#define TILING_CHECK_H

#include "tiling/footprint.h"

typedef struct {
    const char *name; /* stable: gap, overlap, out-of-bounds, unaligned, ub-overflow, ... */
    int core;         /* -1 where no one core is at fault */
    int64_t tile;     /* counted within the core, or -1 */
    tb_error detail;  /* with the numbers */
} tb_fault;

/* True if every element has exactly one owner and the target can run the plan. Any values are
 * safe in the shares, and the time taken does not grow with the number of elements. */
bool tb_plan_check(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_fault *fault);

/* The same, but goes on to find the first fault of each kind. Returns how many there are. */
enum { TB_MAX_FAULTS = 8 };
int tb_plan_faults(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_fault faults[TB_MAX_FAULTS]);

/* Whether a target that copies only whole blocks can fill the tiles from their sources. */
bool tb_fits_sources(const tb_footprint *footprint, const tb_target *target, const tb_plan *plan,
                     tb_error *why_not);

/* The core and tile that write an element of the first output under a sound plan. Under a dynamic
 * one the core is -1, and tiles are counted over all cores. */
void tb_plan_owner(const tb_footprint *footprint, const tb_plan *plan, int64_t element, int *core,
                   int64_t *tile);

/* How many tiles a core goes through, once for each pass; under a dynamic plan, all cores. */
int64_t tb_plan_turns(const tb_footprint *footprint, const tb_plan *plan, int core);

#endif
