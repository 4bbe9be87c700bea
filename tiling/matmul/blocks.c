/* The blocks that a core takes, in order, and where their partial sums lie. */
#include "tiling/kind.h"
#include "tiling/matmul/matmul.h"

enum { SWIZZLE_ROWS = 4 }; /* of blocks, in a band */

static int64_t tiles_of(const tb_share *share) {
    return share->length > 0 && share->tile > 0 ? tb_ceil_div(share->length, share->tile) : 0;
}

static tb_mnk tiles_in(const tb_box *box) {
    return (tb_mnk){tiles_of(&box->m), tiles_of(&box->n), tiles_of(&box->k)};
}

int64_t tb_box_steps(const tb_box *box) {
    tb_mnk tiles = tiles_in(box);
    int64_t steps = tb_max(box->batches.length, 0);
    bool vast = __builtin_mul_overflow(steps, tiles.m, &steps) ||
                __builtin_mul_overflow(steps, tiles.n, &steps) ||
                __builtin_mul_overflow(steps, tiles.k, &steps);
    return vast ? TB_MAX_TERMS : tb_min(steps, TB_MAX_TERMS);
}

tb_mnk tb_plan_block(const tb_plan *plan) {
    tb_mnk block = {0};
    for (int core = 0; core < plan->cores; core++) {
        tb_box box = tb_box_of(plan, core);
        block = (tb_mnk){tb_max(block.m, box.m.tile), tb_max(block.n, box.n.tile),
                         tb_max(block.k, box.k.tile)};
    }
    return block;
}

tb_mnk tb_largest_block(const tb_footprint *footprint, const tb_plan *plan) {
    tb_mnk block = tb_plan_block(plan), size = footprint->matmul.size;
    return (tb_mnk){tb_min(block.m, size.m), tb_min(block.n, size.n),
                    tb_min(block.k, tb_planned_depth(&footprint->matmul))};
}

tb_mnk tb_block_place(tb_block_order order, tb_mnk tiles, int64_t index) {
    if (order == TB_ORDER_COLUMNS)
        return (tb_mnk){.m = index % tiles.m, .n = index / tiles.m};
    if (order != TB_ORDER_SWIZZLE)
        return (tb_mnk){.m = index / tiles.n, .n = index % tiles.n};
    int64_t band = index / (SWIZZLE_ROWS * tiles.n), within = index % (SWIZZLE_ROWS * tiles.n);
    int64_t rows = tb_min(SWIZZLE_ROWS, tiles.m - band * SWIZZLE_ROWS), column = within / rows;
    return (tb_mnk){.m = band * SWIZZLE_ROWS + within % rows,
                    .n = band % 2 ? tiles.n - 1 - column : column};
}

/* The most partial sums that a core keeps. With all of K, only its first and last blocks can be
 * shared. */
static int64_t core_room(const tb_matmul_shape *shape, const tb_plan *plan) {
    tb_box box = tb_box_of(plan, 0); /* which is the largest */
    int64_t block = tb_min(box.m.tile, box.m.length) * tb_min(box.n.tile, box.n.length);
    if (box.k.length < tb_planned_depth(shape))
        return box.batches.length * box.m.length * box.n.length;
    return 2 * block;
}

static int64_t partial_at(const tb_block_walk *walk, int core, const tb_block *block) {
    tb_box box = tb_box_of(walk->plan, core);
    int64_t room = core_room(walk->shape, walk->plan);
    if (box.k.length == tb_planned_depth(walk->shape))
        return core * room + (block->index == box.steps.start / walk->tiles.k ? 0 : room / 2);
    int64_t rows = (block->batch - box.batches.start) * box.m.length + block->start.m - box.m.start;
    return core * room + rows * box.n.length + (block->start.n - box.n.start) * block->size.m;
}

