/* Plans for row operators. Each core has a share of the rows and a share of the columns, and its
 * tiles are their product. There are three regimes:
 *
 *     whole rows       a tile holds several, each padded to whole blocks in the UB
 *     passes           a row is longer than a tile: one pass scans it, and a second writes it
 *     split            cores share a row: each scans its part, and a second phase joins the parts
 */
#ifndef TILING_ROWS_ROWS_H
#define TILING_ROWS_ROWS_H

#include "tiling/plan.h"

/* A tile, or the part of the tensor that a core has. */
typedef struct {
    int64_t rows, columns;
} tb_area;

static inline tb_area tb_tile_area(const tb_plan *plan, int core) {
    return (tb_area){plan->shares[core].tile, plan->columns[core].tile};
}

static inline bool tb_shares_rows(const tb_footprint *footprint, const tb_share *columns) {
    return columns->length < footprint->rows.columns;
}

/* Whether a core with these columns sees its rows only in parts. */
static inline bool tb_cuts_rows(const tb_footprint *footprint, const tb_share *columns) {
    return tb_min(columns->length, columns->tile) < footprint->rows.columns;
}

/* Where an element lies in a tensor like the first input, counted row-major. */
static inline int64_t tb_row_major_index(const tb_row_shape *shape, int64_t row, int64_t column) {
    return (row / shape->step * shape->columns + column) * shape->step + row % shape->step;
}

/* The size of one buffer of the slot. Each row in it is whole blocks. */
static inline int64_t tb_row_slot_bytes(const tb_slot *slot, tb_area tile, int block_bytes) {
    int64_t run =
        tb_slot_bytes(slot, slot->spans == TB_EACH_ROW ? tile.rows : tile.columns, block_bytes);
    return slot->spans == TB_EACH_ELEMENT && !slot->bytes ? tile.rows * run : run;
}

/* Whether the UB holds these tiles, and where rows are `cut` their running states. */
int64_t tb_row_ub_bytes(const tb_footprint *footprint, const tb_target *target, tb_area tile,
                        bool cut, int buffers);
bool tb_row_fits_ub(const tb_footprint *footprint, const tb_target *target, tb_area tile, bool cut,
                    int buffers, tb_error *why_not);

/* On a chip that copies only whole blocks: the fewest rows that are whole blocks in every output.
 * Elsewhere 1. */
int64_t tb_row_block(const tb_footprint *footprint, const tb_target *target);

/* What a plan is made from, once the split and the tile are decided. */
typedef struct {
    int split;     /* cores that share a row: as many as have columns to take */
    int64_t unit;  /* of the columns that they are dealt */
    int64_t span;  /* the most columns that one of them takes */
    int64_t block; /* rows are dealt in multiples of this */
    tb_area tile;
} tb_row_cut;

/* For tiles of `elements`, or with TB_TILE_AUTO the largest that fit the UB. */
bool tb_cut_rows(const tb_request *request, int split, int64_t elements, tb_row_cut *cut,
                 tb_error *why_not);

/* Turns a plan over rows alone into its product with the cut's plan over columns. */
bool tb_add_columns(const tb_request *request, const tb_row_cut *cut, tb_plan *plan,
                    tb_error *why_not);

/* The most cores that share a row. */
int tb_plan_split(const tb_plan *plan);

/* `count` tiles of one size, at one stage of the work. */
typedef enum { TB_WHOLE, TB_SCAN, TB_FINISH } tb_row_pass;
typedef struct {
    tb_row_pass pass;
    int64_t count;
    tb_area tile;
    int64_t copies[2], bytes[2], padding; /* of them all, by TB_SLOT_IN and TB_SLOT_OUT */
} tb_row_batch;

/* All that one core does, when `split` share its rows. Returns the number of batches. */
enum { TB_MAX_ROW_BATCHES = 8 };
int tb_row_batches(const tb_footprint *footprint, const tb_target *target, const tb_share *rows,
                   const tb_share *columns, int split, tb_row_batch *batches);

/* Whether a tile of this pass reads the input of this slot. */
static inline bool tb_pass_reads(const tb_footprint *footprint, const tb_slot *slot,
                                 tb_row_pass pass) {
    return pass == TB_FINISH ? footprint->rows.element_bytes : pass == TB_WHOLE || !slot->late;
}

#endif
