/* auto on the host. Every aclnn call comes through here, so small work takes no division. */
#include "tiling/footprint.h"
#include "tiling/policies/auto.h"
#include "tiling/split.h"

void tb_auto_host(const tb_request *request, tb_plan *plan) {
    const tb_target *host = request->target;
    int64_t n = request->elements, share = n;

    /* Waking a thread takes about as long as moving a few L1 caches of data. */
    int64_t traffic = request->footprint->bytes_read + request->footprint->bytes_written;
    int64_t worth_a_core = 2 * host->l1_bytes;
    if (request->cores > 1 && traffic >= 2 * worth_a_core) {
        int64_t cores = tb_min(request->cores, traffic / worth_a_core);
        share = tb_round_up(tb_ceil_div(n, cores), host->burst_bytes / request->narrowest);
    }

    /* A quarter of the UB, which is the L2, leaves the rest to the data that streams past. */
    int64_t tile = request->tile;
    if (tile == TB_TILE_AUTO) {
        int64_t whole_blocks = -request->block;
        int64_t quarter = tb_max(request->max_tile / 4 & whole_blocks, request->block);
        tile = tb_min(quarter, (share + request->block - 1) & whole_blocks);
    }
    tb_split_fixed(plan, n, share, tile);
}
