/* A share's tiles and copies, counted without walking through them. The counted figures and the
 * cost model both build on this. */
#ifndef TILING_COUNT_H
#define TILING_COUNT_H

#include "tiling/plan.h"
#include "tiling/progression.h"

/* `count` tiles of one length, `step` apart. */
typedef struct {
    int64_t start, step, length, count;
} tb_tiles;

static inline tb_tiles tb_full_tiles(const tb_share *share) {
    int64_t count = share->length / share->tile;
    return (tb_tiles){share->start, count > 1 ? share->step : 0, share->tile, count};
}

/* The short last tile; its count is 0 if there is none. */
static inline tb_tiles tb_tail_tile(const tb_share *share) {
    int64_t full = share->length / share->tile, length = share->length % share->tile;
    return (tb_tiles){length ? share->start + full * share->step : 0, 0, length, length > 0};
}

/* The share's length, were each tile rounded up to whole units. */
static inline int64_t tb_padded_length(const tb_share *share, int64_t unit) {
    int64_t full = share->length / share->tile;
    return (full ? full * tb_round_up(share->tile, unit) : 0) +
           tb_round_up(share->length % share->tile, unit);
}

typedef struct {
    int64_t copies;     /* for all the tiles */
    int64_t tile_bytes; /* that one tile moves */
} tb_traffic;

/* The copies that fill one input queue: one from each source that a tile touches. */
static inline int64_t tb_pieces_of(const tb_footprint *footprint, tb_tiles tiles) {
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

/* What these tiles move between global memory and one slot. */
static inline tb_traffic tb_slot_traffic(const tb_footprint *footprint, const tb_slot *slot,
                                         tb_tiles tiles) {
    if (slot->kind == TB_SLOT_TEMP || !tiles.count)
        return (tb_traffic){0};
    /* Queues of a fixed size need not say what an element takes. */
    int bits = slot->bits ? slot->bits : 8 * footprint->widest;
    return (tb_traffic){
        .copies = slot->kind == TB_SLOT_IN ? tb_pieces_of(footprint, tiles) : tiles.count,
        .tile_bytes = (tiles.length * bits + 7) / 8,
    };
}

/* How many cores in a row, from `first` on, have shares that make the same copies, from places that
 * are a multiple of `grain` elements apart. The grain is a power of two. */
int tb_alike_cores(const tb_footprint *footprint, const tb_plan *plan, int first, int64_t grain);

/* Fills the imbalance and the UB's use, given the most elements that a core takes. */
void tb_count_use(const tb_footprint *footprint, const tb_target *target, int64_t most,
                  tb_counts *counts);

#endif
