/* auto on a chip: shares and tiles of whole bursts, with the number of cores and the tile that the
 * cost model likes best. The model's time falls and then rises along both, so each search walks in
 * growing strides and stops once the time has clearly turned. */
#include <math.h>

#include "tiling/cost.h"
#include "tiling/policies/auto.h"
#include "tiling/split.h"

static const double CLEARLY_WORSE = 1.01;

typedef struct {
    int cores;
    int64_t tile;
    double us;
} choice;

static choice judge(const tb_request *request, int cores, int64_t share, int64_t tile) {
    tb_estimate estimate = tb_share_estimate(request->footprint, request->target, request->buffers,
                                             cores, &(tb_share){0, share, tile, tile});
    return (choice){cores, tile, estimate.total_us};
}

/* More tiles overlap more, and pay the latency of more copies. */
static choice best_tile(const tb_request *request, int cores, int64_t share, int64_t unit) {
    if (request->tile != TB_TILE_AUTO)
        return judge(request, cores, share, request->tile);
    choice best = {.us = INFINITY};
    for (int64_t tile = tb_min(tb_round_down(request->max_tile, unit), tb_round_up(share, unit));
         tile;) {
        choice next = judge(request, cores, share, tile);
        if (next.us >= best.us)
            break;
        best = next;
        int64_t tiles = tb_ceil_div(share, tile);
        tile = tb_min(tile - unit, tb_round_up(tb_ceil_div(share, tiles + 1 + tiles / 4), unit));
    }
    return best;
}

/* More cores share the work, and take longer to launch. */
bool tb_auto_chip(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    const tb_footprint *footprint = request->footprint;
    int64_t n = request->elements, least = tb_copy_unit(footprint, request->target);
    if (least > request->max_tile)
        return tb_fits_ub(footprint, request->target, least, request->buffers, why_not);
    int64_t burst = tb_burst_elements(footprint, request->target) * (least / request->block);
    int64_t bursts = tb_ceil_div(n, burst), unit = request->max_tile >= burst ? burst : least;
    choice best = {.us = INFINITY};
    for (int cores = (int)tb_min(request->cores, bursts); cores; cores = cores * 3 / 4) {
        int64_t each = tb_ceil_div(bursts, cores), share = tb_min(each * burst, n);
        cores = (int)tb_ceil_div(bursts, each); /* any more would not shorten the longest share */
        choice next = best_tile(request, cores, share, unit);
        if (next.us > CLEARLY_WORSE * best.us)
            break;
        if (next.us < best.us)
            best = next;
    }
    tb_split_balanced(plan, n, burst, best.cores, best.tile);
    return true;
}
