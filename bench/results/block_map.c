#include "bench/results/block_map.h"

#include <string.h>

#include "bench/results/shares.h"
#include "tiling/matmul/matmul.h"

enum { MAX_GROUPS = 4 }; /* the shares of a side have three lengths at most */

typedef struct {
    share_group groups[MAX_GROUPS];
    size_t count;
    int parts;
} side;

static side read_side(const char *text) {
    side s = {.count = 0};
    s.count = read_shares(text ? text : "", s.groups, MAX_GROUPS);
    for (size_t i = 0; i < s.count; i++)
        s.parts += (int)tb_min(s.groups[i].cores, TB_MAX_CORES);
    return s;
}

/* Lists the length of each tile, or with `whole` of each part, and the part that it is in. Returns
 * their number, or 0 if there are too many. */
static int list_tiles(const side *s, bool whole, int64_t *lengths, int *parts) {
    int count = 0, part = 0;
    for (const share_group *g = s->groups; g < s->groups + s->count; g++) {
        for (int64_t i = 0; i < g->cores; i++, part++) {
            for (int64_t left = g->length; left; left -= lengths[count++]) {
                if (count == MAX_MAP_SIDE)
                    return 0;
                lengths[count] = whole ? left : tb_min(left, g->tile);
                parts[count] = part;
            }
        }
    }
    return count;
}

static int owner_of_step(const side *steps, int64_t step) {
    int64_t core = 0;
    for (const share_group *g = steps->groups; g < steps->groups + steps->count; g++) {
        if (step / g->length < g->cores)
            return (int)tb_min(core + step / g->length, TB_MAX_CORES);
        step -= g->cores * g->length;
        core += g->cores;
    }
    return (int)tb_min(core, TB_MAX_CORES);
}

/* The cores have one box, and take its steps in stretches. */
static void deal_steps(const point *p, const side *steps, const side *depth, block_map *map) {
    tb_block_order order = !strcmp(p->order_used, "columns")   ? TB_ORDER_COLUMNS
                           : !strcmp(p->order_used, "swizzle") ? TB_ORDER_SWIZZLE
                                                               : TB_ORDER_ROWS;
    int64_t along_k =
        tb_min(tb_ceil_div(depth->groups->length, depth->groups->tile), TB_MAX_ELEMENTS);
    for (int i = 0; i < map->rows * map->columns; i++) {
        tb_mnk at = tb_block_place(order, (tb_mnk){map->rows, map->columns}, i);
        int first = owner_of_step(steps, i * along_k);
        map->blocks[at.m][at.n] =
            (mapped_block){first, owner_of_step(steps, (i + 1) * along_k - 1) != first};
    }
}

bool map_blocks(const point *p, block_map *map) {
    side rows = read_side(p->shares), columns = read_side(p->column_shares);
    side depth = read_side(p->depth_shares), steps = read_side(p->step_shares);
    int row_parts[MAX_MAP_SIDE], column_parts[MAX_MAP_SIDE];
    map->rows = map->columns = 0;
    for (int whole = 0; whole <= !steps.parts && !(map->rows && map->columns); whole++) {
        map->shows_boxes = whole;
        map->rows = list_tiles(&rows, whole, map->heights, row_parts);
        map->columns = list_tiles(&columns, whole, map->widths, column_parts);
    }
    if (!map->rows || !map->columns || !depth.parts)
        return false;
    for (int m = 0; m < map->rows; m++)
        for (int n = 0; n < map->columns; n++)
            map->blocks[m][n] = (mapped_block){
                (row_parts[m] * columns.parts + column_parts[n]) * depth.parts, depth.parts > 1};
    if (steps.parts)
        deal_steps(p, &steps, &depth, map);
    return true;
}
