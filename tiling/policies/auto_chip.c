/* auto on a chip: shares that start on bursts. */
#include "tiling/policies/auto.h"
#include "tiling/split.h"

void tb_auto_chip(const tb_request *request, tb_plan *plan) {
    int64_t n = request->elements, burst = request->target->burst_bytes / request->narrowest;
    int64_t tile = tb_tile_for(request, tb_round_up(tb_ceil_div(n, request->cores), burst));
    tb_split_balanced(plan, n, burst, request->cores, tile);
}
