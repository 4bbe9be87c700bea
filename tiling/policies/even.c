/* The tutorial's policy: n/P elements for each core, in equal tiles. It has no code for tails. */
#include <inttypes.h>

#include "tiling/footprint.h"
#include "tiling/split.h"

enum { TILES_PER_BUFFER = 8 };

static bool plan_even(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    int64_t n = request->elements, block = request->block, tile = request->tile;
    const char *unit = tb_request_unit(request);
    if (n % (request->cores * block))
        return tb_fail(why_not,
                       "%" PRId64 " %ss do not divide into %d equal shares of whole %" PRId64
                       "-%s blocks",
                       n, unit, request->cores, block, unit);
    int64_t share = n / request->cores;

    if (tile == TB_TILE_AUTO) {
        int tiles = TILES_PER_BUFFER * request->buffers;
        if (share % (tiles * block))
            return tb_fail(why_not,
                           "a share of %" PRId64 " %ss does not divide into %d equal tiles "
                           "of whole %" PRId64 "-%s blocks",
                           share, unit, tiles, block, unit);
        tile = share / tiles;
        if (request->columns && tile > request->max_tile)
            return tb_fail(why_not, "UB overflow: a tile has %" PRId64 " rows, and %" PRId64 " fit",
                           tile, request->max_tile);
        if (!request->columns &&
            !tb_fits_ub(request->footprint, request->target, tile, request->buffers, why_not))
            return false;
    } else if (share % tile || tile % block) {
        return tb_fail(why_not,
                       "a share of %" PRId64 " %ss does not divide into tiles of %" PRId64
                       " that are whole %" PRId64 "-%s blocks",
                       share, unit, tile, block, unit);
    }
    tb_split_fixed(plan, n, share, tile);
    return true;
}

const tb_policy tb_policy_even = {
    "even", "n/P each, in equal tiles; everything must divide into whole blocks", plan_even};
