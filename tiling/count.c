#include "tiling/count.h"

#include "tiling/kind.h"

int tb_alike_cores(const tb_footprint *footprint, const tb_plan *plan, int first, int64_t grain) {
    const tb_share *a = &plan->shares[first], *b = a + 1;
    for (; b < plan->shares + plan->cores; b++) {
        int64_t apart = b->start - a->start;
        if (a->length != b->length || a->tile != b->tile || a->step != b->step ||
            apart & (grain - 1) || (footprint->sources > 1 && apart % footprint->source_run))
            break;
    }
    return (int)(b - a);
}

void tb_count_use(const tb_footprint *footprint, const tb_target *target, int64_t most,
                  tb_counts *counts) {
    counts->imbalance = (double)most * counts->cores_used / (double)footprint->elements - 1;
    counts->ub_use = (double)counts->ub_bytes / (double)target->ub_bytes;
}

void tb_count_flat(const tb_footprint *footprint, const tb_tiling *tiling, const tb_plan *plan,
                   tb_counts *counts) {
    const tb_target *target = tiling->target;
    int64_t longest = 0;
    for (int core = 0, alike; core < plan->cores; core += alike) {
        const tb_share *share = &plan->shares[core];
        alike = tb_alike_cores(footprint, plan, core, 1);
        longest = tb_max(longest, share->length);
        const tb_tiles parts[] = {tb_full_tiles(share), tb_tail_tile(share)};
        for (int part = 0; part < 2; part++) {
            int64_t tiles = alike * parts[part].count;
            counts->tiles += tiles;
            for (int i = 0; i < footprint->slot_count; i++) {
                tb_traffic traffic = tb_slot_traffic(footprint, &footprint->slots[i], parts[part]);
                int64_t padding = -traffic.tile_bytes & (target->block_bytes - 1);
                counts->copies += alike * traffic.copies;
                counts->padding_bytes += tiles * padding;
                counts->moved_bytes += tiles * traffic.tile_bytes;
            }
        }
    }
    int64_t tile = tb_plan_tile(plan);
    counts->tile_bytes = tile * footprint->widest;
    counts->ub_bytes = tb_ub_bytes(footprint, target, tile, tiling->buffers);
    tb_count_use(footprint, target, longest, counts);
}

tb_counts tb_plan_count(const tb_footprint *footprint, const tb_tiling *tiling,
                        const tb_plan *plan) {
    tb_counts counts = {.cores_used = plan->cores, .cores_idle = tiling->cores - plan->cores};
    if (!plan->cores)
        return counts;
    tb_plan_kind_for(footprint)->count(footprint, tiling, plan, &counts);
    if (counts.copies)
        counts.copy_bytes = (counts.moved_bytes + counts.copies / 2) / counts.copies;
    return counts;
}
