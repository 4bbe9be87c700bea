/* The plots that span an operator's workloads. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/report/figures.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

enum { MAX_MAP_COLUMNS = 8 };

/* Too many are thinned evenly. */
static family family_of(report *r, point_list winners, const char *name, const char *slug) {
    family f = {r, name, slug, .count = winners.count < MAX_SHAPES ? winners.count : MAX_SHAPES,
                .remark = ""};
    f.findings[0] = subject_of(r->survey, winners.points[0])->findings;
    for (size_t i = 1; i < f.count; i++) {
        const point *best = winners.points[i * (winners.count - 1) / (f.count - 1)];
        f.findings[i] = subject_of(r->survey, best)->findings;
    }
    if (f.count < winners.count)
        f.remark = textf(" %zu of %zu workloads.", f.count, winners.count);
    return f;
}

static const point *best_in(const family *f, size_t i) {
    return f->findings[i]->ranking.best;
}

static plot start_plot(const family *f, plot_kind kind, const char *title, const char *x_label) {
    return (plot){kind, title, f->name, x_label, "GB/s", .estimated = best_in(f, 0)->estimated};
}

static void show(const family *f, plot *p, const char *topic, const char *caption) {
    put_figure(f->report->folder, &f->report->page, p, textf("%s.%s", f->slug, topic),
               textf("%s%s", caption, f->remark));
}

static void add_size(plot *p, const char *name, int style, const point *at, double gbps) {
    if (!(gbps > 0) || !at->bytes)
        return;
    if (!p->series_count || p->series[p->series_count - 1].style != style)
        plot_series(p, name, style);
    plot_add(p, (datum){(double)at->bytes, gbps, gbps, gbps});
}

static void put_sizes(const family *f) {
    plot p = start_plot(f, PLOT_LINES, "Throughput against size", "bytes read and written");
    for (size_t i = 0; i < f->count; i++)
        add_size(&p, "winner", STYLE_PLAIN, best_in(f, i), gbps_of(best_in(f, i)));
    for (size_t i = 0; i < f->count; i++) {
        const point *baseline = f->findings[i]->baseline, *best = best_in(f, i);
        if (baseline && is_ok(baseline))
            add_size(&p, "tutorial", 0, best,
                     gbps_of(best) * speedup_of_finalists(best, baseline).ratio);
    }
    for (size_t i = 0; i < f->count; i++)
        add_size(&p, "limit", STYLE_LIMIT, best_in(f, i), best_in(f, i)->limit_gbps);
    for (int power = 0; power < 48; power += 2)
        if (ldexp(1, power) >= 0.9 * (double)best_in(f, 0)->bytes &&
            ldexp(1, power) <= 1.1 * (double)best_in(f, f->count - 1)->bytes)
            plot_mark(&p, MARK_TICK, ldexp(1, power), short_bytes(INT64_C(1) << power));
    if (!p.mark_counts[MARK_TICK] && best_in(f, 0)->bytes)
        plot_mark(&p, MARK_TICK, (double)best_in(f, 0)->bytes, short_bytes(best_in(f, 0)->bytes));
    for (int level = 1; level <= 3 && !p.estimated; level++) {
        double cache = run_number(best_in(f, 0)->origin, "machine", textf("l%d_bytes", level));
        if (cache > 0)
            plot_mark(&p, MARK_GUIDE, cache, textf("L%d", level));
    }
    show(f, &p, "size",
         p.estimated ? "The winner at each size."
                     : "Dotted lines mark the caches; each core has its own L1 and L2.");
}

static double best_share(const ranking *r, const point *like, field_set fields) {
    for (const standing *s = r->standings; s < r->standings + r->count; s++)
        if (!point_order(s->point, like, fields))
            return s->speed.ratio;
    return NAN;
}

static const char *heading_of(const field *by, const point *p) {
    const char *value = keep_text(field_text(by, p));
    long long number = strtoll(value, NULL, 10);
    return field_bit(by) == FIELD(tile) && number > 0 ? short_bytes(number) : value;
}

const char *short_name_among(point_list workloads, size_t index) {
    const char *name = keep_text(describe_workload(workloads.points[index]));
    name += strlen(workloads.points[index]->op) + 1;
    for (const char *last; (last = strrchr(name, ' '));) {
        for (size_t i = 0; i < workloads.count; i++)
            if (workloads.count == 1 ||
                !strstr(textf("%s ", keep_text(describe_workload(workloads.points[i]))),
                        textf("%s ", last)))
                return name;
        name = textf("%.*s", (int)(last - name), name);
    }
    return name;
}

const char *row_name(const family *f, size_t row) {
    const point *winners[MAX_SHAPES];
    for (size_t i = 0; i < f->count; i++)
        winners[i] = best_in(f, i);
    return short_name_among((point_list){winners, f->count}, row);
}

