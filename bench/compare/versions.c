#include "bench/compare/versions.h"

#include <math.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/naming.h"
#include "bench/compare/winner.h"
#include "bench/results/field_types.h"

/* Those that an operator's points need not share with another's on the same inputs. */
#define OF_THE_OPERATOR (FIELD(op) | FIELD(inputs) | FIELD(dim) | FIELD(attrs))

static bool has_version(const point *p) {
    return p->version && *p->version;
}

/* The copy's `version` is its column's heading, and it has no samples. */
static point lasting_copy(const point *p, pool *storage) {
    point copy = *p;
    copy.samples_s = copy.limit_samples_s = copy.probe_samples_s = copy.recheck_samples_s =
        (samples){0};
    copy.median_s = is_ok(p) ? seconds_of(p) : INFINITY;
    FOR_EACH_FIELD(f, rival_fields() | FIELD(policy)) {
        const char **text = (const char **)((char *)&copy + f->offset);
        if (holds_text(f) && *text)
            *text = pool_text(storage, *text);
    }
    copy.version = pool_take(storage, has_version(p)    ? format_text("%s", p->version)
                                      : tiles_itself(p) ? format_text("%s", p->op)
                                                        : format_text("built-in %s", p->op));
    return copy;
}

/* A version that is wrong in any configuration and right in none shows as wrong. */
static const point *standing_for(point_list points) {
    const point *chosen = best_point(points);
    for (size_t i = 0; i < points.count && !chosen; i++)
        chosen = points.points[i]->status == STATUS_WRONG ? points.points[i] : NULL;
    return chosen ? chosen : *points.points;
}

static int by_place(const void *a, const void *b) {
    const point *x = *((const point_list *)a)->points, *y = *((const point_list *)b)->points;
    return (x > y) - (x < y);
}

/* In the order in which the points lie in their array. */
static grouping group_in_order(point_list points, field_set fields) {
    grouping g = group_points(points, fields);
    if (g.count)
        qsort(g.groups, g.count, sizeof *g.groups, by_place);
    return g;
}

static bool is_built_in(const point *p) {
    return !tiles_itself(p);
}

void versions_add(version_bests *v, point_list points) {
    bool (*const kinds[])(const point *) = {tiles_itself, is_built_in};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        autofree point_list some = filter_points(points, kinds[k]);
        grouping g = group_in_order(some, rival_fields() | FIELD(version));
        for (size_t i = 0; i < g.count; i++) {
            v->points = grow(v->points, v->count, sizeof *v->points);
            v->points[v->count++] = lasting_copy(standing_for(g.groups[i]), &v->storage);
        }
        grouping_free(&g);
    }
}

static const point *cell_at(point_list row, point_list column) {
    for (size_t i = 0; i < row.count; i++)
        if (row.points[i]->version == column.points[0]->version)
            return row.points[i];
    return NULL;
}

static void add_row(table *t, point_list row, const grouping *columns) {
    char *cells = describe_rivals(*row.points);
    const point *first = cell_at(row, *columns->groups), *fastest = *row.points;
    for (size_t i = 0; i < columns->count; i++) {
        const point *p = cell_at(row, columns->groups[i]);
        append_text(&cells, "\t", "%s",
                    !p         ? "-"
                    : is_ok(p) ? show_seconds(p->median_s).text
                               : status_names[p->status]);
        if (i && p && is_ok(p) && first && is_ok(first))
            append_text(&cells, " ", "(%.2fx)", first->median_s / p->median_s);
        fastest = p && p->median_s < fastest->median_s ? p : fastest;
    }
    autofree char *leaders = NULL;
    double effect = minimum_effect(fastest->estimated ? BASIS_ESTIMATED : BASIS_PAIRED);
    for (size_t i = 0; i < row.count; i++)
        if (is_ok(row.points[i]) && row.points[i]->median_s <= (1 + effect) * fastest->median_s)
            append_text(&leaders, ", ", "%s", row.points[i]->version);
    table_row(t, "%s\t%s", cells, leaders ? leaders : "none");
    free(cells);
}

static void print_table(point_list points) {
    grouping columns = group_in_order(points, FIELD(version));
    field_set inputs = rival_fields() & ~OF_THE_OPERATOR;
    bool inputs_tell = count_distinct(points, inputs | FIELD(version)) == points.count;
    grouping rows = group_in_order(points, inputs_tell ? inputs : rival_fields());
    autofree char *align = format_text("l"), *heading = format_text("workload");
    for (size_t i = 0; i < columns.count; i++) {
        append_text(&align, "", "r");
        append_text(&heading, "\t", "%s", columns.groups[i].points[0]->version);
    }
    append_text(&align, "", "l");
    table t = {.align = align};
    table_row(&t, "%s\tfastest", heading);
    for (size_t i = 0; i < rows.count; i++)
        add_row(&t, rows.groups[i], &columns);
    printf("\nEach version's best %s time, and its speedup over %s:\n",
           points.points[0]->estimated ? "estimated" : "measured",
           columns.groups->points[0]->version);
    table_print(&t, stdout);
    grouping_free(&rows);
    grouping_free(&columns);
}

static bool has_rival_versions(point_list points) {
    bool own = false, other = false;
    for (size_t i = 0; i < points.count; i++) {
        const point *p = points.points[i];
        own |= tiles_itself(p);
        other |= strcmp(p->version, p->op) != 0;
    }
    return own && other && count_distinct(points, FIELD(version)) > 1;
}

void print_versions(version_bests *v) {
    autofree point_list all = list_points(v->points, v->count);
    grouping kinds = group_points(all, FIELD(estimated));
    for (size_t i = 0; i < kinds.count; i++)
        if (has_rival_versions(kinds.groups[i]))
            print_table(kinds.groups[i]);
    grouping_free(&kinds);
    free(v->points);
    pool_free(&v->storage);
}
