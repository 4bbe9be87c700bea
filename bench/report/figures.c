/* The plots of one workload. */
#include "bench/report/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"
#include "tiling/policies.h"

enum { MAX_LINES = 8, FEWEST_FOR_A_LINE = 4, NAMES_WIDTH = 42 };

static bool is_built_in(const char *policy, int *index) {
    for (*index = 0; tb_policy_at(*index); ++*index)
        if (!strcmp(tb_policy_at(*index)->name, policy))
            return true;
    return false;
}

/* A built-in policy has the same style in every report, and any other throughout this one. */
int policy_style(const survey *s, const char *policy) {
    int style, unused;
    if (is_built_in(policy, &style))
        return style;
    for (const point_list *g = s->policies.groups; strcmp(g->points[0]->policy, policy) != 0; g++)
        style += !is_built_in(g->points[0]->policy, &unused);
    return style;
}

const char *shorter_names(const char *names) {
    size_t length = strlen(names), dropped = 0;
    for (const char *comma;
         length > NAMES_WIDTH - (dropped ? 4 : 0) && (comma = memrchr(names, ',', length));
         dropped++)
        length = comma - names;
    return dropped ? textf("%.*s +%zu", (int)length, names, dropped) : names;
}

const char *short_bytes(int64_t bytes) {
    int power = bytes < 1000 ? 0 : (int)fmin(log2((double)bytes * 1.024) / 10, 4);
    double size = ldexp((double)bytes, -10 * power);
    return textf(size < 10 ? "%.2g%.*s" : "%.0f%.*s", size, power > 0, &" KMGT"[power]);
}

interval range_of(const standing *s) {
    return *interval_text(&s->speed) ? s->speed.range : (interval){s->speed.ratio, s->speed.ratio};
}

void add_ranking_row(plot *p, const char *name, int style, double ratio, interval range) {
    double row = (double)p->series_count;
    plot_series(p, shorter_names(name), style);
    plot_add(p, (datum){row, ratio, range.low, range.high});
    plot_mark(p, MARK_NOTE, row, ratio_text(ratio));
}

size_t list_policy_rows(const ranking *r, policy_row **rows) {
    ranking each = best_of_each(r, FIELD(policy));
    size_t count = 0;
    *rows = allocate(each.count, sizeof **rows);
    for (const standing *s = each.standings; s < each.standings + each.count; s++) {
        policy_row *row = *rows;
        while (row < *rows + count && !are_identical(row->standing.point, s->point))
            row++;
        if (row == *rows + count)
            (*rows)[count++] = (policy_row){"", *s};
        row->names = join_texts(row->names, ", ", s->point->policy);
    }
    free(each.standings);
    return count;
}

typedef struct {
    report *report;
    const subject *subject;
    const finding *finding;
    const ranking *ranking;
    const char *slug;
} source;

static plot start_plot(const source *from, plot_kind kind, const char *title, const char *x_label) {
    return (plot){kind,
                  title,
                  from->subject->name,
                  x_label,
                  "speed over the winner's",
                  .estimated = from->ranking->best->estimated,
                  .relative = true};
}

static void show(const source *from, plot *p, const char *topic, const char *caption) {
    put_figure(from->report->folder, &from->report->page, p, textf("%s.%s", from->slug, topic),
               caption);
}

static void put_policies(const source *from) {
    const point *best = from->ranking->best;
    plot p =
        start_plot(from, PLOT_RANKING, "Each policy against the winner", "speed over the winner's");
    autofree policy_row *rows = NULL;
    size_t count = list_policy_rows(from->ranking, &rows);
    for (const policy_row *row = rows; row < rows + tb_min(count, MAX_PLOT_ROWS); row++)
        add_ranking_row(&p, row->names,
                        policy_style(from->report->survey, row->standing.point->policy),
                        row->standing.speed.ratio, range_of(&row->standing));
    if (count == 1 && best->limit_gbps > 0 && best->gbps > 0) {
        double ratio = best->limit_gbps / best->gbps;
        add_ranking_row(&p, "the limit", STYLE_PLAIN, ratio, (interval){ratio, ratio});
    }
    show(from, &p, "policies",
         textf("Each policy in its best configuration%s. Policies with one plan share a row.%s",
               best->estimated ? "" : ", with its 95% interval",
               count > MAX_PLOT_ROWS ? textf(" The first %d of %zu.", MAX_PLOT_ROWS, count) : ""));
}

