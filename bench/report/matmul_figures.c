/* Rooflines, and the maps over a matmul's blocks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/report/figures.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

enum { MAX_ROOF_POINTS = 8, MAX_MAP_SIZES = 8 };

/* Flops, or else elements, for each byte that is read or written. */
static double intensity_of(const point *p) {
    double work = p->flops ? (double)p->flops : 1;
    for (int d = 0; !p->flops && d < p->rank; d++)
        work *= (double)p->shape[d];
    return work / (double)p->bytes;
}

bool has_roofs(const point *p) {
    return is_measured(p) && p->memory_roof_gbps > 0 && p->arithmetic_roof_gbps > 0 &&
           p->gbps > 0 && p->limit_gbps > 0 && p->bytes > 0 && intensity_of(p) > 0;
}

static const char *shapes_text(const point *p) {
    return keep_text(field_text(&point_fields[*p->shapes ? FIELD_shapes : FIELD_shape], p));
}

void put_roofline(report *r, point_list winners, const char *subject_name, const char *slug) {
    bool in_flops = winners.points[0]->flops;
    const char *unit = in_flops ? "GFLOP/s" : "G elements/s";
    plot p = {PLOT_LINES,   "Roofline",
              subject_name, in_flops ? "flops for each byte" : "elements for each byte",
              unit,         .logarithmic = true};
    size_t count = tb_min(winners.count, MAX_ROOF_POINTS);
    double peak = 0, memory = 0, left = INFINITY, right = 0;
    for (size_t i = 0; i < count; i++) {
        const point *w = winners.points[i ? i * (winners.count - 1) / (count - 1) : 0];
        double x = intensity_of(w);
        peak = fmax(peak, x * w->arithmetic_roof_gbps);
        memory = fmax(memory, w->memory_roof_gbps);
        left = fmin(left, x);
        right = fmax(right, x);
        plot_series(&p, count > 1 ? shapes_text(w) : "the winner",
                    count > 1 ? (int)i : STYLE_PLAIN);
        plot_add(&p, (datum){x, x * w->gbps, x * w->gbps, x * fmax(w->limit_gbps, w->gbps)});
    }
    double ridge = peak / memory;
    const double corners[] = {fmin(left, ridge / 2) / 2, ridge, 2 * fmax(right, 2 * ridge)};
    plot_series(&p, "the roof", STYLE_LIMIT);
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        double roof = fmin(peak, corners[i] * memory);
        plot_add(&p, (datum){corners[i], roof, roof, roof});
    }
    for (int power = -10; power < 20; power++)
        if (ldexp(1, power) >= corners[0] && ldexp(1, power) <= corners[2])
            plot_mark(&p, MARK_TICK, ldexp(1, power),
                      textf(power < 0 ? "1/%d" : "%d", 1 << abs(power)));
    put_figure(r->folder, &r->page, &p, textf("%s.roofline", slug),
               textf("Both roofs are measured: %s GB/s of traffic, and %s %s of arithmetic.%s",
                     gbps_text(memory), gbps_text(peak), unit,
                     count > 1 ? " Each is the highest of these workloads'. A bar rises from each "
                                 "winner to its own limit."
                               : ""));
}

/* One side, 0 to 2, of a block that was asked for; or 0. */
static int64_t side_of(const point *p, int side) {
    const char *text = p->block;
    for (; text && side; side--)
        if ((text = strchr(text, 'x')))
            text++;
    return text ? tb_max(strtoll(text, NULL, 10), 0) : 0;
}

/* The smallest different sizes of a side, in rising order. */
static int list_sizes(const ranking *r, int side, int64_t *sizes) {
    int count = 0;
    for (int64_t last = 0; count < MAX_MAP_SIZES; last = sizes[count++]) {
        sizes[count] = INT64_MAX;
        for (const standing *s = r->standings; s < r->standings + r->count; s++)
            if (side_of(s->point, side) > last)
                sizes[count] = tb_min(sizes[count], side_of(s->point, side));
        if (sizes[count] == INT64_MAX)
            break;
    }
    return count;
}

static double best_with(const ranking *r, const int sides[2], int64_t down, int64_t across) {
    for (const standing *s = r->standings; s < r->standings + r->count; s++)
        if (side_of(s->point, sides[0]) == down && side_of(s->point, sides[1]) == across)
            return s->speed.ratio;
    return NAN;
}

void put_block_maps(report *r, const subject *w, const finding *f, const char *slug) {
    static const int pairs[][2] = {{0, 1}, {2, 1}, {0, 2}};
    int drawn = 0;
    for (size_t i = 0; i < COUNT_OF(pairs) && drawn < 2; i++) {
        const int *sides = pairs[i];
        int64_t down[MAX_MAP_SIZES], across[MAX_MAP_SIZES];
        int rows = list_sizes(&f->ranking, sides[0], down);
        int columns = list_sizes(&f->ranking, sides[1], across);
        if (rows < 2 || columns < 2)
            continue;
        char a = "MNK"[sides[0]], b = "MNK"[sides[1]];
        plot p = {PLOT_MAP, textf("Block size: %c down, %c across", a, b), w->name,
                  "percent of the winner's speed", .estimated = f->ranking.best->estimated};
        plot_series(&p, "block", STYLE_PLAIN);
        for (int column = 0; column < columns; column++) {
            plot_mark(&p, MARK_TICK, column, textf("%lld", (long long)across[column]));
            for (int row = 0; row < rows; row++)
                plot_add(&p,
                         (datum){column, best_with(&f->ranking, sides, down[row], across[column]),
                                 row, 0});
        }
        for (int row = 0; row < rows; row++)
            plot_mark(&p, MARK_ROW, row, textf("%c %lld", a, (long long)down[row]));
        put_figure(r->folder, &r->page, &p, textf("%s.block-%d", slug, ++drawn),
                   "Each cell is the best configuration whose block has these two sides.");
    }
}
