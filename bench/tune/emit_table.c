#include "bench/tune/emit.h"

#include <inttypes.h>
#include <string.h>

#include "bench/base/embed.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/search/search.h"
#include "tiling/policies.h"

EMBED(tuned_header, "bench/tune/templates/tuned.h.in");
static const char ROWS[] = "@ROWS@";

/* A target may be named by any path. '?' could begin a trigraph. */
static void print_literal(FILE *out, const char *text, const char *after) {
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
    fprintf(out, "\"%s", after);
}

workload at_length(workload w, int64_t length) {
    w.shape = (extents){1, {length}};
    w.shapes.count = 0;
    w.layout = LAYOUT_CONTIGUOUS;
    w.data = NULL;
    return w;
}

int64_t prove_every_length(const workload *w, const configuration *c, tb_error *why_not) {
    workload flat = at_length(*w, 1);
    search_result r;
    if (!search_run(&(search_request){&flat, 1, c, .configuration_count = 1}, &r, why_not))
        return 0;
    if (is_faulty(&r))
        tb_fail(why_not, "at length %" PRId64 ", %s", r.findings->workload.shape.sizes[0],
                r.findings->diagnostic.fault.detail.message);
    else if (r.infeasible || !r.checked)
        tb_fail(why_not, "%s", r.infeasible ? r.why_not.message : "no length can be planned");
    search_result_free(&r);
    return is_faulty(&r) || r.infeasible ? 0 : r.checked;
}

static void print_row(FILE *out, const tuned *t, int any_length) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    fputs("    {", out);
    print_literal(out, t->workload->op->name, ", ");
    print_literal(out, tb_dtype_name(t->workload->dtype), ", ");
    print_literal(out, tiling->target->name, ", ");
    fprintf(out, "%" PRId64 ", ", t->footprint.elements);
    print_literal(out, tiling->policy->name, ", ");
    fprintf(out, "%d, %d, %" PRId64 ", %" PRId64 ", %d, %d, %.4g,\n     ", tiling->cores,
            t->counts.cores_used, t->counts.tile_bytes / t->footprint.widest, t->counts.tile_bytes,
            tiling->buffers, t->estimated, 1e6 * t->seconds);
    autofree char *flags = axes_flags(t->workload, &t->configuration);
    print_literal(out, flags, ", ");
    fprintf(out, "%d, %" PRId64 ", %d},\n", any_length, t->footprint.rows.columns,
            (int)tb_max(t->counts.split, 1));
}

/* A row's reader takes its tile as given, whoever chose it. A length does not describe rows. */
static bool serves_any_length(const tuned *t) {
    configuration c = t->configuration;
    c.job.tiling.tile_bytes = t->counts.tile_bytes;
    return !t->footprint.rows.columns && prove_every_length(t->workload, &c, &(tb_error){""});
}

/* The winner's cores and tile under `auto`, which was not timed. */
static bool make_stand_in(tuned *t) {
    tb_tiling *tiling = &t->configuration.job.tiling;
    int64_t block = tb_block_elements(&t->footprint, tiling->target) * t->footprint.widest;
    tiling->policy = &tb_policy_auto;
    tiling->tile_bytes = tb_round_up(t->counts.tile_bytes, block);
    t->seconds = 0;
    trial *planned = trial_open(t->workload, USUAL_CRITERIA);
    bool sound = trial_plan(planned, &t->configuration) == TRIAL_SOUND;
    if (sound)
        t->counts = tb_plan_count(&t->footprint, tiling, &planned->plan);
    trial_close(planned);
    return sound && serves_any_length(t);
}

/* The lookup knows only an operator and a first dtype, so it must keep to one kind of call. */
static bool is_unlike_the_first(const tuned *winners, const tuned *t) {
    const tuned *first = winners;
    while (first->workload->op != t->workload->op || first->workload->dtype != t->workload->dtype)
        first++;
    return !t->footprint.rows.columns && (strcmp(first->configuration.job.tiling.target->name,
                                                 t->configuration.job.tiling.target->name) != 0 ||
                                          !same_buffers(&first->footprint, &t->footprint));
}

void emit_table(FILE *out, const tuned *winners, size_t count) {
    const char *rows = strstr(tuned_header, ROWS);
    fwrite(tuned_header, 1, rows - tuned_header, out);
    bool warned = false;
    for (size_t i = 0; i < count; i++) {
        tuned t = winners[i];
        if (is_unlike_the_first(winners, &winners[i])) {
            if (!warned)
                warning(
                    "%s %s was tuned for several targets or other dtypes; tilebench_find_tiling() "
                    "serves only the first, so emit a header for each",
                    t.workload->op->name, tb_dtype_name(t.workload->dtype));
            warned = true;
            print_row(out, &t, -1);
            continue;
        }
        bool any_length = serves_any_length(&t);
        print_row(out, &t, any_length);
        if (!any_length && make_stand_in(&t))
            print_row(out, &t, true);
    }
    fputs(rows + strlen(ROWS), out);
}
