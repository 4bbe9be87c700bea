#include "bench/report/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "tiling/policies.h"
#include "tiling/target.h"

enum { MAX_TICKS = 48, MAX_ROWS = 80 };

static bool is_built_in(const char *policy, int *index) {
    for (*index = 0; tb_policy_at(*index); ++*index)
        if (!strcmp(tb_policy_at(*index)->name, policy))
            return true;
    return false;
}

/* A built-in policy has the same style in every report, and any other throughout this one. */
static int style_of(const survey *s, const char *policy) {
    int style, unused;
    if (is_built_in(policy, &style))
        return style;
    for (const point_list *g = s->policies.groups; strcmp(g->points[0]->policy, policy) != 0; g++)
        style += !is_built_in(g->points[0]->policy, &unused);
    return style;
}

static int run_index(const survey *s, const point *p) {
    int index = 0;
    while (s->runs.groups[index].points[0]->host != p->host)
        index++;
    return index;
}

static series series_of(const survey *s, const point *p) {
    return (series){.name = p->policy,
                    .run = s->runs.count > 1 ? p->host : "",
                    .style = style_of(s, p->policy),
                    .dash = run_index(s, p)};
}

static const point *first_in(const void *group) {
    return ((const point_list *)group)->points[0];
}

static int by_run(const void *a, const void *b, void *s) {
    return run_index(s, first_in(a)) - run_index(s, first_in(b));
}

static int by_series(const void *a, const void *b, void *s) {
    int order = style_of(s, first_in(a)->policy) - style_of(s, first_in(b)->policy);
    return order ? order : by_run(a, b, s);
}

static int by_dtype_and_run(const void *a, const void *b, void *s) {
    int order = point_order(first_in(a), first_in(b), FIELD(dtype));
    return order ? order : by_run(a, b, s);
}

static grouping group_by_series(drawing *d) {
    grouping g = group_points(d->points, FIELD(policy) | FIELD(host));
    qsort_r(g.groups, g.count, sizeof *g.groups, by_series, d->survey);
    return g;
}

static datum datum_of(const point *p, double at) {
    datum d = {at, gbps_of(p), gbps_of(p), gbps_of(p)};
    if (!p->estimated) {
        d.low = (double)p->bytes / quantile_of(p->samples_s.values, p->samples_s.count, 0.75) / 1e9;
        d.high =
            (double)p->bytes / quantile_of(p->samples_s.values, p->samples_s.count, 0.25) / 1e9;
    }
    return d;
}

static const char *row_name(survey *s, const char *name, const point *p) {
    return s->runs.count > 1 ? say(s, "%s · run %d", name, run_index(s, p) + 1) : name;
}

static const char *why_empty(point_list list) {
    return count_status(list, STATUS_WRONG) ? "wrong result" : "infeasible";
}

void name_overlaid_runs(drawing *d) {
    survey *s = d->survey;
    grouping runs = group_points(d->points, FIELD(host));
    qsort_r(runs.groups, runs.count, sizeof *runs.groups, by_run, s);
    for (size_t i = 0; s->runs.count > 1 && i < runs.count; i++) {
        const point *p = runs.groups[i].points[0];
        plot_mark(&d->plot, MARK_RUN, run_index(s, p),
                  say(s, "run %d: %s", run_index(s, p) + 1, p->host));
    }
    grouping_free(&runs);
}

void draw_policies(drawing *d) {
    grouping rows = group_by_series(d);
    for (size_t i = 0; i < rows.count; i++) {
        const point *first = rows.groups[i].points[0], *best = best_point(rows.groups[i]);
        plot_mark(&d->plot, MARK_ROW, i, row_name(d->survey, first->policy, first));
        if (best)
            plot_add(&d->plot, series_of(d->survey, best), datum_of(best, i));
        else
            plot_mark(&d->plot, MARK_EMPTY, i, why_empty(rows.groups[i]));
    }
    if (d->anchor->limit_gbps > 0)
        plot_mark(&d->plot, MARK_GUIDE, d->anchor->limit_gbps, "limit");
    grouping_free(&rows);
}

