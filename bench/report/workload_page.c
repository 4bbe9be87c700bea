/* What about my workload? Its winner, its plots, its plan, and a command for each of its points. */
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/compare/comparison.h"
#include "bench/report/commands.h"
#include "bench/report/pages.h"
#include "bench/report/plan_picture.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

const char *gain_text(const finding *f) {
    if (!f->baseline || !f->ranking.best)
        return "";
    if (!is_ok(f->baseline))
        return f->baseline->status == STATUS_WRONG ? "it is wrong" : "it cannot run";
    return ratio_text(speedup_of_finalists(f->baseline, f->ranking.best).ratio);
}

const char *limit_text(const point *p) {
    return p->limit_gbps > 0 ? textf("%.0f%%", 100 * p->gbps / p->limit_gbps) : "";
}

const char *figure_text(const point *p, double ratio) {
    return p->estimated ? textf("%s", show_seconds(seconds_of(p) / ratio).text)
                        : gbps_text(in_speed_unit(p, p->gbps * ratio));
}

static const char *flags_text(const point *p) {
    return keep_text(field_text(&point_fields[FIELD_flags], p));
}

static void put_winner(document *d, const finding *f) {
    const point *best = f->ranking.best, *baseline = f->baseline;
    const char *ties = keep_text(tied_policies(&f->ranking));
    put(d, "winner", best->estimated ? "Best estimate" : "Winner", tiling_text(f, best));
    put(d, "quantities");
    put(d, "quantity", best->estimated ? "estimated time" : "a call",
        show_seconds(seconds_of(best)).text);
    put(d, "quantity", textf("%s%s", best->estimated ? "estimated " : "", speed_unit(best)),
        gbps_text(in_speed_unit(best, gbps_of(best))));
    if (best->limit_gbps > 0)
        put(d, "quantity", "of the limit", limit_text(best));
    if (baseline && is_ok(baseline))
        put(d, "quantity", tiles_itself(best) ? "over the source" : "over the tutorial",
            gain_text(f));
    put(d, "/quantities");
    put(d, "fact", "Ties:", textf("%s.", *ties ? ties : "no other policy"));
    if (baseline)
        put(d, "fact", tiles_itself(best) ? "The source's own choice" : "The tutorial's tiling",
            textf("is %s%s.", tiling_text(f, baseline),
                  is_ok(baseline)
                      ? ""
                      : textf(". It is %s: %s", status_names[baseline->status], baseline->reason)));
    if (best->estimated && best->lines.count) /* the card of its time says what bounds it */
        put(d, "fact", "The model",
            textf("is %scalibrated for this target.", best->calibrated ? "" : "not "));
    else if (best->estimated)
        put(d, "fact", "Bound by",
            textf("%s. The model is %scalibrated for this target.", best->bottleneck,
                  best->calibrated ? "" : "not "));
    if (has_roofs(best))
        put(d, "fact", "The limit",
            textf("is set by %s. The roofs are %s %s for arithmetic, and %s for traffic.",
                  best->arithmetic_roof_gbps < best->memory_roof_gbps ? "arithmetic" : "traffic",
                  gbps_text(in_speed_unit(best, best->arithmetic_roof_gbps)), speed_unit(best),
                  gbps_text(in_speed_unit(best, best->memory_roof_gbps))));
    if (best->flags)
        put(d, "fact", "Flagged:", textf("%s.", flags_text(best)));
    put_command(d, point_command_text(best));
    put(d, "/card");
}

static const char *verdict_text(const ranking *r, const standing *s) {
    if (s->point == r->best)
        return "winner";
    return s->speed.verdict != VERDICT_FASTER && is_tie(&s->speed)
               ? "tie"
               : verdict_names[s->speed.verdict];
}

