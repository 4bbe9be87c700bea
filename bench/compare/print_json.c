
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/compare/print.h"
#include "bench/results/describe.h"

static json_t *side_of(const point *p, field_set fields) {
    fields |= FIELD(tile_bytes) | FIELD(median_s) | FIELD(gbps) | FIELD(limit_gbps) | FIELD(flags) |
              FIELD(estimate_us);
    return fields_to_json(p, fields);
}

/* `shared` are the fields that the two points agree on, and `own` those to give for each. An
 * unbounded interval ends in null, because json_real() refuses infinity. */
static void print_pair(const pair *p, json_t *names, field_set shared, field_set own) {
    const speedup *s = &p->speedup;
    autofree char *why = explain_gap(p);
    json_t *line = fields_to_json(p->candidate, shared);
    add_members(line, names);
    add_members(line,
                json_pack("{sf sf so? ss ss sf ss so so}", "speedup", s->ratio, "low", s->range.low,
                          "high", json_real(s->range.high), "verdict", verdict_names[s->verdict],
                          "basis", basis_names[s->basis], "raw_speedup", s->raw, "counted", why,
                          "baseline_point", side_of(p->baseline, own), "candidate_point",
                          side_of(p->candidate, own)));
    print_rounded_json(line, 6);
}

static void print_view(const comparison *c, const view *v, const char *name, field_set own) {
    field_set workload = fields_with(ROLE_WORKLOAD);
    field_set key = workload | fields_with(ROLE_CONFIGURATION) | FIELD(host);
    for (size_t i = 0; i < v->list.count; i++) {
        const pair *p = &v->list.pairs[i];
        field_set apart = own | fields_apart(p->baseline, p->candidate, key);
        print_pair(p,
                   json_pack("{ss ss so? so?}", "view", name, "by", field_label(c->by), "baseline",
                             field_to_json(c->by, p->baseline), "candidate",
                             field_to_json(c->by, p->candidate)),
                   workload | (key & ~apart), apart);
    }
}

void print_comparison_json(const comparison *c) {
    print_view(c, &c->like, "like", 0);
    print_view(c, &c->best, "best_tile", FIELD(tile));
}

void print_changes_json(const changes *c, const char *old_name, const char *new_name) {
    for (size_t i = 0; i < c->timed.count; i++)
        print_pair(&c->timed.pairs[i],
                   json_pack("{ss so so}", "view", "runs", "baseline", text_to_json(old_name),
                             "candidate", text_to_json(new_name)),
                   fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION), FIELD(host));
}
