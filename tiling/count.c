#include "tiling/count.h"

#include "tiling/progression.h"
#include "tiling/rows/rows.h"

/* The copies that fill one input queue: one from each source that a tile touches. */
static int64_t pieces_of(const tb_footprint *footprint, tb_tiles tiles) {
    if (footprint->sources <= 1)
        return tiles.count;
    int64_t run = footprint->source_run, least = tb_ceil_div(tiles.length, run);
    if (least >= footprint->sources)
        return tiles.count * footprint->sources;
    /* A tile touches one run more unless it starts early enough in its first. */
    int64_t early = least * run - tiles.length + 1;
    return tiles.count * (least + 1) -
           tb_count_hits(tiles.start, tiles.step, tiles.count, run, early);
}

tb_traffic tb_slot_traffic(const tb_footprint *footprint, const tb_slot *slot, tb_tiles tiles) {
    if (slot->kind == TB_SLOT_TEMP || !tiles.count)
        return (tb_traffic){0};
    /* Queues of a fixed size need not say what an element takes. */
    int bits = slot->bits ? slot->bits : 8 * footprint->widest;
    return (tb_traffic){
        .copies = slot->kind == TB_SLOT_IN ? pieces_of(footprint, tiles) : tiles.count,
        .tile_bytes = (tiles.length * bits + 7) / 8,
    };
}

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

/* Returns the most elements that a core takes. */
static int64_t count_elements(const tb_footprint *footprint, const tb_tiling *tiling,
                              const tb_plan *plan, tb_counts *counts) {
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
    return longest;
}

tb_counts tb_plan_count(const tb_footprint *footprint, const tb_tiling *tiling,
                        const tb_plan *plan) {
    tb_counts counts = {.cores_used = plan->cores, .cores_idle = tiling->cores - plan->cores};
    if (!plan->cores)
        return counts;
    int64_t most =
        (plan->columns ? tb_count_rows : count_elements)(footprint, tiling, plan, &counts);
    counts.imbalance = (double)most * counts.cores_used / (double)footprint->elements - 1;
    counts.ub_use = (double)counts.ub_bytes / (double)tiling->target->ub_bytes;
    if (counts.copies)
        counts.copy_bytes = (counts.moved_bytes + counts.copies / 2) / counts.copies;
    return counts;
}
