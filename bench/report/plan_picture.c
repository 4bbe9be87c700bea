#include "bench/report/plan_picture.h"

#include <math.h>

#include "bench/base/units.h"
#include "bench/report/wording.h"
#include "bench/results/block_map.h"
#include "bench/results/shares.h"

enum { MAX_LANES = 8, MOST_TILES_DRAWN = 14, TILES_AROUND_GAP = 9 };
enum { TILES_PERCENT = 88 }; /* of a lane; the rest is for gaps */

/* Every lane leaves out the same number of tiles, so that their lengths can still be compared.
 * `scale` is the elements that fill a lane. */
static void put_lane(document *d, share_group g, int64_t hidden, double scale) {
    int64_t tiles = tb_ceil_div(g.length, g.tile), tail = g.length % g.tile;
    hidden = tb_max(tb_min(hidden, tiles - 2), 0);
    put(d, "lane");
    int64_t drawn = tb_min(tiles - hidden, MOST_TILES_DRAWN);
    for (int64_t i = 1; i <= drawn; i++) {
        bool is_tail = i == drawn && tail;
        put(d, "tile", is_tail && tiles > 1 ? "tail" : "",
            textf("%.1f", fmin((double)(is_tail ? tail : g.tile) / scale, 1) * TILES_PERCENT));
        if (hidden && i == tb_min(TILES_AROUND_GAP / 2, drawn - 1))
            put(d, "gap");
    }
    put(d, "/lane");
}

static const char *cores_text(int64_t first, int64_t count) {
    return count == 1 ? textf("core %lld", (long long)first)
                      : textf("cores %lld–%lld", (long long)first, (long long)(first + count - 1));
}

static const char *share_text(const share_group *g, const char *unit) {
    int64_t tiles = tb_ceil_div(g->length, g->tile), tail = g->length % g->tile;
    return textf("%s in %s%s%s", count_text(g->length, unit), count_text(tiles, "tile"),
                 tiles > 1 ? textf(" of %lld", (long long)g->tile) : "",
                 tiles > 1 && tail ? textf(", the last of %lld", (long long)tail) : "");
}

/* Returns the number of cores that it drew. */
static int64_t put_lanes(document *d, const char *shares, const char *unit, int64_t room) {
    share_group groups[MAX_LANES];
    size_t count = read_shares(shares, groups, MAX_LANES);
    if (!count)
        return 0;
    share_group longest = groups[0];
    for (size_t i = 1; i < count; i++)
        longest = groups[i].length > longest.length ? groups[i] : longest;
    int64_t tiles = tb_ceil_div(longest.length, longest.tile), core = 0;
    int64_t hidden = tiles > MOST_TILES_DRAWN ? tiles - TILES_AROUND_GAP : 0;
    double scale = (double)(longest.length - hidden * longest.tile);
    for (const share_group *g = groups; g < groups + count; core += g++->cores) {
        put(d, "cores", cores_text(core, g->cores), share_text(g, unit));
        for (int64_t i = 0; i < tb_min(g->cores, tb_ceil_div(room, (int64_t)count)); i++)
            put_lane(d, *g, hidden, scale);
    }
    return core;
}

enum { GRID_PIXELS = 320, THINNEST_GRID = 48, LABEL_PIXELS = 14 };

static double sum_of(const int64_t *lengths, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += (double)lengths[i];
    return sum;
}

static const char *pixels(double length) {
    return textf("%.1f", length);
}

/* C in its own proportions, unless it is very thin. Neighbouring cores get distant hues. */
static void put_grid(document *d, const block_map *map) {
    double rows = sum_of(map->heights, map->rows), columns = sum_of(map->widths, map->columns);
    double height = fmax(GRID_PIXELS * fmin(rows / columns, 1), THINNEST_GRID);
    double width = fmax(GRID_PIXELS * fmin(columns / rows, 1), THINNEST_GRID), y = 0;
    put(d, "grid", pixels(GRID_PIXELS), pixels(height));
    for (int m = 0; m < map->rows; m++) {
        double down = height * (double)map->heights[m] / rows, x = 0;
        for (int n = 0; n < map->columns; n++) {
            const mapped_block *b = &map->blocks[m][n];
            double across = width * (double)map->widths[n] / columns;
            put(d, "block", pixels(x), pixels(y), pixels(across), pixels(down),
                b->shared ? "shared" : "", textf("%d", (205 + b->core % 360 * 137) % 360));
            if (fmin(across, down) >= LABEL_PIXELS)
                put(d, "block-core", pixels(x + across / 2), pixels(y + down / 2),
                    textf("%d%s", b->core, b->shared ? "+" : ""));
            x += across;
        }
        y += down;
    }
    put(d, "/grid");
}

static void put_matmul_plan(document *d, const point *p) {
    block_map map;
    bool drawn = map_blocks(p, &map);
    put(d, "plan",
        drawn ? textf("The core of each %s of C.%s", map.shows_boxes ? "box" : "block",
                      p->counts.split > 1 ? " Later cores share K of those with a +." : "")
              : "It has too many blocks to draw.");
    if (drawn)
        put_grid(d, &map);
    put(d, "fact", "Block:", textf("%s, in the order '%s'.", p->block_used, p->order_used));
    put(d, "fact", "Grid:", textf("%s boxes along the batch, M, N and K.", p->grid_used));
    put(d, "fact", "Moved:", textf("%s by all blocks.", show_bytes(p->counts.moved_bytes).text));
    put(d, "/card");
}

void put_plan_picture(document *d, const point *p) {
    if (*p->block_used) {
        put_matmul_plan(d, p);
        return;
    }
    share_group first;
    if (!read_shares(p->shares, &first, 1))
        return;
    bool by_rows = *p->column_shares;
    put(d, "plan",
        first.step > first.tile && first.length > first.tile
            ? "The cores take tiles in turn."
            : "Each core takes one stretch of the tensor.");
    int64_t room = by_rows ? MAX_LANES / 2 : MAX_LANES;
    int64_t drawn = put_lanes(d, p->shares, by_rows ? "row" : "element", room);
    if (drawn < p->counts.cores_used)
        put(d, "cores", cores_text(drawn, p->counts.cores_used - drawn), "not drawn");
    if (p->counts.cores_idle)
        put(d, "cores", cores_text(p->counts.cores_used, p->counts.cores_idle), "idle");
    if (by_rows) {
        put(d, "fact", "Along a row:",
            textf("%s, in %s.",
                  p->counts.split > 1 ? textf("%d cores share it", p->counts.split)
                                      : "one core has it all",
                  p->counts.passes > 1 ? textf("%d passes", p->counts.passes) : "one pass"));
        put_lanes(d, p->column_shares, "column", room);
    }
    if (p->ub)
        put(d, "fact", "UB:",
            textf("the buffers take %s of a core's %s.", show_bytes(p->counts.ub_bytes).text,
                  show_bytes(p->ub).text));
    put(d, "/card");
}
