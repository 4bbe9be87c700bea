/* A row plan's tiles and copies, counted without walking through them. */
#include "tiling/count.h"

#include "tiling/kind.h"
#include "tiling/rows/rows.h"

typedef struct {
    const tb_footprint *footprint;
    const tb_target *target;
} context;

/* One copy moves many rows, unless the chip cannot pad them. */
static void add_copies(context c, tb_row_batch *batch, const tb_slot *slot, int64_t times) {
    tb_area tile = batch->tile;
    int64_t runs = slot->spans == TB_EACH_ELEMENT ? tile.rows : 1;
    int64_t length = slot->spans == TB_EACH_ROW ? tile.rows : tile.columns;
    int64_t bytes = length * (slot->bits ? slot->bits / 8 : c.footprint->widest);
    int64_t padding = -bytes & (c.target->block_bytes - 1);
    batch->copies[slot->kind] += times * (padding && !c.target->partial_blocks ? runs : 1);
    batch->bytes[slot->kind] += times * runs * bytes;
    batch->padding += times * runs * padding;
}

/* Of the tiles of a batch, so many are the first of their rows, and so many the core's first. */
typedef struct {
    int64_t of_rows, of_core;
    bool keeps_weights, writes_values;
} firsts;

static void add_operands(context c, tb_row_batch *batch, firsts first) {
    for (const tb_slot *s = c.footprint->slots; s < c.footprint->slots + c.footprint->slot_count;
         s++) {
        if (s->kind == TB_SLOT_IN && tb_pass_reads(c.footprint, s, batch->pass)) {
            bool kept = s->spans == TB_EACH_COLUMN && first.keeps_weights;
            add_copies(c, batch, s, kept ? first.of_core : batch->count);
        } else if (s->kind == TB_SLOT_OUT && batch->pass != TB_SCAN) {
            add_copies(c, batch, s,
                       s->spans == TB_EACH_ROW ? first.of_rows * first.writes_values
                                               : batch->count);
        }
    }
}

/* A core writes the states of its part, and reads those of all parts. */
static void add_states(context c, tb_row_batch *batch, firsts first, int split) {
    tb_slot_kind way = batch->pass == TB_SCAN ? TB_SLOT_OUT : TB_SLOT_IN;
    int64_t parts = way == TB_SLOT_IN ? split : 1;
    batch->copies[way] += first.of_rows;
    batch->bytes[way] += first.of_rows * parts * batch->tile.rows * c.footprint->rows.state_bytes;
}

int tb_row_batches(const tb_footprint *footprint, const tb_target *target, const tb_share *rows,
                   const tb_share *columns, int split, tb_row_batch *batches) {
    context c = {footprint, target};
    const tb_tiles down[] = {tb_full_tiles(rows), tb_tail_tile(rows)};
    const tb_tiles across[] = {tb_full_tiles(columns), tb_tail_tile(columns)};
    bool cuts = tb_cuts_rows(footprint, columns), shared = tb_shares_rows(footprint, columns);
    int count = 0;
    for (tb_row_pass pass = cuts ? TB_SCAN : TB_WHOLE; pass <= (cuts ? TB_FINISH : TB_WHOLE);
         pass++) {
        /* A reduction finishes each row once, and reads nothing for it. */
        bool once = pass == TB_FINISH && !footprint->rows.element_bytes;
        for (int i = 0; i < 4; i++) {
            tb_tiles r = down[i / 2], k = across[i % 2];
            bool leads = i % 2 == !across[0].count;
            if (!r.count || !k.count || (once && (!leads || columns->start)))
                continue;
            firsts first = {leads * r.count, i / 2 == !down[0].count,
                            columns->length <= columns->tile && !shared, !columns->start};
            tb_row_batch *batch = &batches[count++];
            *batch = (tb_row_batch){pass, r.count * (once ? 1 : k.count),
                                    .tile = {r.length, once ? 0 : k.length}};
            add_operands(c, batch, first);
            if (shared)
                add_states(c, batch, first, split);
        }
    }
    return count;
}

void tb_count_rows(const tb_footprint *footprint, const tb_tiling *tiling, const tb_plan *plan,
                   tb_counts *counts) {
    const tb_target *target = tiling->target;
    counts->split = tb_plan_split(plan);
    counts->passes = 1;
    int64_t most = 0;
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *rows = &plan->shares[core], *columns = &plan->columns[core];
        tb_row_batch batches[TB_MAX_ROW_BATCHES];
        int count = tb_row_batches(footprint, target, rows, columns, counts->split, batches);
        for (const tb_row_batch *b = batches; b < batches + count; b++) {
            counts->tiles += b->pass == TB_FINISH ? 0 : b->count;
            counts->copies += b->copies[TB_SLOT_IN] + b->copies[TB_SLOT_OUT];
            counts->moved_bytes += b->bytes[TB_SLOT_IN] + b->bytes[TB_SLOT_OUT];
            counts->padding_bytes += b->padding;
        }
        bool cuts = tb_cuts_rows(footprint, columns);
        if (cuts && footprint->rows.element_bytes)
            counts->passes = 2;
        tb_area tile = tb_tile_area(plan, core);
        most = tb_max(most, rows->length * columns->length);
        counts->tile_bytes =
            tb_max(counts->tile_bytes, tile.rows * tile.columns * footprint->widest);
        counts->ub_bytes = tb_max(counts->ub_bytes,
                                  tb_row_ub_bytes(footprint, target, tile, cuts, tiling->buffers));
    }
    tb_count_use(footprint, target, most, counts);
}
