/* auto for matmul on a chip: of the blocks that fit L0 and the ways of sharing them out, the one
 * that the cost model likes best. */
#include <math.h>

#include "tiling/matmul/cube_tiling.h"

/* Sharing K changes the order of the sums and needs a workspace, so it must gain clearly. */
static const double SPLIT_HANDICAP = 1.1;

/* Kernels are written for whole blocks first, so a TCubeTiling has tails only to gain much. */
static const double TAIL_HANDICAP = 2;

typedef struct {
    tb_cut cut;
    double us;
    const tb_cube_wishes *wishes; /* or NULL */
} choice;

static int tails_along(int64_t length, int64_t box, int64_t block) {
    return (length % box != 0) + (block < box && box % block);
}

int tb_cube_tails(tb_mnk size, tb_mnk box, tb_mnk block) {
    return tails_along(size.m, box.m, block.m) + tails_along(size.n, box.n, block.n);
}

/* `box` is the largest of the cut's grid. */
static void consider(const tb_request *request, const tb_cut *cut, tb_mnk box, choice *best) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    tb_mnk block = cut->block, unit = tb_fractal_units(shape);
    tb_box first = {.batches = {0, tb_ceil_div(shape->batches, cut->batches), 1, 1},
                    .m = {0, box.m, block.m, block.m},
                    .n = {0, box.n, block.n, block.n},
                    .k = {0, box.k, block.k, block.k}};
    int64_t steps = tb_box_steps(&first), along_k = tb_ceil_div(box.k, block.k);
    int64_t split = tb_min(cut->cores.k, tb_ceil_div(tb_planned_depth(shape), unit.k));
    int64_t cores = cut->batches * tb_min(cut->cores.m, tb_ceil_div(shape->size.m, unit.m)) *
                    tb_min(cut->cores.n, tb_ceil_div(shape->size.n, unit.n)) * split;
    if (cut->deal == TB_DEAL_BLOCKS) {
        cores = tb_min(cut->dealt_cores, steps / along_k);
        steps = tb_ceil_div(steps / along_k, cores) * along_k;
    }
    first.steps = (tb_share){0, steps, 1, 1};
    tb_staging staging = tb_usual_staging(shape, request->target, block, box.k, request->buffers);
    double us =
        tb_box_estimate(shape, request->target, (int)cores, (int)split, &first, &staging).total_us *
        (split > 1 ? SPLIT_HANDICAP : 1);
    if (best->wishes)
        us *= pow(TAIL_HANDICAP, tb_cube_tails(shape->size, box, block));
    if (us < best->us)
        *best = (choice){*cut, us, best->wishes};
}

/* 16, 32, 48, 64, 96, 128, 192, ... in whole units, and then the side that covers the length. */
static int64_t next_side(int64_t side, int64_t length, int64_t unit) {
    int64_t power = INT64_C(1) << (63 - __builtin_clzll(side)), whole = tb_round_up(length, unit);
    return side == whole ? 0 : tb_min(tb_round_up(side + power / 2, unit), whole);
}

/* The longest K that L0A and L0B hold beside these sides; 0 if they or another buffer are too
 * small. */
static int64_t longest_k(const tb_request *request, tb_mnk block, int64_t depth) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    int64_t unit = block.k = tb_fractal_units(shape).k, buffers = request->buffers;
    tb_buffer_use use[TB_CUBE_BUFFERS];
    tb_cube_use(shape, request->target, block, &(tb_staging){buffers, buffers, buffers, buffers, 1},
                use);
    if (use[TB_IN_L0C].used > use[TB_IN_L0C].size || use[TB_IN_BIAS].used > use[TB_IN_BIAS].size)
        return 0;
    int64_t units = tb_min(use[TB_IN_L0A].size / use[TB_IN_L0A].used,
                           use[TB_IN_L0B].size / use[TB_IN_L0B].used);
    /* A power of two keeps the copies whole bursts. */
    return units ? tb_min(unit << (63 - __builtin_clzll(units)), tb_round_up(depth, unit)) : 0;
}

/* A side that was asked for is the only one. */
static int64_t first_side(int64_t asked, int64_t unit) {
    return asked ? asked : unit;
}

static bool suits(const choice *best, tb_mnk block) {
    const tb_cube_wishes *wishes = best->wishes;
    return !wishes || !wishes->most_c_elements || block.m * block.n <= wishes->most_c_elements;
}

