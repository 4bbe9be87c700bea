#include "bench/compare/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/speedup.h"

static int order_settings(const policy_total *a, const policy_total *b) {
    int order = strcmp(a->target, b->target);
    order = order ? order : strcmp(a->cache, b->cache);
    return order ? order : a->estimated - b->estimated;
}

static policy_total *row_for(policy_totals *t, const point *p, const char *policy) {
    policy_total wanted = {pool_text(&t->storage, p->target), pool_text(&t->storage, p->cache),
                           policy ? pool_text(&t->storage, policy) : NULL, p->estimated};
    for (policy_total *row = t->rows; row < t->rows + t->count; row++)
        if (row->policy == wanted.policy && !order_settings(row, &wanted))
            return row;
    t->rows = grow(t->rows, t->count, sizeof *t->rows);
    t->rows[t->count] = wanted;
    return &t->rows[t->count++];
}

/* NULL if none is ok. */
static const point *quickest(point_list list) {
    const point *best = NULL;
    for (size_t i = 0; i < list.count; i++) {
        const point *p = list.points[i];
        if (p->status == STATUS_OK && seconds_of(p) > 0 &&
            (!best || seconds_of(p) < seconds_of(best)))
            best = p;
    }
    return best;
}

/* Until totals_finish(), a policy's row holds the workloads that it can run, and the time that it
 * loses on them to the best. */
void totals_add(policy_totals *t, point_list rivals) {
    const point *best = quickest(rivals);
    if (!best || best->calls < 1)
        return;
    policy_total *row = row_for(t, best, NULL);
    row->calibrated = best->calibrated;
    row->workloads++;
    row->seconds += (double)best->calls * seconds_of(best);
    grouping policies = group_points(rivals, FIELD(policy));
    for (const point_list *g = policies.groups; g < policies.groups + policies.count; g++) {
        const point *own = quickest(*g);
        row = row_for(t, best, g->points[0]->policy);
        row->workloads += own != NULL;
        row->seconds += own ? (double)best->calls * (seconds_of(own) - seconds_of(best)) : 0;
    }
    grouping_free(&policies);
}

static int quickest_first(const void *a, const void *b) {
    const policy_total *x = a, *y = b;
    if (order_settings(x, y))
        return order_settings(x, y);
    if (!x->policy || !y->policy)
        return !y->policy - !x->policy;
    if (x->workloads != y->workloads)
        return x->workloads < y->workloads ? 1 : -1;
    return x->seconds != y->seconds ? (x->seconds > y->seconds ? 1 : -1)
                                    : strcmp(x->policy, y->policy);
}

void totals_finish(policy_totals *t) {
    if (t->count)
        qsort(t->rows, t->count, sizeof *t->rows, quickest_first);
    size_t kept = 0;
    policy_total best = {0};
    for (size_t i = 0; i < t->count; i++) {
        policy_total row = t->rows[i];
        if (!row.workloads)
            continue;
        if (row.policy) {
            row.missing = best.workloads - row.workloads;
            row.workloads = best.workloads;
            row.calibrated = best.calibrated;
            row.seconds += best.seconds;
        } else {
            best = row;
        }
        row.over_best = row.seconds / best.seconds;
        t->rows[kept++] = row;
    }
    t->count = kept;
}

char *totals_heading(const policy_total *row) {
    return format_text("Total over the calls of %zu workload%s, %s %s%s%s", row->workloads,
                       plural(row->workloads), row->estimated ? "estimated for" : "measured on the",
                       row->estimated ? row->target : "host",
                       !row->estimated   ? ""
                       : row->calibrated ? " (calibrated)"
                                         : " (uncalibrated)",
                       row->estimated               ? ", with operands that are cold in its L2"
                       : strcmp(row->cache, "warm") ? ", cold"
                                                    : "");
}

void print_totals(policy_totals *t) {
    totals_finish(t);
    table lines = {.align = "lrrl"};
    for (const policy_total *row = t->rows, *end = row + t->count; row < end; row++) {
        if (!row->policy) {
            autofree char *heading = totals_heading(row);
            printf("\n%s\n", without_controls(heading));
        }
        autofree char *note =
            format_text("cannot run %zu, which count at the best time", row->missing);
        table_row(&lines, "  %s\t%s\t%+.1f%%\t%s", row->policy ? row->policy : "the best for each",
                  show_seconds(row->seconds).text, 100 * (row->over_best - 1),
                  row->missing ? note : "");
        if (row + 1 == end || !row[1].policy)
            table_print(&lines, stdout);
    }
    totals_free(t);
}

void print_totals_as_json(policy_totals *t) {
    totals_finish(t);
    for (const policy_total *row = t->rows; row < t->rows + t->count; row++)
        print_json(json_pack("{ss so ss ss? sf sI sI sb so*}", "record", "total", "target",
                             text_to_json(row->target), "cache", row->cache, "policy", row->policy,
                             "total_us", 1e6 * row->seconds, "workloads",
                             (json_int_t)row->workloads, "infeasible", (json_int_t)row->missing,
                             "estimated", row->estimated, "calibrated",
                             row->estimated ? json_boolean(row->calibrated) : NULL));
    totals_free(t);
}

void totals_free(policy_totals *t) {
    free(t->rows);
    pool_free(&t->storage);
    *t = (policy_totals){0};
}