/* The standings of one policy along an axis. */
typedef struct {
    const char *names;
    standing *standings;
    size_t count;
} line;

static int64_t place_on(field_id axis, const point *p) {
    return axis == FIELD_cores ? p->cores : axis == FIELD_threads ? p->threads : p->tile_bytes;
}

static int order_places(const void *a, const void *b, void *axis) {
    const standing *x = a, *y = b;
    int64_t gap = place_on(*(field_id *)axis, x->point) - place_on(*(field_id *)axis, y->point);
    double lead = y->speed.ratio - x->speed.ratio;
    return gap ? (gap > 0) - (gap < 0) : (lead > 0) - (lead < 0);
}

static void keep_best_at_each_place(line *l, field_id axis) {
    size_t count = l->count;
    qsort_r(l->standings, count, sizeof(standing), order_places, &axis);
    l->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!i || place_on(axis, l->standings[i].point) !=
                      place_on(axis, l->standings[l->count - 1].point))
            l->standings[l->count++] = l->standings[i];
}

/* Of the points that agree with `like` on the held fields. It has room for the whole ranking. */
static line line_of(const ranking *r, const point *like, field_set held, field_id axis) {
    line l = {like->policy, allocate(r->count, sizeof(standing)), 0};
    for (const standing *s = r->standings; s < r->standings + r->count; s++)
        if (!point_order(s->point, like, held) && place_on(axis, s->point) > 0)
            l.standings[l.count++] = *s;
    keep_best_at_each_place(&l, axis);
    return l;
}

/* Whether the two have the same plan wherever both have one, which is at most of the shorter's
 * places. Policies that cut alike may still choose different tiles for themselves. */
static bool coincide(const line *a, const line *b, field_id axis) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const point *x = a->standings[i].point, *y = b->standings[j].point;
        int64_t gap = place_on(axis, x) - place_on(axis, y);
        if (!gap && !are_identical(x, y))
            return false;
        shared += !gap;
        i += gap <= 0;
        j += gap >= 0;
    }
    return 2 * shared > (size_t)tb_min(a->count, b->count);
}

static void merge_lines(line *into, const line *other, field_id axis) {
    into->names = join_texts(into->names, ", ", other->names);
    memcpy(into->standings + into->count, other->standings, other->count * sizeof(standing));
    into->count += other->count;
    keep_best_at_each_place(into, axis);
}

static int order_marks(const void *a, const void *b) {
    double x = ((const mark *)a)->at, y = ((const mark *)b)->at;
    return (x > y) - (x < y);
}

/* Draws a line for each policy, held at the anchor's other choices. Without two places, nothing. */
static void draw_lines(plot *p, const source *from, const point *anchor, field_set held,
                       field_id axis) {
    ranking each = best_of_each(from->ranking, FIELD(policy));
    line lines[MAX_LINES + 1];
    size_t count = 0, longest = 0;
    for (size_t i = 0; i < each.count; i++) {
        point like = *anchor;
        like.policy = each.standings[i].point->policy;
        line *added = &lines[count], *twin = lines;
        *added = line_of(from->ranking, &like, held | FIELD(policy), axis);
        while (twin < added && !coincide(twin, added, axis))
            twin++;
        longest = tb_max(longest, added->count);
        if (twin < added)
            merge_lines(twin, added, axis);
        if (twin == added && added->count && count < MAX_LINES)
            count++;
        else
            free(added->standings);
    }
    for (const line *l = lines; l < lines + count; l++) {
        if (longest > 1)
            plot_series(p, shorter_names(l->names),
                        policy_style(from->report->survey, l->standings->point->policy));
        for (const standing *s = l->standings; longest > 1 && s < l->standings + l->count; s++) {
            int64_t at = place_on(axis, s->point);
            plot_add(p, (datum){(double)at, s->speed.ratio, range_of(s).low, range_of(s).high});
            if (axis != FIELD_tile || !(at & (at - 1)) || longest < FEWEST_FOR_A_LINE)
                plot_mark(p, MARK_TICK, (double)at,
                          axis == FIELD_tile ? short_bytes(at) : textf("%lld", (long long)at));
        }
        free(l->standings);
    }
    if (p->mark_counts[MARK_TICK])
        qsort(p->marks[MARK_TICK], p->mark_counts[MARK_TICK], sizeof(mark), order_marks);
    free(each.standings);
}

