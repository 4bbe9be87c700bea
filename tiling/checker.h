/* What the checkers of plans of every rank share. */
#ifndef TILING_CHECKER_H
#define TILING_CHECKER_H

#include "tiling/check.h"
#include "tiling/plan.h"

typedef struct {
    tb_fault *faults; /* has room for TB_MAX_FAULTS */
    int count;
} tb_findings;

/* Shares that are to cover one dimension. */
typedef struct {
    const tb_footprint *footprint;
    const tb_target *target;
    tb_findings *findings;
    const tb_plan *plan;
    const int *cores; /* whose each share is; NULL: its own index */
    const char *unit; /* "element", "row" or "column" */
    int64_t length;   /* of the dimension */
} tb_dimension;

/* Records a fault, whose detail the caller writes. */
tb_error *tb_found(tb_findings *findings, const char *name, int core, int64_t tile);

/* Whether the shares' numbers describe tiles at all. The other rules rely on that. */
bool tb_check_numbers(const tb_dimension *d);

/* Whether each place has exactly one owner, and none lies past the end. */
bool tb_check_coverage(const tb_dimension *d);

/* Whether every tile is whole blocks, but for the last of the dimension. */
bool tb_check_blocks(const tb_dimension *d);

/* The share's first tile that is no multiple of `unit` and stops short of the dimension's end. */
bool tb_find_ragged_tile(const tb_share *share, int64_t unit, int64_t end, int64_t *tile,
                         int64_t *length);

/* The index of the share that owns this place, and which of its tiles does; or -1. */
void tb_share_owner(const tb_plan *plan, int64_t place, int *share, int64_t *tile);

/* One side of a plan, and what it is to cover. */
typedef struct {
    tb_side side;
    const char *unit;
    int64_t length;
    bool (*rule)(const tb_dimension *d); /* that its shares must also keep; may be NULL */
    int64_t (*length_for)(const tb_plan *plan, int core); /* if that follows from earlier sides */
} tb_factor;

/* Finds where a place in the product of the sides has no owner, or several. False if the numbers
 * describe no tiles at all. */
bool tb_check_product(const tb_footprint *footprint, const tb_target *target, const tb_plan *plan,
                      const tb_factor *factors, tb_findings *findings);

#endif
