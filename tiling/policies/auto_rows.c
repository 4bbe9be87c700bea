/* auto for row operators: it chooses the regime, the cores and the tile. */
#include <math.h>

#include "tiling/cost.h"
#include "tiling/policies/auto.h"
#include "tiling/rows/rows.h"
#include "tiling/split.h"

typedef struct {
    tb_row_cut cut;
    int groups; /* of cores that share their rows */
} choice;

/* The most rows that a core takes. */
static int64_t share_of(const tb_request *request, const choice *c) {
    return tb_round_up(tb_ceil_div(request->elements, c->groups), c->cut.block);
}

static double estimate_us(const tb_request *request, const choice *c) {
    int64_t share = tb_min(share_of(request, c), request->elements);
    tb_area tile = c->cut.tile;
    int cores = (int)tb_min(c->groups, tb_ceil_div(request->elements, c->cut.block)) * c->cut.split;
    return tb_row_share_estimate(request->footprint, request->target, request->buffers, cores,
                                 c->cut.split, &(tb_share){0, share, tile.rows, tile.rows},
                                 &(tb_share){0, c->cut.span, tile.columns, tile.columns})
        .total_us;
}

/* Halves the tile for as long as the estimate falls. */
static double shrink_tile(const tb_request *request, bool fixed, choice *c) {
    if (!fixed)
        c->cut.tile.rows = tb_min(c->cut.tile.rows, share_of(request, c));
    double best = estimate_us(request, c);
    int64_t burst = tb_burst_elements(request->footprint, request->target);
    while (!fixed) {
        choice next = *c;
        tb_area *tile = &next.cut.tile;
        if (tile->rows > c->cut.block)
            tile->rows = tb_round_up(tile->rows / 2, c->cut.block);
        else if (tile->columns > 2 * burst && request->footprint->rows.state_bytes)
            tile->columns = tb_round_up(tile->columns / 2, burst);
        else
            break;
        double us = estimate_us(request, &next);
        tb_error ignored;
        if (us >= best ||
            !tb_row_fits_ub(request->footprint, request->target, *tile,
                            tile->columns < request->columns, request->buffers, &ignored))
            break;
        best = us;
        *c = next;
    }
    return best;
}

/* Tries whole rows, and splits that put the idle cores to work, each on fewer and fewer cores. */
static bool choose_for_chip(const tb_request *request, bool fills_ub, choice *best,
                            tb_error *why_not) {
    int64_t blocks =
        tb_ceil_div(request->elements, tb_row_block(request->footprint, request->target));
    int fills = (int)tb_max(request->cores / blocks, 1);
    const int splits[] = {1, fills, fills / 2, fills / 4, fills / 8, 2, 3, 4};
    double least = INFINITY;
    for (int i = 0; i < (request->split ? 1 : blocks < 4 * request->cores ? 8 : 1); i++) {
        int split = request->split ? request->split : splits[i];
        choice c;
        tb_error of_split;
        if ((i && split < 2) || split > request->cores ||
            !tb_cut_rows(request, split, request->tile_elements, &c.cut, i ? &of_split : why_not))
            continue;
        double before = INFINITY;
        for (c.groups = (int)tb_min(request->cores / split, blocks); c.groups; c.groups /= 2) {
            choice tried = c;
            double us = shrink_tile(request, fills_ub || request->tile_elements, &tried);
            if (us < least) {
                least = us;
                *best = tried;
            }
            if (us >= before)
                break;
            before = us;
        }
    }
    return least < INFINITY;
}

/* Where rows lie side by side, a tile's copies are as long as it has rows. The host's prefetchers
 * need this much to get going. */
enum { WIDE_COPY_BYTES = 1024 };

/* A second pass and a barrier cost less than threads that are idle for over a fifth of the time,
 * unless that pass repeats arithmetic which a whole row needs once. */
static int split_for_host(const tb_request *request, int cores) {
    const tb_footprint *footprint = request->footprint;
    int64_t runs = request->elements;
    if (footprint->rows.side_by_side > 1)
        runs = tb_ceil_div(runs, WIDE_COPY_BYTES / footprint->widest);
    int best = 1;
    double least = (double)tb_ceil_div(runs, cores);
    double cost = request->direct && footprint->laborious ? 1.5 : 1.25;
    for (int split = 2; split <= cores && footprint->rows.state_bytes; split++) {
        double load = cost * (double)tb_ceil_div(runs, cores / split) / split;
        if (load < least) {
            least = load;
            best = split;
        }
    }
    return best;
}

