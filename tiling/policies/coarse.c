/* Only as many cores as have 4 KiB to work on, with shares and tiles in round numbers. */
#include <inttypes.h>

#include "tiling/split.h"

enum { BYTES_PER_CORE = 4096, SHARE_ELEMENTS = 512, REPEAT_BYTES = 256 };

static bool plan_coarse(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    int64_t n = request->elements, tile = request->tile;
    int64_t bytes = n * tb_request_width(request) * request->widest;
    int64_t cores = tb_min(request->cores, tb_ceil_div(bytes, BYTES_PER_CORE));
    int64_t share =
        tb_round_up(tb_ceil_div(n, cores), tb_in_request_units(request, SHARE_ELEMENTS));

    if (tile == TB_TILE_AUTO) {
        int64_t repeat = tb_in_request_units(request, REPEAT_BYTES / request->narrowest);
        if (request->max_tile < repeat)
            return tb_fail(why_not,
                           "the UB holds tiles of %" PRId64 " %ss, and %d bytes are %" PRId64,
                           request->max_tile, tb_request_unit(request), REPEAT_BYTES, repeat);
        tile =
            tb_min(tb_round_down(request->max_tile, repeat), tb_round_up(tb_min(share, n), repeat));
    }
    tb_split_fixed(plan, n, share, tile);
    return true;
}

const tb_policy tb_policy_coarse = {
    "coarse", "a core for every 4 KiB at most; shares round up to 512 elements", plan_coarse};