/* Tiles matter on the staged path, so its best point is the anchor. */
static void put_tiles(const source *from) {
    const point *anchor = from->ranking->best;
    for (size_t i = from->ranking->count; i-- > 0;)
        if (strcmp(from->ranking->standings[i].point->path, "direct") != 0)
            anchor = from->ranking->standings[i].point;
    field_set held = fields_with(ROLE_CONFIGURATION) & ~FIELD(tile);
    plot p = start_plot(from, PLOT_LINES, "Tile size", "tile, bytes");
    draw_lines(&p, from, anchor, held, FIELD_tile);
    for (int level = 1; level <= 2 && !anchor->estimated && anchor->counts.ub_bytes; level++) {
        double cache = run_number(anchor->origin, "machine", textf("l%d_bytes", level));
        if (cache > 0)
            plot_mark(&p, MARK_GUIDE,
                      cache * (double)anchor->tile_bytes / (double)anchor->counts.ub_bytes,
                      textf("L%d", level));
    }
    const char *others = keep_text(describe_fields(anchor, FIELD(cores) | from->finding->choices));
    show(from, &p, "tile",
         textf("With %s. Policies share a line if their plans are equal at equal tiles.%s", others,
               p.mark_counts[MARK_GUIDE] ? " At a dotted line, a core's buffers fill that cache."
                                         : ""));
}

static void put_scaling(const source *from, field_id axis) {
    const char *name = point_fields[axis].name;
    plot p = start_plot(from, PLOT_LINES, textf("Scaling with %s", name), name);
    draw_lines(&p, from, from->ranking->best, 0, axis);
    show(from, &p, name, "Each policy in its best configuration at each count.");
}

/* Any field that varies gets its rows, whatever it is. */
static void put_other_choices(const source *from, field_set fields) {
    plot p = start_plot(from, PLOT_RANKING, "The other choices", "speed over the winner's");
    FOR_EACH_FIELD(f, fields) {
        ranking each = best_of_each(from->ranking, field_bit(f));
        for (size_t i = 0; each.count > 1 && i < each.count && i < MAX_PLOT_ROWS; i++) {
            const standing *s = &each.standings[i];
            add_ranking_row(&p, keep_text(describe_fields(s->point, field_bit(f))), STYLE_PLAIN,
                            s->speed.ratio, range_of(s));
        }
        free(each.standings);
    }
    show(from, &p, "choices", "The best configuration that has each value.");
}

void put_first_workload_figure(report *r, const subject *w) {
    const finding *f = w->findings;
    source from = {r, w, f, &f->ranking, textf("%s.first", w->slug)};
    size_t before = r->folder->script_count;
    put_tiles(&from);
    if (r->folder->script_count == before)
        put_other_choices(&from, FIELD(cores) | FIELD(buffers) | f->choices);
    if (r->folder->script_count == before)
        put_policies(&from);
}

void put_workload_figures(report *r, const subject *w, const finding *f) {
    const char *slug = f == w->findings ? w->slug : textf("%s.%td", w->slug, f - w->findings + 1);
    source from = {r, w, f, &f->ranking, slug};
    field_set others = FIELD(cores) | FIELD(buffers) | f->choices;
    put(&r->page, "figures");
    put_policies(&from);
    const point *best = f->ranking.best;
    if (has_roofs(best))
        put_roofline(r, (point_list){&best, 1}, w->name, slug);
    if (best->flops)
        put_block_maps(r, w, f, slug);
    else
        put_tiles(&from);
    others &= ~put_constant_figures(r, &(family){r, w->name, slug, {f}, 1});
    FOR_EACH_FIELD(counted, others & (FIELD(cores) | FIELD(threads))) {
        if (count_distinct(f->ranking.points, field_bit(counted)) >= FEWEST_FOR_A_LINE) {
            put_scaling(&from, counted - point_fields);
            others &= ~field_bit(counted);
        }
    }
    put_other_choices(&from, others);
    put(&r->page, "/figures");
}
