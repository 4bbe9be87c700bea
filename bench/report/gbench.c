#include <limits.h>
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/report/export.h"
#include "bench/results/describe.h"
#include "bench/results/group.h"

/* compare.py matches on the name, so it holds the whole configuration:
 * "add/dtype:f32/shape:8x2048/...". */
static char *name_of(const point *p, field_set fields) {
    char *name = NULL;
    FOR_EACH_FIELD(f, fields) {
        autofree char *value = field_text(f, p);
        if (!name)
            append_text(&name, "", "%s", value);
        else if (*value)
            append_text(&name, "/", "%s:%s", field_label(f), value);
    }
    return name;
}

static void write_json(const char *before, json_t *value, FILE *out) {
    autofree char *text = json_dumps(value, JSON_REAL_PRECISION(9));
    fprintf(out, "%s%s", before, text);
    json_decref(value);
}

/* Only wall time is measured, but compare.py needs a cpu_time: it gets the same figure. */
static json_t *row_of(const point *p, const char *name, size_t family, int round) {
    double seconds = p->samples_s.values[round];
    return json_pack("{ss sI si ss ss si si sI si sf sf ss sf}", "name", name, "family_index",
                     (json_int_t)family, "per_family_instance_index", 0, "run_name", name,
                     "run_type", "iteration", "repetitions", p->samples_s.count, "repetition_index",
                     round, "threads", (json_int_t)p->threads, "iterations", 1, "real_time",
                     seconds * 1e9, "cpu_time", seconds * 1e9, "time_unit", "ns",
                     "bytes_per_second", (double)p->bytes / seconds);
}

void export_gbench(const results *r, FILE *out) {
    const run_record *run = r->runs[0];
    write_json("{\"context\": ",
               json_pack("{ss ss ss si ss}", "date", run_text(run, NULL, "started"), "host_name",
                         run_text(run, "machine", "host"), "executable", "tilebench", "num_cpus",
                         (int)fmin(fabs(run_number(run, "machine", "cpus")), INT_MAX), "label",
                         run_text(run, NULL, "label")),
               out);
    fputs(",\n\"benchmarks\": [", out);

    autofree point_list all = list_points(r->points, r->point_count);
    autofree point_list measured = filter_points(all, is_measured);
    if (measured.count < all.count)
        warning("infeasible, wrong and estimated points have no timing, and are left out: %zu",
                all.count - measured.count);
    field_set fields = fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) | host_if_needed(measured);
    autofree point_list latest = latest_points(measured, fields);
    for (size_t i = 0; i < latest.count; i++) {
        autofree char *name = name_of(latest.points[i], fields);
        for (int round = 0; round < latest.points[i]->samples_s.count; round++)
            write_json(i || round ? ",\n" : "\n", row_of(latest.points[i], name, i, round), out);
    }
    fputs("\n]}\n", out);
}