static int64_t l1_elements(const tb_request *request) {
    int64_t room = request->target->l1_bytes / 2 / request->footprint->widest / request->buffers;
    return INT64_C(1) << (63 - __builtin_clzll(tb_max(room, request->column_block)));
}

/* What passes through the UB should stay in L1. A row that is longer stays whole as long as the UB
 * has room, where that saves a pass. Laborious work hides L2's delay, and gains by fewer tiles. */
static void fit_l1(const tb_request *request, tb_row_cut *cut) {
    const tb_footprint *footprint = request->footprint;
    int64_t room = l1_elements(request) * (footprint->laborious ? 4 : 1);
    int64_t fewest = tb_min(cut->block, cut->tile.rows);
    int64_t rows = room / tb_round_up(cut->tile.columns, request->column_block);
    cut->tile.rows = tb_min(cut->tile.rows, tb_max(tb_round_down(rows, fewest), fewest));
    bool saves_a_pass = cut->tile.columns == request->columns && footprint->rows.element_bytes;
    int64_t columns = tb_max(tb_round_down(room / fewest, request->column_block), room / 4);
    if (!saves_a_pass && footprint->rows.state_bytes && 2 * columns <= cut->tile.columns)
        cut->tile.columns = tb_round_up(columns, request->column_block);
}

static void take_if_it_fits(const tb_request *request, tb_area tile, tb_row_cut *cut) {
    const tb_footprint *footprint = request->footprint;
    bool cuts = tile.columns < request->columns;
    if ((!cuts || footprint->rows.state_bytes) &&
        tb_row_ub_bytes(footprint, request->target, tile, cuts, request->buffers) <=
            request->target->ub_bytes)
        cut->tile = tile;
}

/* Two sets of weights for a long row do not stay in the cache, so each part serves several rows. */
static void share_weights(const tb_request *request, tb_row_cut *cut) {
    enum { ROWS = 8 };
    const tb_footprint *footprint = request->footprint;
    bool has_two = footprint->slot_count > 2 && footprint->slots[2].spans == TB_EACH_COLUMN;
    if (has_two && cut->tile.columns < cut->span)
        take_if_it_fits(request, (tb_area){ROWS, tb_min(cut->tile.columns, l1_elements(request))},
                        cut);
}

/* Takes rows that lie side by side in wide copies, and parts of them that stay in L2. */
static void widen_copies(const tb_request *request, tb_row_cut *cut) {
    const tb_footprint *footprint = request->footprint;
    /* A reduction on the direct path makes no copy, so only the UB's size limits its tile. */
    int scale = request->direct && !footprint->rows.element_bytes ? 4 : 1;
    int64_t wide =
        tb_min(scale * WIDE_COPY_BYTES / footprint->widest, footprint->rows.side_by_side);
    int64_t room = scale * request->target->ub_bytes / 8 / footprint->widest / request->buffers;
    tb_area tile = {tb_round_up(wide, cut->block), cut->span};
    if (tile.rows * tile.columns > room * (scale > 1 ? 1 : 2))
        tile.columns = tb_round_up(tb_max(room / tile.rows, 1), request->column_block);
    if (tile.rows * tile.columns > cut->tile.rows * cut->tile.columns || tile.rows > cut->tile.rows)
        take_if_it_fits(request, tile, cut);
}

static bool choose_for_host(const tb_request *request, bool fills_ub, choice *c,
                            tb_error *why_not) {
    int cores = tb_cores_that_pay(request);
    int split = request->split ? request->split : cores > 1 ? split_for_host(request, cores) : 1;
    c->groups = (int)tb_max(cores / split, 1);
    if (!tb_cut_rows(request, split, request->tile_elements, &c->cut, why_not))
        return false;
    if (fills_ub || request->tile_elements)
        return true;
    if (!request->direct || request->footprint->gathers)
        fit_l1(request, &c->cut);
    if (request->footprint->rows.side_by_side > 1)
        widen_copies(request, &c->cut);
    else if (request->direct)
        share_weights(request, &c->cut);
    c->cut.tile.rows = tb_min(c->cut.tile.rows, share_of(request, c));
    return true;
}

bool tb_auto_rows(const tb_request *request, bool fills_ub, tb_plan *plan, tb_error *why_not) {
    choice c = {0};
    if (!(request->target->is_host ? choose_for_host : choose_for_chip)(request, fills_ub, &c,
                                                                        why_not))
        return false;
    tb_split_balanced(plan, request->elements, c.cut.block, c.groups, c.cut.tile.rows);
    return tb_add_columns(request, &c.cut, plan, why_not);
}
