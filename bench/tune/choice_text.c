/* The one choice, for people and for programs. */
#include <math.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/results/identity.h"
#include "bench/tune/choice.h"
#include "bench/tune/knobs.h"

static char *describe_choice(const configuration *c) {
    char *text = describe_changes(c);
    int cores = c->job.tiling.cores;
    if (cores < c->job.tiling.target->cores)
        append_text(&text, ", ", "at most %d core%s", cores, plural(cores));
    if (is_as_written(c))
        append_text(&text, " ", "%sas it is", c->version ? "" : "the source ");
    return text;
}

static void add_gain(table *t, const char *title, double source, double chosen, const char *what) {
    if (isfinite(source))
        table_row(t, "%s\t%.2fx%s: %s in place of %s", title, source / chosen, what,
                  show_seconds(chosen).text, show_seconds(source).text);
    else
        table_row(t, "%s\t%s%s, where the source as it is does not run", title,
                  show_seconds(chosen).text, what);
}

static void add_gains(table *t, const choice *c) {
    const configuration *all = c->set->configurations;
    add_gain(t, "  gain", total_seconds(c, c->source), total_seconds(c, c->chosen),
             c->rows->workload->calls ? " over all calls"
             : c->row_count > 1       ? " in all"
                                      : "");
    for (const choice_row *row = c->rows; c->row_count > 1 && row < c->rows + c->row_count; row++) {
        autofree char *where = format_text(" on %s", row->name + strcspn(row->name, " ") + 1);
        add_gain(t, "", row->seconds[c->source - all], row->seconds[c->chosen - all], where);
    }
    table_row(t, "  checked\t%s", c->checked);
    if (c->chosen->job.tiling.cores < c->source->job.tiling.cores && !c->rows->workload->calls)
        table_row(t, "  caution\tlarger shapes need more cores; add yours to --shape");
}

void print_choice(FILE *out, const choice *c) {
    table heading = {.align = "l"}, t = {.align = "ll"};
    table_row(&heading, "One choice for %s on %s, by its estimates for %zu workload%s",
              c->rows->workload->op->name, c->set->configurations->job.tiling.target->name,
              c->row_count, plural(c->row_count));
    autofree char *chosen = c->chosen ? describe_choice(c->chosen) : NULL;
    table_row(&t, "  choice\t%s", chosen ? chosen : "none is safe and runs every workload");
    if (c->chosen && c->chosen != c->source)
        add_gains(&t, c);
    const configuration *first = &c->set->configurations[*c->set->baselines];
    if (c->chosen && first != c->source) {
        autofree char *title = format_text("  over %s", first->version->name);
        add_gain(&t, title, total_seconds(c, first), total_seconds(c, c->chosen), "");
    }
    if (c->passed_over) {
        autofree char *unsafe = describe_choice(c->fastest_unsafe);
        table_row(&t, "  passed over\t%zu faster, such as %s: %s", c->passed_over, unsafe,
                  c->why_unsafe);
    }
    if (c->chosen && !c->set->names_settings) {
        autofree char *knobs = describe_knobs(chosen_op(c));
        if (*knobs)
            table_row(&t, "  not searched\t%s", knobs);
    }
    table_print(&heading, out);
    table_print(&t, out);
}

json_t *choice_to_json(const choice *c) {
    if (!c->chosen)
        return json_null();
    pool storage = {0};
    point p = {0};
    point_set_configuration(&p, c->chosen, &storage);
    json_t *object = fields_to_json(&p, FIELD(cores) | FIELD(version) | FIELD(set) | FIELD(tiling));
    pool_free(&storage);
    double chosen = total_seconds(c, c->chosen), source = total_seconds(c, c->source);
    /* clang-format off */
    add_members(object, json_pack("{sb sf so? so? sb so* sI}",
        "as_written", c->chosen == c->source,
        "estimate_us", 1e6 * chosen,
        "source_estimate_us", json_real(1e6 * source), /* NULL if it is infinite */
        "speedup", json_real(source / chosen),
        "checked_over_sizes", c->checked && c->verdict == SAFE,
        "checked", c->checked ? text_to_json(c->checked) : NULL,
        "passed_over", (json_int_t)c->passed_over));
    /* clang-format on */
    return object;
}