void draw_dtypes(drawing *d) {
    field_set row_fields = FIELD(dtype) | FIELD(host);
    grouping rows = group_points(d->points, row_fields), all = group_by_series(d);
    qsort_r(rows.groups, rows.count, sizeof *rows.groups, by_dtype_and_run, d->survey);
    rows.count = rows.count < MAX_ROWS ? rows.count : MAX_ROWS;
    for (size_t row = 0; row < rows.count; row++) {
        const point *first = rows.groups[row].points[0];
        plot_mark(&d->plot, MARK_ROW, row, row_name(d->survey, first->dtype, first));
        if (!count_status(rows.groups[row], STATUS_OK))
            plot_mark(&d->plot, MARK_EMPTY, row, why_empty(rows.groups[row]));
    }
    for (size_t i = 0; i < all.count; i++) {
        for (size_t row = 0; row < rows.count; row++) {
            point_list cell = points_like(all.groups[i], rows.groups[row].points[0], row_fields);
            const point *best = best_point(cell);
            if (best) /* its row names the run */
                plot_add(&d->plot,
                         (series){best->policy, "", .style = style_of(d->survey, best->policy)},
                         datum_of(best, row));
            free(cell.points);
        }
    }
    grouping_free(&rows);
    grouping_free(&all);
}

static double best_gbps(point_list list) {
    const point *best = best_point(list);
    return best ? gbps_of(best) : 0;
}

void draw_overview(drawing *d) {
    grouping rows = group_by_series(d), contests = group_points(d->points, contest_fields());
    double *shares = allocate(rows.count * contests.count, sizeof *shares);
    int *counts = allocate(rows.count, sizeof *counts);
    for (size_t c = 0; c < contests.count; c++) {
        double gbps[MAX_PLOTTED_POLICIES * MAX_PLOTTED_RUNS], fastest = 0;
        for (size_t i = 0; i < rows.count; i++) {
            point_list own = points_like(contests.groups[c], rows.groups[i].points[0],
                                         FIELD(policy) | FIELD(host));
            fastest = fmax(fastest, gbps[i] = best_gbps(own));
            free(own.points);
        }
        for (size_t i = 0; i < rows.count; i++)
            if (gbps[i] > 0)
                shares[i * contests.count + counts[i]++] = 100 * gbps[i] / fastest;
    }
    for (size_t i = 0; i < rows.count; i++) {
        const point *first = rows.groups[i].points[0];
        const double *own = &shares[i * contests.count];
        const char *name = say(d->survey, "%s (%d)", first->policy, counts[i]);
        plot_mark(&d->plot, MARK_ROW, i, row_name(d->survey, name, first));
        if (counts[i])
            plot_add(&d->plot, series_of(d->survey, first),
                     (datum){i, median_of(own, counts[i]), quantile_of(own, counts[i], 0.25),
                             quantile_of(own, counts[i], 0.75)});
        else
            plot_mark(&d->plot, MARK_EMPTY, i, why_empty(rows.groups[i]));
    }
    free(shares);
    free(counts);
    grouping_free(&contests);
    grouping_free(&rows);
}

/* The best point at each value of a whole-number field. A logarithmic axis has no place for 0. */
static void add_line(drawing *d, point_list list, field_id x, bool of_limit) {
    size_t offset = point_fields[x].offset;
    grouping places = group_points(list, field_bit(&point_fields[x]));
    series line = series_of(d->survey, list.points[0]);
    if (of_limit) {
        line.name = "limit";
        line.style = STYLE_LIMIT;
    }
    size_t stride = (places.count - 1) / MAX_PLOTTED_PLACES + 1;
    d->thinned |= stride > 1;
    for (size_t i = 0; i < places.count; i += stride) {
        const point *best = best_point(places.groups[i]);
        if (!best)
            continue;
        double at = (double)*(const int64_t *)((const char *)best + offset),
               limit = best->limit_gbps;
        if (at > 0 && (!of_limit || limit > 0))
            plot_add(&d->plot, line,
                     of_limit ? (datum){at, limit, limit, limit} : datum_of(best, at));
    }
    grouping_free(&places);
}

static void add_lines(drawing *d, field_id x) {
    grouping lines = group_by_series(d), runs = group_points(d->points, FIELD(host));
    for (size_t i = 0; i < lines.count; i++)
        add_line(d, lines.groups[i], x, false);
    for (size_t i = 0; i < runs.count; i++)
        add_line(d, runs.groups[i], x, true);
    grouping_free(&lines);
    grouping_free(&runs);
}

/* Powers of two, or of four or more where they would crowd. */
static void add_byte_ticks(drawing *d) {
    double low = INFINITY, high = 1;
    for (size_t n = 0; n < d->plot.series_count; n++) {
        const series *s = &d->plot.series[n];
        low = fmin(low, s->data[0].at);
        high = fmax(high, s->data[s->count - 1].at);
    }
    int first = (int)floor(log2(fmin(low, high))), last = (int)ceil(log2(high));
    int step = (last - first) / 6 + 1;
    for (int power = first / step * step; power <= last + 2 && power < 63; power += step)
        plot_mark(&d->plot, MARK_TICK, ldexp(1, power),
                  say(d->survey, "%s", show_bytes(INT64_C(1) << power).text));
}

