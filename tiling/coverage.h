/* Which elements a plan's shares own twice or not at all, found without walking through tiles.
 * Shares must start at 0 or later, and the tiles of one share must not overlap each other.
 * Whatever lies past the tensor's end is ignored. */
#ifndef TILING_COVERAGE_H
#define TILING_COVERAGE_H

#include "tilebench/policy.h"

/* The elements from `first` to `last`, both included. */
typedef struct {
    int64_t first, last;
} tb_span;

typedef struct {
    tb_span span;
    int cores[2]; /* in rising order */
} tb_overlap;

/* How many of the share's elements lie before this one. */
int64_t tb_owned_before(const tb_share *share, int64_t element);

static inline bool tb_owns(const tb_share *share, int64_t element) {
    return tb_owned_before(share, element + 1) > tb_owned_before(share, element);
}

/* A proof in one pass for the usual plans, whose cores follow one another or take turns: every
 * element has one owner, and nothing lies past the end. False proves nothing. */
bool tb_covers_in_order(const tb_plan *plan, int64_t elements);

/* The earliest elements that two cores own. */
bool tb_find_overlap(const tb_plan *plan, int64_t elements, tb_overlap *overlap);

/* The earliest elements that no core owns, in a plan without overlap. */
bool tb_find_gap(const tb_plan *plan, int64_t elements, tb_span *gap);

#endif
