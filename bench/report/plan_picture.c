#include "bench/report/plan_picture.h"

#include <math.h>

#include "bench/base/units.h"
#include "bench/report/wording.h"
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

void put_plan_picture(document *d, const point *p) {
    share_group groups[MAX_LANES];
    size_t count = read_shares(p->shares, groups, MAX_LANES);
    if (!count)
        return;
    share_group longest = groups[0];
    for (size_t i = 1; i < count; i++)
        longest = groups[i].length > longest.length ? groups[i] : longest;
    int64_t tiles = tb_ceil_div(longest.length, longest.tile), core = 0;
    int64_t hidden = tiles > MOST_TILES_DRAWN ? tiles - TILES_AROUND_GAP : 0;
    double scale = (double)(longest.length - hidden * longest.tile);

    put(d, "plan",
        groups[0].step > groups[0].tile && groups[0].length > groups[0].tile
            ? "The cores take tiles in turn. Lengths are in elements."
            : "Each core takes one stretch of the tensor. Lengths are in elements.");
    for (const share_group *g = groups; g < groups + count; core += g++->cores) {
        int64_t tail = g->length > g->tile ? g->length % g->tile : 0;
        put(d, "cores", cores_text(core, g->cores),
            textf("%lld in %s%s", (long long)g->length,
                  count_text(tb_ceil_div(g->length, g->tile), "tile"),
                  g->length <= g->tile ? ""
                  : tail ? textf(" of %lld, the last of %lld", (long long)g->tile, (long long)tail)
                         : textf(" of %lld", (long long)g->tile)));
        for (int64_t i = 0; i < tb_min(g->cores, MAX_LANES / (int64_t)count + (count > 1)); i++)
            put_lane(d, *g, hidden, scale);
    }
    if (core < p->counts.cores_used)
        put(d, "cores", cores_text(core, p->counts.cores_used - core), "not drawn");
    if (p->counts.cores_idle)
        put(d, "cores", cores_text(p->counts.cores_used, p->counts.cores_idle), "idle");
    if (p->ub)
        put(d, "fact", "UB:",
            textf("the buffers take %s of a core's %s.", show_bytes(p->counts.ub_bytes).text,
                  show_bytes(p->ub).text));
    put(d, "/card");
}
