/* The best tiling that we know for the target. The files beside this one have that of row operators
 * and of matmul. */
#include "tiling/policies/auto.h"

#include <math.h>

#include "tiling/cost.h"
#include "tiling/matmul/cut.h"
#include "tiling/policies.h"
#include "tiling/split.h"

/* On the host it decides from the sizes of the caches; the host's UB is its L2. */

static bool has_temporaries(const tb_footprint *footprint) {
    return footprint->slots[footprint->slot_count - 1].kind == TB_SLOT_TEMP;
}

static bool passes_through_ub(const tb_request *request) {
    return !request->direct || has_temporaries(request->footprint);
}

/* Each step of a kernel costs a little for each tile. Memory, though, stands idle while a tile is
 * computed, unless the tile is short enough for the prefetches under way to bridge that. */
static int64_t room_in_l1(const tb_footprint *footprint, const tb_target *host) {
    enum { BRIDGED_BYTES = 8 << 10 };
    if (has_temporaries(footprint) || footprint->gathers)
        return host->l1_bytes * 3 / 4;
    return tb_exceeds_caches(footprint, host) ? tb_min(BRIDGED_BYTES, host->l1_bytes / 2)
                                              : host->l1_bytes / 2;
}

int tb_cores_that_pay(const tb_request *request) {
    const tb_footprint *footprint = request->footprint;
    int copies = passes_through_ub(request) || footprint->gathers ? 2 : 1;
    int64_t effort = tb_host_effort(copies * (footprint->bytes_read + footprint->bytes_written),
                                    footprint->elements, footprint->laborious);
    int64_t each = tb_effort_for_a_core(request->target);
    return effort < 2 * each ? 1 : (int)tb_min(request->cores, effort / each);
}

/* Shares end on cache lines, so that no two threads write to one. */
static int64_t choose_share(const tb_request *request) {
    int cores = tb_cores_that_pay(request);
    if (cores == 1)
        return request->elements;
    return tb_round_up(tb_ceil_div(request->elements, cores),
                       request->target->burst_bytes / request->narrowest);
}

/* What passes through the UB should stay in L1, beside the lines that are on their way in. A tile
 * costs a little each time, so it is otherwise as long as can be; a transpose needs that too, to
 * have many rows at once. */
static int64_t choose_tile(const tb_request *request) {
    const tb_footprint *footprint = request->footprint;
    const tb_target *host = request->target;
    int64_t tile = request->max_tile, lines = 4 * request->block;
    if (passes_through_ub(request) && !footprint->transposes) {
        int64_t in_l1 = tile * room_in_l1(footprint, host) /
                        tb_ub_bytes(footprint, host, tile, request->buffers);
        /* A power of two divides a page, at whose end the hardware prefetcher starts afresh. */
        tile = tb_min(tile, INT64_C(1) << (63 - __builtin_clzll(tb_max(in_l1, lines))));
    }
    return tile < lines ? tile : tile & -lines;
}

static void plan_for_host(const tb_request *request, tb_plan *plan) {
    int64_t share = choose_share(request), tile = request->tile;
    if (tile == TB_TILE_AUTO)
        tile = tb_min(choose_tile(request), (share + request->block - 1) & -request->block);
    tb_split_fixed(plan, request->elements, share, tile);
}

/* On a chip: shares and tiles of whole bursts, with the number of cores and the tile that the
 * cost model likes best. The model's time falls and then rises along both, so each search walks in
 * growing strides and stops once the time has clearly turned. */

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
static bool plan_for_chip(const tb_request *request, tb_plan *plan, tb_error *why_not) {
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

static bool plan_auto(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    if (tb_is_matmul(request->footprint))
        return tb_plan_cut(request, tb_auto_cut(request), plan, why_not);
    if (!request->target->is_host)
        return plan_for_chip(request, plan, why_not);
    plan_for_host(request, plan);
    return true;
}

const tb_policy tb_policy_auto = {"auto", "the best that we know for the target", plan_auto};
