/* auto on the host. It decides from the sizes of the caches; the host's UB is its L2. */
#include "tiling/footprint.h"
#include "tiling/policies/auto.h"
#include "tiling/split.h"

static bool has_temporaries(const tb_footprint *footprint) {
    return footprint->slots[footprint->slot_count - 1].kind == TB_SLOT_TEMP;
}

static bool passes_through_ub(const tb_request *request) {
    return !request->direct || has_temporaries(request->footprint);
}

/* Each step of a kernel costs a little for each tile. Memory, though, stands idle while a tile is
 * computed, unless the tile is short enough for the prefetches under way to bridge that. */
static int quarters_of_l1(const tb_footprint *footprint, const tb_target *host) {
    if (has_temporaries(footprint) || footprint->gathers)
        return 3;
    return tb_exceeds_caches(footprint, host) && footprint->sources == 1 ? 1 : 2;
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
        int64_t in_l1 = tile * (host->l1_bytes * quarters_of_l1(footprint, host) / 4) /
                        tb_ub_bytes(footprint, host, tile, request->buffers);
        /* A power of two divides a page, at whose end the hardware prefetcher starts afresh. */
        tile = tb_min(tile, INT64_C(1) << (63 - __builtin_clzll(tb_max(in_l1, lines))));
    }
    return tile < lines ? tile : tile & -lines;
}

void tb_auto_host(const tb_request *request, tb_plan *plan) {
    int64_t share = choose_share(request), tile = request->tile;
    if (tile == TB_TILE_AUTO)
        tile = tb_min(choose_tile(request), (share + request->block - 1) & -request->block);
    tb_split_fixed(plan, request->elements, share, tile);
}
