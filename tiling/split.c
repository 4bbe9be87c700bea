#include "tiling/split.h"

int64_t tb_tile_for(const tb_request *request, int64_t share) {
    if (request->tile != TB_TILE_AUTO)
        return request->tile;
    return tb_min(request->max_tile, tb_round_up(share, request->block));
}

void tb_split_fixed(tb_plan *plan, int64_t elements, int64_t share, int64_t tile) {
    for (int64_t start = 0; start < elements; start += share)
        tb_plan_add(plan, start, tb_min(share, elements - start), tile, 0);
}

void tb_split_balanced(tb_plan *plan, int64_t elements, int64_t unit, int cores, int64_t tile) {
    int64_t units = tb_ceil_div(elements, unit), each = units / cores, longer = units % cores;
    for (int64_t core = 0, start = 0; start < elements; core++) {
        int64_t length = (each + (core < longer)) * unit;
        tb_plan_add(plan, start, tb_min(length, elements - start), tile, 0);
        start += length;
    }
}

void tb_split_cyclic(tb_plan *plan, int64_t elements, int cores, int64_t tile) {
    int64_t step = cores * tile, rounds = elements / step, rest = elements % step;
    for (int64_t start = 0; start < tb_min(step, elements); start += tile) {
        int64_t last = tb_min(tb_max(rest - start, 0), tile);
        tb_plan_add(plan, start, rounds * tile + last, tile, step);
    }
}
