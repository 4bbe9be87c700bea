/* What `export` and `compare` make of run files. Slow, so the reader has a harness of its own. */
#include <stdlib.h>

#include "bench/compare/print.h"
#include "bench/report/export.h"
#include "tests/fuzz/harness.h"

static void compare_policies(point_list points) {
    FOR_EACH_FIELD(by, FIELD(policy)) {
        comparison c = compare_within(points, by, NULL);
        print_comparison(&c, true);
        print_comparison_json(&c);
        comparison_free(&c);
    }
}

static void use(const results *r) {
    export_csv(r, stdout);
    export_gbench(r, stdout);
    point_list all = list_points(r->points, r->point_count);
    grouping kinds = group_points(all, FIELD(estimated));
    for (size_t i = 0; i < kinds.count; i++) {
        compare_policies(kinds.groups[i]);
        changes c = compare_runs(kinds.groups[i], kinds.groups[i], 0);
        print_changes(&c, true);
        changes_free(&c);
    }
    grouping_free(&kinds);
    free(all.points);
}

bool read_and_use(FILE *stream, tb_error *error) {
    results r = {0};
    bool ok = results_read(&r, stream, "run.jsonl", error);
    if (ok && r.point_count)
        use(&r);
    results_free(&r);
    return ok;
}