/* A row for each workload, and a column for each value of the field. */
static void put_map(const family *f, field_id by, const char *title) {
    const field *axis = &point_fields[by];
    autofree point_list ok = {0};
    for (size_t i = 0; i < f->count; i++)
        for (size_t j = 0; j < f->findings[i]->ranking.count; j++)
            add_point(&ok, f->findings[i]->ranking.standings[j].point);
    grouping values = group_points(ok, field_bit(axis));
    size_t columns = tb_min(values.count, MAX_MAP_COLUMNS);
    plot p = start_plot(f, PLOT_MAP, title, "percent of the speed of the row's winner");
    if (columns > 1)
        plot_series(&p, axis->name, STYLE_PLAIN);
    for (size_t column = 0; columns > 1 && column < columns; column++) {
        const point *like = values.groups[column * (values.count - 1) / (columns - 1)].points[0];
        plot_mark(&p, MARK_TICK, (double)column, heading_of(axis, like));
        for (size_t i = 0; i < f->count; i++)
            plot_add(&p, (datum){(double)column,
                                 best_share(&f->findings[i]->ranking, like, field_bit(axis)),
                                 (double)i, 0});
    }
    for (size_t i = 0; i < f->count; i++)
        plot_mark(&p, MARK_ROW, (double)i, row_name(f, i));
    show(f, &p, axis->name,
         textf("Each cell is the best configuration that has this %s.%s",
               by == FIELD_cores ? "number of cores" : axis->name,
               columns < values.count ? textf(" %zu of %zu values.", columns, values.count) : ""));
    grouping_free(&values);
}

static void put_policies_overall(report *r, const operator_summary *op) {
    const advice *a = &op->advice;
    plot p = {PLOT_RANKING,
              tiles_itself(op->subjects->point) ? "Choices over all workloads"
                                                : "Policies over all workloads",
              op->name,
              "speed over each workload's winner",
              .estimated = op->subjects->point->estimated,
              .relative = true};
    const candidate *end = a->policies + a->count;
    for (const candidate *c = a->policies;
         a->count > 1 && c < end && p.series_count < MAX_PLOT_ROWS; c++) {
        const char *names = "";
        bool has_row = false;
        for (const candidate *other = a->policies; other < end; other++) {
            if (other == c || have_identical_plans(c, other)) {
                names = join_texts(names, ", ", candidate_name(other));
                has_row |= other < c;
            }
        }
        if (c->points.count < a->workloads)
            names = textf("%s (runs %zu of %zu)", names, c->points.count, a->workloads);
        if (!has_row)
            add_ranking_row(&p, names, policy_style(r->survey, c->worst->policy), c->mean,
                            (interval){c->low, c->high});
    }
    p.ranges = true;
    put_figure(r->folder, &r->page, &p, textf("%s.overall", op->slug),
               "Each with the one configuration that suits it best. The dot is the geometric "
               "mean, and the bar runs from its worst workload to its best.");
}

static point_list winners_of(const operator_summary *op) {
    point_list winners = {0};
    for (const subject *w = op->subjects; w < op->subjects + op->count; w++)
        if (w->findings->ranking.best)
            add_point(&winners, w->findings->ranking.best);
    return winners;
}

void put_leading_figures(report *r, const operator_summary *op) {
    autofree point_list winners = winners_of(op);
    if (!winners.count)
        return;
    family all = family_of(r, winners, op->name, op->slug);
    size_t before = r->folder->script_count;
    if (!put_constant_figures(r, &all))
        put_policies_overall(r, op);
    if (r->folder->script_count == before)
        put_first_workload_figure(r, subject_of(r->survey, winners.points[winners.count - 1]));
}

void put_operator_figures(report *r, const operator_summary *op, bool with_leading) {
    autofree point_list winners = winners_of(op);
    grouping families =
        group_points(winners, fields_with(ROLE_WORKLOAD) & ~(FIELD(shape) | FIELD(shapes)));
    put(&r->page, "figures");
    if (with_leading)
        put_leading_figures(r, op);
    for (size_t i = 0; i < families.count; i++) {
        point shapeless = *families.groups[i].points[0];
        shapeless.rank = 0;
        shapeless.shapes = "";
        if (families.groups[i].count > 1) {
            family f = family_of(r, families.groups[i], keep_text(describe_rivals(&shapeless)),
                                 textf("%s.%zu", op->slug, i + 1));
            autofree point_list roofed = filter_points(families.groups[i], has_roofs);
            if (shapeless.flops && roofed.count)
                put_roofline(r, roofed, f.name, f.slug);
            else
                put_sizes(&f);
        }
    }
    put(&r->page, "/figures");
    if (winners.count > 1) {
        family all = family_of(r, winners, op->name, op->slug);
        put(&r->page, "figures");
        put_map(&all, FIELD_tile, "The best tile for each shape");
        put_map(&all, FIELD_order, "The best order for each shape");
        put_map(&all, FIELD_policy, "The best policy for each shape");
        put_map(&all, FIELD_cores, "The best cores for each shape");
        put(&r->page, "/figures");
    }
    grouping_free(&families);
}