static double cache_bytes(const drawing *d, int level) {
    return run_number(d->anchor->origin, "machine", say(d->survey, "l%d_bytes", level));
}

void draw_tiles(drawing *d) {
    add_lines(d, FIELD_tile_bytes);
    add_byte_ticks(d);
    const point *p = d->anchor;
    bool staged = !strcmp(p->path, "staged") && p->counts.ub_bytes > 0;
    for (int level = 1; level <= 2 && !p->estimated; level++) {
        double bytes = cache_bytes(d, level);
        if (bytes > 0)
            plot_mark(&d->plot, MARK_GUIDE,
                      staged ? bytes * (double)p->tile_bytes / (double)p->counts.ub_bytes : bytes,
                      say(d->survey, staged ? "buffers fill L%d" : "L%d", level));
    }
}

void draw_sizes(drawing *d) {
    add_lines(d, FIELD_bytes);
    add_byte_ticks(d);
    for (int level = 1; level <= 3 && !d->anchor->estimated; level++) {
        double bytes = cache_bytes(d, level);
        if (bytes >= 1 && bytes < 0x1p62)
            plot_mark(&d->plot, MARK_GUIDE, bytes,
                      say(d->survey, "L%d %s", level, show_bytes((int64_t)bytes).text));
    }
}

/* The values that were swept, or every so many of them. */
static void add_count_ticks(drawing *d, bool of_cores) {
    grouping values = group_points(d->points, of_cores ? FIELD(cores) : FIELD(threads));
    for (size_t i = 0; i < values.count; i += values.count / MAX_TICKS + 1) {
        const point *p = values.groups[i].points[0];
        long long count = of_cores ? p->cores : p->threads;
        if (count > 0)
            plot_mark(&d->plot, MARK_TICK, (double)count, say(d->survey, "%lld", count));
    }
    grouping_free(&values);
}

void draw_threads(drawing *d) {
    add_lines(d, FIELD_threads);
    add_count_ticks(d, false);
}

void draw_cores(drawing *d) {
    add_lines(d, FIELD_cores);
    add_count_ticks(d, true);
    int64_t threads = 0, cores = 0;
    for (size_t i = 0; i < d->points.count; i++) {
        const point *p = d->points.points[i];
        threads = is_ok(p) && p->threads > threads ? p->threads : threads;
        cores = is_ok(p) && p->cores > cores ? p->cores : cores;
    }
    const tb_target *chip = tb_chip_find(d->anchor->target);
    if (d->anchor->estimated && chip)
        plot_mark(&d->plot, MARK_GUIDE, chip->cores, say(d->survey, "all %d cores", chip->cores));
    if (!d->anchor->estimated && threads > 0 && cores > threads)
        plot_mark(&d->plot, MARK_SHADE, (double)threads,
                  say(d->survey, "shaded: cores share %s", counted(d->survey, threads, "thread")));
}

static const char *tile_name(survey *s, const point *p) {
    char *end;
    long long bytes = strtoll(p->tile, &end, 10);
    return *end ? p->tile : say(s, "%s", show_bytes(bytes).text);
}

void draw_heat_map(drawing *d) {
    grouping columns = group_points(d->points, FIELD(tile));
    grouping rows = group_points(d->points, FIELD(cores));
    for (size_t i = 0; i < columns.count; i++)
        plot_mark(&d->plot, MARK_TICK, i, tile_name(d->survey, columns.groups[i].points[0]));
    for (size_t row = 0; row < rows.count; row++) {
        plot_mark(&d->plot, MARK_ROW, row,
                  say(d->survey, "%lld", (long long)rows.groups[row].points[0]->cores));
        grouping cells = group_points(rows.groups[row], FIELD(tile));
        for (size_t i = 0, column = 0; i < cells.count; i++) {
            while (point_order(columns.groups[column].points[0], cells.groups[i].points[0],
                               FIELD(tile)))
                column++;
            const point *best = best_point(cells.groups[i]);
            plot_add(&d->plot, series_of(d->survey, d->anchor),
                     (datum){column, best ? gbps_of(best) : NAN, row, 0});
        }
        grouping_free(&cells);
    }
    grouping_free(&columns);
    grouping_free(&rows);
}
