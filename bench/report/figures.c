#include "bench/report/figures.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/report/series.h"
#include "bench/results/describe.h"

#define THROUGHPUT "Host throughput (GB/s)"

typedef struct {
    const char *topic, *title, *x_label, *y_label;
    plot_kind plot;
    void (*draw)(drawing *d);
    field_set across; /* fields that must have several values */
    field_set free;   /* if set, other choices are held at the winner's */
    const char *caption, *measured_caption;
} recipe;

/* clang-format off */
static const recipe recipes[] = {
    [FIGURE_POLICIES] = {"policies", "Policies", THROUGHPUT, "", PLOT_BARS, draw_policies,
        .caption = "Each policy in its best configuration.",
        .measured_caption = "Error bars span the middle half of the rounds."},
    [FIGURE_TILE] = {"tile", "Throughput against tile", "Tile (bytes of the widest operand)",
        THROUGHPUT, PLOT_LINES, draw_tiles, FIELD(tile), FIELD(tile) | FIELD(policy) | FIELD(host),
        "Tiles auto and max stand at the size that they came to.",
        "Dotted lines mark one core's caches."},
    [FIGURE_CORES] = {"cores", "Scaling against cores", "Model cores", THROUGHPUT, PLOT_LINES,
        draw_cores, FIELD(cores),
        .caption = "Each policy in its best configuration at each number of cores.",
        .measured_caption = "Cores beyond the threads take turns, and add no parallelism."},
    [FIGURE_THREADS] = {"threads", "Scaling against threads", "Host threads", THROUGHPUT,
        PLOT_LINES, draw_threads, FIELD(threads), FIELD(threads) | FIELD(tile) | FIELD(policy) | FIELD(host),
        .caption = "Each policy at its best tile for each number of threads."},
    [FIGURE_HEAT_MAP] = {"heat-map", "Tile by cores", "Tile (bytes of the widest operand)",
        "Model cores", PLOT_HEAT_MAP, draw_heat_map, FIELD(tile) | FIELD(cores),
        FIELD(tile) | FIELD(cores) | FIELD(threads),
        .caption = "GB/s under the winner's policy. A grey cell is infeasible or wrong."},
    [FIGURE_SIZE] = {"size", "Throughput against size", "Bytes read and written by one call",
        THROUGHPUT, PLOT_LINES, draw_sizes, FIELD(shape),
        .caption = "Each policy in its best configuration at each size.",
        .measured_caption = "Dotted lines mark the caches; each core has its own L1 and L2."},
    [FIGURE_DTYPES] = {"dtypes", "Dtypes and policies", THROUGHPUT, "", PLOT_DOTS,
        draw_dtypes, FIELD(dtype),
        .caption = "Each policy in its best configuration. Wider dtypes move more bytes.",
        .measured_caption = "Error bars span the middle half of the rounds."},
};
/* clang-format on */

static field_set held_fields(const recipe *r) {
    field_set free_fields = r->free;
    return free_fields ? (fields_with(ROLE_CONFIGURATION) | FIELD(host)) & ~free_fields : 0;
}

static const point *anchor_of(point_list subject, const recipe *r) {
    return r->across & FIELD(tile) ? best_staged(subject) : best_point(subject);
}

/* The points that are held at the anchor's choices. An overlaid run that lacks those is held at
 * its own winner's, which `remarks` then names. */
static point_list slice(survey *s, point_list subject, const recipe *r, const point *anchor,
                        char **remarks) {
    field_set held = held_fields(r);
    point_list all = {allocate(subject.count, sizeof *all.points), 0};
    grouping runs = group_points(subject, FIELD(host));
    for (size_t i = 0; i < runs.count; i++) {
        point_list own = points_like(runs.groups[i], anchor, held);
        const point *other = own.count || held & FIELD(host) ? NULL : anchor_of(runs.groups[i], r);
        if (other) {
            free(own.points);
            own = points_like(runs.groups[i], other, held);
            field_set differing =
                varying_fields((point_list){(const point *[]){anchor, other}, 2}, held);
            if (i < MAX_PLOTTED_RUNS)
                append_text(remarks, " ", "For %s: %s.", other->host,
                            adopt(s, describe_fields(other, differing)));
        }
        memcpy(all.points + all.count, own.points, own.count * sizeof *own.points);
        all.count += own.count;
        free(own.points);
    }
    grouping_free(&runs);
    return all;
}

/* Keeps the points with the first values of a field, and with the anchor's if there is one. */
static void keep_first(drawing *d, field_set by, size_t limit, char **remarks) {
    grouping values = group_points(d->points, by);
    if (values.count > limit) {
        append_text(remarks, " ", "Only %zu of %zu %s are drawn.", limit, values.count,
                    by == FIELD(policy) ? "policies" : "runs");
        size_t room = limit - (d->anchor != NULL);
        d->points.count = 0;
        for (const point_list *g = values.groups; g < values.groups + values.count; g++) {
            if (!d->anchor || point_order(g->points[0], d->anchor, by)) {
                if (!room)
                    continue;
                room--;
            }
            memcpy(d->points.points + d->points.count, g->points, g->count * sizeof *g->points);
            d->points.count += g->count;
        }
    }
    grouping_free(&values);
}