tb_block_walk tb_walk_blocks(const tb_footprint *footprint, const tb_plan *plan, int core) {
    tb_box box = tb_box_of(plan, core);
    tb_mnk tiles = tiles_in(&box);
    bool is_empty = tiles.m < 1 || tiles.n < 1 || tiles.k < 1;
    return (tb_block_walk){&footprint->matmul,
                           plan,
                           core,
                           box.steps.start,
                           box.steps.start + (is_empty ? 0 : box.steps.length),
                           is_empty ? (tb_mnk){1, 1, 1} : tiles};
}

bool tb_next_block(tb_block_walk *walk, tb_block *block) {
    if (walk->next_step == walk->end_step)
        return false;
    tb_box box = tb_box_of(walk->plan, walk->core);
    tb_mnk tiles = walk->tiles;
    int64_t index = walk->next_step / tiles.k, first = walk->next_step % tiles.k;
    int64_t steps = tb_min(tiles.k - first, walk->end_step - walk->next_step);
    tb_mnk place = tb_block_place(walk->plan->order, tiles, index % (tiles.m * tiles.n));
    tb_mnk before = {place.m * box.m.tile, place.n * box.n.tile, first * box.k.tile};
    *block = (tb_block){
        .batch = box.batches.start + index / (tiles.m * tiles.n),
        .start = {box.m.start + before.m, box.n.start + before.n, box.k.start + before.k},
        .size = {tb_min(box.m.tile, box.m.length - before.m),
                 tb_min(box.n.tile, box.n.length - before.n),
                 tb_min(tb_min(steps * box.k.tile, box.k.length - before.k), walk->shape->size.k)},
        .k_tile = box.k.tile,
        .index = index,
    };
    block->partial = block->size.k < walk->shape->size.k ? partial_at(walk, walk->core, block) : -1;
    walk->next_step += steps;
    return true;
}

int64_t tb_later_partial(const tb_block_walk *walk, const tb_block *block, int later) {
    int core = walk->core + later;
    if (core >= walk->plan->cores)
        return -1;
    tb_box box = tb_box_of(walk->plan, core);
    bool shares = box.k.length < walk->shape->size.k
                      ? box.k.start > 0
                      : box.steps.start > 0 && box.steps.start / walk->tiles.k == block->index;
    return shares ? partial_at(walk, core, block) : -1;
}

int64_t tb_matmul_workspace_bytes(const tb_footprint *footprint, const tb_plan *plan) {
    for (int core = 1; core < plan->cores; core++) {
        tb_box box = tb_box_of(plan, core);
        if (box.k.start || box.steps.start % tb_max(tiles_of(&box.k), 1))
            return TB_SUM_BYTES * core_room(&footprint->matmul, plan) * plan->cores;
    }
    return 0;
}

int64_t tb_matmul_turns(const tb_footprint *footprint, const tb_plan *plan, int core) {
    tb_block_walk walk = tb_walk_blocks(footprint, plan, core);
    return tb_ceil_div(walk.end_step, walk.tiles.k) - walk.next_step / walk.tiles.k;
}

static bool holds(const tb_block *b, int64_t batch, int64_t row, int64_t column) {
    return b->batch == batch && row >= b->start.m && row < b->start.m + b->size.m &&
           column >= b->start.n && column < b->start.n + b->size.n;
}

/* The core that begins K is the one that writes C. */
void tb_matmul_owner(const tb_footprint *footprint, const tb_plan *plan, int64_t element, int *core,
                     int64_t *tile) {
    tb_mnk size = footprint->matmul.size;
    int64_t batch = element / size.n / size.m, row = element / size.n % size.m;
    for (*core = 0; *core < plan->cores; ++*core) {
        tb_block_walk walk = tb_walk_blocks(footprint, plan, *core);
        tb_block block;
        for (*tile = 0; tb_next_block(&walk, &block); ++*tile)
            if (holds(&block, batch, row, element % size.n))
                return;
    }
    *tile = *core = -1;
}
