#include "bench/tune/answer.h"

#include <math.h>
#include <stdlib.h>

#include "bench/axes/front.h"
#include "bench/base/table.h"
#include "bench/base/units.h"
#include "bench/compare/naming.h"
#include "bench/compare/speedup.h"

enum { TIES_SHOWN = 8 };

static void add_best(table *t, const outcome *o) {
    const point *p = o->best;
    char *choice = describe_tiling(p, choices_among(o->finalists));
    table_row(t, "  best\t%s", choice);
    free(choice);
    if (p->estimated)
        table_row(t, "  estimated\t%s (%s if warm), bound by %s (%scalibrated)",
                  show_seconds(seconds_of(p)).text, show_seconds(1e-6 * p->estimate_warm_us).text,
                  p->bottleneck, p->calibrated ? "" : "un");
    else
        table_row(t, "  measured\t%s, %.1f %s, %.0f%% of the limit%s",
                  show_seconds(p->median_s).text, in_speed_unit(p, p->gbps), speed_unit(p),
                  100 * p->gbps / p->limit_gbps,
                  p->flags & ~FLAG_ABOVE_LIMIT ? " (disturbed: see its flags in --json)" : "");
}

static void add_margin(table *t, const outcome *o, const point *baseline) {
    if (baseline == o->best || baseline->status != STATUS_OK) {
        table_row(t, "  over %s\t%s%s", baseline->policy,
                  baseline == o->best                     ? "it is the best"
                  : baseline->status == STATUS_INFEASIBLE ? "infeasible: "
                                                          : "wrong: ",
                  baseline == o->best ? "" : baseline->reason);
        return;
    }
    speedup s = speedup_of(baseline, o->best);
    char *choice = describe_tiling(baseline, choices_among(o->finalists)), range[64] = "";
    if (!baseline->estimated && isfinite(s.range.high))
        snprintf(range, sizeof range, " (%.2f to %.2f)", s.range.low, s.range.high);
    table_row(t, "  over %s\t%.2fx%s, %s, against %s%s", baseline->policy, s.ratio, range,
              verdict_names[s.verdict],
              strcmp(baseline->policy, OWN_POLICY) ? "" : "your source as it is: ", choice);
    free(choice);
}

static void add_ties(table *t, const outcome *o) {
    size_t ties = 0, unclear = 0;
    for (size_t i = 0; i < o->finalists.count; i++) {
        const point *p = o->finalists.points[i];
        unclear += is_unbeaten(o, p) && !ties_with_best(o, p);
        if (!ties_with_best(o, p) || ties++ >= TIES_SHOWN)
            continue;
        char *choice = describe_tiling(p, choices_among(o->finalists));
        table_row(t, "%s\t%s (%+.1f%% time)", ties == 1 ? "  ties" : "", choice,
                  100 * (seconds_of(p) / seconds_of(o->best) - 1));
        free(choice);
    }
    if (!ties)
        table_row(t, "  ties\tnone");
    if (ties > TIES_SHOWN)
        table_row(t, "\tand %zu more, which --json lists", ties - TIES_SHOWN);
    if (unclear)
        table_row(t, "  unclear\t%zu more looked slower, but too noisily to be sure", unclear);
}

void print_answer(const outcome *o, const workload *w, const configuration *best,
                  const candidate_set *c, const char *more_flags) {
    char *name = describe_rivals(o->best);
    char *flags = axes_flags(w, best);
    table heading = {.align = "l"}, t = {.align = "ll"};
    table_row(&heading, "%s", name);
    add_best(&t, o);
    for (int b = 0; b < BASELINES; b++)
        if (!b || o->baselines[b] != o->baselines[0])
            add_margin(&t, o, o->baselines[b]);
    add_ties(&t, o);
    table_row(&t, "  searched\t%zu configurations: %zu %s, %zu identical to those, %zu infeasible",
              c->candidates, o->raced, o->best->estimated ? "estimated" : "raced", o->identical,
              o->infeasible);
    table_row(&t, "  flags\t%s%s", flags, more_flags);
    table_print(&heading, stdout);
    table_print(&t, stdout);
    free(flags);
    free(name);
}

static json_t *configuration_to_json(const point *p) {
    json_t *object = json_object();
    field_set fields = fields_with(ROLE_CONFIGURATION);
    FOR_EACH_FIELD(f, fields)
    json_object_set_new(object, f->name, field_to_json(f, p));
    return object;
}

static json_t *margin_to_json(const outcome *o, const point *baseline) {
    json_t *margin = configuration_to_json(baseline);
    if (baseline->status != STATUS_OK) {
        json_object_set_new(margin, "reason", text_to_json(baseline->reason));
        return margin;
    }
    speedup s = speedup_of(baseline, o->best);
    /* json_real() gives NULL for an infinite bound, which is then written as null. */
    add_members(margin,
                json_pack("{sf so? so? ss}", "speedup", s.ratio, "low", json_real(s.range.low),
                          "high", json_real(s.range.high), "verdict", verdict_names[s.verdict]));
    return margin;
}

json_t *answer_to_json(const outcome *o) {
    json_t *record = point_to_json(o->best), *margins = json_object(), *ties = json_array();
    for (int b = 0; b < BASELINES; b++)
        json_object_set_new(margins, o->baselines[b]->policy, margin_to_json(o, o->baselines[b]));
    for (size_t i = 0; i < o->finalists.count; i++)
        if (ties_with_best(o, o->finalists.points[i]))
            json_array_append_new(ties, configuration_to_json(o->finalists.points[i]));
    json_object_set_new(record, "margins", margins);
    json_object_set_new(record, "ties", ties);
    return record;
}
