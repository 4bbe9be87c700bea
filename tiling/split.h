/* The ways of dealing elements out to cores, which the built-in policies share. */
#ifndef TILING_SPLIT_H
#define TILING_SPLIT_H

#include "tilebench/policy.h"

/* The requested tile; or else the tile that fills the UB, clipped to the blocks of this share. */
int64_t tb_tile_for(const tb_request *request, int64_t share);

/* The elements in each of the request's: a row's, or 1. */
static inline int64_t tb_request_width(const tb_request *request) {
    return tb_max(request->columns, 1);
}

/* So many elements as the request counts: whole blocks of rows that hold them, for a row operator.
 */
static inline int64_t tb_in_request_units(const tb_request *request, int64_t elements) {
    return request->columns ? tb_round_up(tb_ceil_div(elements, request->columns), request->block)
                            : elements;
}

static inline const char *tb_request_unit(const tb_request *request) {
    return request->columns ? "row" : "element";
}

/* Each core takes the next `share` elements, until none are left. */
void tb_split_fixed(tb_plan *plan, int64_t elements, int64_t share, int64_t tile);

/* Each core takes whole units, and the first cores take one more than the rest:
 *
 *     elements  unit  cores  units  lengths
 *         1999    16      8    125  256 256 256 256 256 240 240 239
 *           40    16      8      3  16 16 8
 */
void tb_split_balanced(tb_plan *plan, int64_t elements, int64_t unit, int cores, int64_t tile);

/* Core p takes tiles p, p + cores, p + 2 * cores, ... */
void tb_split_cyclic(tb_plan *plan, int64_t elements, int cores, int64_t tile);

#endif