static void put_policy_table(document *d, const finding *f) {
    const point *best = f->ranking.best;
    autofree policy_row *rows = NULL;
    size_t count = list_policy_rows(&f->ranking, &rows);
    put(d, "subsection", "Each policy at its best");
    put_table(d, best->estimated ? "ntvrr-t" : "ntvrrrt", "Policy", "Configuration", "Verdict",
              best->estimated ? "Estimated time" : speed_unit(best), "Against the winner",
              "Interval", "What differs in the plan");
    for (const policy_row *row = rows; row < rows + count; row++) {
        const standing *s = &row->standing;
        const char *rest = tiling_text(f, s->point) + strlen(s->point->policy);
        put_row(d, row->names, rest + strspn(rest, ", "), verdict_text(&f->ranking, s),
                figure_text(best, s->speed.ratio), ratio_text(s->speed.ratio),
                interval_text(&s->speed),
                s->speed.verdict != VERDICT_SLOWER
                    ? ""
                    : keep_text(explain_gap(&(pair){best, s->point, s->speed})));
    }
    put(d, "/table");
    if (!best->estimated)
        put(d, "note",
            "The winner's speed is its median. Another row's is that figure times its ratio to the "
            "winner in the same rounds, which is steadier than its own median.");
}

static void put_failed_points(document *d, const finding *f, point_status status) {
    autofree point_list failed =
        points_like(f->ranking.points, &(point){.status = status}, FIELD(status));
    if (failed.count) {
        put(d, "fold", status == STATUS_WRONG ? "Wrong results" : "Infeasible",
            count_text(failed.count, "point"),
            status == STATUS_WRONG || !f->ranking.best ? "open" : "");
        put_table(d, "ntc", "Tiling", "Reason", "To repeat it");
        for (size_t i = 0; i < failed.count; i++)
            put_row(d, tiling_text(f, failed.points[i]), failed.points[i]->reason,
                    point_command_text(failed.points[i]));
        put(d, "/table");
        put(d, "/fold");
    }
}

static void put_ok_points(document *d, const finding *f) {
    const ranking *r = &f->ranking;
    put(d, "fold", r->best->estimated ? "Estimated" : "Measured", count_text(r->count, "point"),
        "");
    put_table(d, "nvrrc", "Tiling", "Verdict",
              r->best->estimated ? "Estimated time" : speed_unit(r->best), "Against the winner",
              "To repeat it");
    for (const standing *s = r->standings; s < r->standings + r->count; s++) {
        const char *tiling = tiling_text(f, s->point);
        put_row(d, s->point->flags ? textf("%s [%s]", tiling, flags_text(s->point)) : tiling,
                verdict_text(r, s), figure_text(r->best, s->speed.ratio),
                ratio_text(s->speed.ratio), point_command_text(s->point));
    }
    put(d, "/table");
    put(d, "/fold");
}

static void put_finding(report *r, const subject *w, const finding *f) {
    document *d = &r->page;
    const point *best = f->ranking.best;
    if (r->survey->runs.count > 1 || w->count > 1) {
        bool shares_run = (f > w->findings && f[-1].run == f->run) ||
                          (f + 1 < w->findings + w->count && f[1].run == f->run);
        put(d, "section", textf("run-%zu", f - w->findings + 1),
            join_texts(f->run->name, " on ", shares_run ? f->ranking.points.points[0]->host : ""));
    }
    put_failed_points(d, f, STATUS_WRONG);
    if (best) {
        put(d, "cards");
        put_winner(d, f);
        put_plan_picture(d, best);
        put_time_card(d, w, best);
        put(d, "/cards");
        if (w->plotted)
            put_workload_figures(r, w, f);
        put_policy_table(d, f);
    }
    put(d, "subsection", "Every point, and its command");
    if (best)
        put_ok_points(d, f);
    put_failed_points(d, f, STATUS_INFEASIBLE);
}

void put_workload_page(report *r, const change_list *list, const subject *w) {
    document *d = &r->page;
    *d =
        page_open(r->folder, page_of(w), w->name,
                  w->point->estimated ? "Estimated by the cost model. Nothing here was executed."
                                      : "Measured on the host CPU, which does not predict an NPU.");
    put(d, "back");
    put(d, "body");
    put_workload_changes(r, list, w);
    for (const finding *f = w->findings; f < w->findings + w->count; f++)
        put_finding(r, w, f);
    put(d, "terms");
    put(d, "policy-term");
    put(d, w->point->flops ? "matmul-terms" : "tiling-terms");
    if (!w->point->estimated)
        put(d, "limit-term");
    put(d, "/terms");
    page_close(r->folder, d);
}