static void try_blocks(const tb_request *request, tb_cut cut, tb_mnk box, choice *best) {
    tb_mnk asked = cut.block, *block = &cut.block;
    if (asked.m && asked.n && asked.k) {
        consider(request, &cut, box, best);
        return;
    }
    tb_mnk unit = tb_fractal_units(&request->footprint->matmul);
    for (block->m = first_side(asked.m, unit.m); block->m;
         block->m = asked.m ? 0 : next_side(block->m, box.m, unit.m)) {
        for (block->n = first_side(asked.n, unit.n);
             block->n && suits(best, *block) &&
             (block->k = longest_k(request, *block, tb_max(box.k, asked.k))) >= tb_max(asked.k, 1);
             block->n = asked.n ? 0 : next_side(block->n, box.n, unit.n)) {
            block->k = first_side(asked.k, block->k);
            consider(request, &cut, box, best);
        }
        if (block->n == unit.n)
            break;
    }
}

/* It stands if no block fits, and then says by how much. */
static choice smallest_block(const tb_request *request, tb_cut cut) {
    tb_mnk unit = tb_fractal_units(&request->footprint->matmul), asked = cut.block;
    cut.block = (tb_mnk){first_side(asked.m, unit.m), first_side(asked.n, unit.n),
                         first_side(asked.k, unit.k)};
    return (choice){cut, INFINITY};
}

tb_mnk tb_cube_block(const tb_request *request, tb_mnk box) {
    tb_cut alone = {1, {1, 1, 1}};
    choice best = smallest_block(request, alone);
    try_blocks(request, alone, box, &best);
    return best.cut.block;
}

static void try_cut(const tb_request *request, tb_cut cut, choice *best) {
    if (!best->wishes) {
        try_blocks(request, cut, tb_largest_box(request, &cut), best);
        return;
    }
    const tb_matmul_shape *shape = &request->footprint->matmul;
    tb_mnk box = tb_wished_box(shape, best->wishes, cut.cores), shunned = best->wishes->shunned;
    cut.cores = tb_grid_of(shape->size, box);
    if (cut.cores.m * cut.cores.n * cut.cores.k <= request->cores &&
        (box.m != shunned.m || box.n != shunned.n))
        try_blocks(request, cut, box, best);
}

/* Grids of equal boxes, even if they leave cores idle. */
static void try_exact_grids(const tb_request *request, tb_cut cut, int64_t cores, choice *best) {
    tb_mnk size = request->footprint->matmul.size;
    for (cut.cores.m = 1; cut.cores.m <= cores; cut.cores.m++) {
        cut.cores.n = cores / cut.cores.m;
        while (cut.cores.n > 1 && size.n % (cut.cores.n * TB_FRACTAL_ROWS))
            cut.cores.n--;
        if (cut.cores.m == 1 || size.m % (cut.cores.m * TB_FRACTAL_ROWS) == 0)
            try_cut(request, cut, best);
    }
}

/* The evenest grid, and those that are flatter either way, for which other blocks may suit. */
static void try_grids(const tb_request *request, int split, choice *best) {
    tb_cut even = tb_even_grid(request, request->cores, split, true), cut = even;
    int64_t each = request->cores / split / even.batches;
    try_cut(request, even, best);
    for (cut.cores.m = 1; !request->tiling->grid.m && cut.cores.m <= each; cut.cores.m++) {
        cut.cores.n = each / cut.cores.m;
        cut.cores.m = each / cut.cores.n;
        if (cut.cores.m != even.cores.m)
            try_cut(request, cut, best);
    }
    if (best->wishes)
        try_exact_grids(request, even, each, best);
}

tb_cut tb_cube_cut(const tb_request *request, const tb_cube_wishes *wishes) {
    const tb_tiling *asked = request->tiling;
    const tb_matmul_shape *shape = &request->footprint->matmul;
    int split = (int)tb_max(asked->split, 1);
    choice best = smallest_block(request, tb_even_grid(request, request->cores, split, true));
    best.wishes = wishes;
    try_grids(request, split, &best);
    if (!wishes && split == 1 && !asked->grid.m) {
        tb_cut waves = tb_even_grid(request, 1, 1, true);
        waves.deal = TB_DEAL_BLOCKS;
        waves.dealt_cores = request->cores;
        try_cut(request, waves, &best);
    }
    /* K is worth sharing only while C has too few large blocks to go round. */
    int64_t blocks = tb_ceil_div(request->elements, 128 * 128);
    for (split = 2; !asked->split && !asked->grid.m && split <= request->cores &&
                    blocks < 2 * request->cores && shape->size.k >= 256 * split;
         split *= 2)
        try_grids(request, split, &best);
    return best.cut;
}