/* Frees the drawing and the caption. */
static bool put_drawing(folder *f, drawing *d, void (*draw)(drawing *), const char *topic,
                        char *caption) {
    keep_first(d, FIELD(policy), MAX_PLOTTED_POLICIES, &caption);
    keep_first(d, FIELD(host), MAX_PLOTTED_RUNS, &caption);
    draw(d);
    name_overlaid_runs(d);
    if (d->thinned)
        append_text(&caption, " ", "Lines are thinned to at most %d places.", MAX_PLOTTED_PLACES);
    bool drawn = d->plot.series_count > 0;
    if (drawn)
        folder_add(f, &d->plot, topic, caption);
    plot_free(&d->plot);
    free(d->points.points);
    free(caption);
    return drawn;
}

static const char *subtitle_of(survey *s, const recipe *r, const point *anchor) {
    point subject = *anchor;
    if (r->across & FIELD(shape))
        subject.rank = 0;
    if (r->across & FIELD(dtype))
        subject.dtype = "of shape";
    char *text = describe_workload(&subject);
    field_set shown =
        s->conditions[anchor->estimated] | (held_fields(r) & s->choices[anchor->estimated]);
    const char *held = adopt(s, describe_fields(anchor, shown));
    if (*held)
        append_text(&text, " · ", "%s", held);

    return adopt(s, text);
}

static bool put_figure(folder *f, survey *s, point_list subject, const recipe *r) {
    const point *anchor = anchor_of(subject, r);
    drawing d = {s,
                 {r->plot, r->title, subtitle_of(s, r, anchor), r->x_label, r->y_label,
                  .estimated = anchor->estimated},
                 .anchor = anchor};
    char *caption = NULL;
    if (anchor->estimated) {
        d.plot.title = say(s, "%s (estimated, not measured)", r->title);
        *(r->plot == PLOT_LINES ? &d.plot.y_label : &d.plot.x_label) =
            "Estimated throughput (GB/s)";
        append_text(&caption, " ", "Estimated by the cost model%s.",
                    anchor->calibrated ? "" : ", which is uncalibrated for this target");
    }
    append_text(&caption, " ", "%s", r->caption);
    if (!anchor->estimated && r->measured_caption)
        append_text(&caption, " ", "%s", r->measured_caption);
    d.points = slice(s, subject, r, anchor, &caption);
    return put_drawing(f, &d, r->draw,
                       anchor->estimated ? say(s, "estimated-%s", r->topic) : r->topic, caption);
}

/* Whether the figure would have several values along each of its axes. */
static bool fills_figure(point_list subject, const recipe *r) {
    if (varying_fields(subject, r->across) != r->across)
        return false;
    const point *anchor = anchor_of(subject, r);
    if (!anchor)
        return false;
    point_list held = points_like(subject, anchor, held_fields(r));
    point_list ok = filter_points(held, is_ok);
    bool fills = varying_fields(r->plot == PLOT_LINES ? ok : held, r->across) == r->across;
    free(held.points);
    free(ok.points);
    return fills;
}

typedef struct {
    point_list points;
    size_t breadth; /* the places along the figure's axes */
    const point *largest;
} candidate;

static candidate candidate_of(point_list points, const recipe *r) {
    candidate c = {points, count_distinct(points, r->across), points.points[0]};
    for (size_t i = 0; i < points.count; i++)
        c.largest = points.points[i]->bytes > c.largest->bytes ? points.points[i] : c.largest;
    return c;
}

/* The fullest figure first, then the largest shape, the first operator and the widest dtype. */
static int by_interest(const void *a, const void *b) {
    const candidate *x = a, *y = b;
    if (x->breadth != y->breadth)
        return x->breadth > y->breadth ? -1 : 1;
    int order = point_order(y->largest, x->largest, FIELD(shape));
    order = order ? order : point_order(x->largest, y->largest, FIELD(op));
    order = order ? order : point_order(y->largest, x->largest, FIELD(bytes));
    return order ? order : point_order(x->largest, y->largest, subject_fields());
}

grouping choose_subjects(point_list points, figure_kind kind, size_t limit) {
    const recipe *r = &recipes[kind];
    grouping g = group_points(points, subject_fields() & ~r->across);
    candidate *candidates = allocate(g.count, sizeof *candidates);
    size_t count = 0;
    for (size_t i = 0; i < g.count; i++)
        if (fills_figure(g.groups[i], r))
            candidates[count++] = candidate_of(g.groups[i], r);
    qsort(candidates, count, sizeof *candidates, by_interest);
    g.count = count < limit ? count : limit;
    for (size_t i = 0; i < g.count; i++)
        g.groups[i] = candidates[i ? i * (count - 1) / (g.count - 1) : 0].points;
    free(candidates);
    return g;
}

size_t put_figures(folder *f, survey *s, point_list points, figure_kind kind, size_t limit) {
    grouping subjects = choose_subjects(points, kind, limit);
    size_t count = 0;
    for (size_t i = 0; i < subjects.count; i++)
        count += put_figure(f, s, subjects.groups[i], &recipes[kind]);
    grouping_free(&subjects);
    return count;
}

void put_overview_figure(folder *f, survey *s) {
    drawing d = {s,
                 {PLOT_BARS, "Policies over all workloads",
                  .subtitle = "in brackets, the workloads that a policy could run",
                  .x_label = "Share of the fastest policy's throughput (%)", .y_label = ""},
                 .points = points_like(s->measured, NULL, 0)};
    put_drawing(f, &d, draw_overview, "overview",
                format_text("Each policy in its best configuration for each workload: the median "
                            "workload, with error bars that span the middle half."));
}
