#include "bench/cli/show_ascendc.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/cli.h"
#include "bench/sources/ascendc/tiling.h"

static void show_title(const trial *t, const configuration *c) {
    autofree char *flags = axes_flags(&t->workload, NULL);
    const tb_target *target = c->job.tiling.target;
    table one = {.align = "l"};
    table_row(&one, "%s on %s with a UB of %s", flags + strlen("--op "), target->name,
              show_bytes(target->ub_bytes).text);
    table_print(&one, stdout);
}

static void add_fields(table *rows, const char *within, json_t *object) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        autofree char *path = format_text("%s%s%s", within, name, json_is_object(value) ? "." : "");
        autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        if (json_is_object(value))
            add_fields(rows, path, value);
        else
            table_row(rows, "  %s\t%s", path, text);
    }
}

static void show_tiling(const trial *t) {
    const tb_host_tiling *r = &t->tiling->result;
    const configuration *c = &t->configuration;
    autofree char *changes = describe_changes(c);
    printf("\nFrom the tiling function, told of %d core%s%s%s\n", c->job.tiling.cores,
           plural(c->job.tiling.cores), *changes ? ", with " : "", changes);
    table rows = {.align = "ll"};
    table_row(&rows, "  cores\t%" PRIu32, r->cores);
    table_row(&rows, "  tiling key\t%" PRIu64, r->key);
    table_row(&rows, "  workspace\t%s", show_bytes((int64_t)r->workspace_bytes).text);
    table_print(&rows, stdout);
    puts("\nTiling data");
    json_t *data = tiling_to_json(t->tiling);
    table fields = {.align = "ll"};
    add_fields(&fields, "", data);
    table_print(&fields, stdout);
    json_decref(data);
}

bool show_ascendc_plan(const trial *t) {
    show_title(t, &t->configuration);
    if (t->exists && t->tiling->kernel)
        show_tiling(t);
    if (t->verdict != TRIAL_SOUND) {
        autofree char *reason = trial_reason(t, "\n  ");
        printf("\n%s%s\n", t->verdict == TRIAL_INFEASIBLE ? "infeasible: " : "", reason);
        return false;
    }
    tb_counts n = trial_counts(t);
    printf("\nCounted from a checked run%s\n", t->on_addresses ? " on addresses alone" : "");
    printf("  UB       %s (%.1f%%)\n", show_bytes(n.ub_bytes).text, 100 * n.ub_use);
    printf("  copies   %" PRId64 " of %s on average\n", n.copies, show_bytes(n.copy_bytes).text);
    return true;
}

static char *outcome_cells(const trial *t) {
    if (t->verdict != TRIAL_SOUND) {
        autofree char *reason = trial_reason(t, "; ");
        char *cells = format_text("\t\t\t\t\t%s%s",
                                  t->verdict == TRIAL_INFEASIBLE ? "infeasible: " : "", reason);
        return cells;
    }
    tb_counts n = trial_counts(t);
    char *cells = format_text("%d\t%" PRIu64 "\t%.0f%%\t%" PRId64, n.cores_used,
                              t->tiling->result.key, 100 * n.ub_use, n.copies);
    if (t->configuration.job.tiling.target->timing)
        append_text(&cells, "\t", "%s\t%s", show_seconds(trial_estimate(t).total_us * 1e-6).text,
                    trial_estimate(t).bottleneck);
    return cells;
}

bool show_ascendc_table(trial *t, const configuration *configurations, size_t count) {
    bool wrong = false;
    for (const configuration *c = configurations, *end = c + count; c < end;) {
        const tb_target *target = c->job.tiling.target;
        show_title(t, c);
        table rows = {.align = "lrrrrrrl"};
        table_row(&rows, "  %s\tcores\tused\tkey\tUB\tcopies%s", c->version ? "version" : "set",
                  target->timing ? "\testimate\tbottleneck" : "");
        for (; c < end && c->job.tiling.target == target; c++) {
            wrong |= trial_plan(t, c) == TRIAL_WRONG;
            require_ability(t);
            autofree char *cells = outcome_cells(t), *changes = describe_changes(c);
            table_row(&rows, "  %s\t%d\t%s", *changes ? changes : "-", c->job.tiling.cores, cells);
        }
        table_print(&rows, stdout);
        if (target->timing)
            puts("  Estimates are the cost model's, not measured.");
        if (c < end)
            putchar('\n');
    }
    return wrong;
}

void show_that_values_go_unchecked(void) {
    puts("  Without a spec, --expect or --like, values go unchecked: an output need only be all "
         "written,\n  and the same with other cores, another size of UB and other bytes in it.");
}
