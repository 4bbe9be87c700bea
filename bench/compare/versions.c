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

const point *version_cell(const version_grid *g, size_t row, size_t column) {
    point_list points = g->rows.groups[row];
    for (size_t i = 0; i < points.count; i++)
        if (points.points[i]->version == version_heading(g, column))
            return points.points[i];
    return NULL;
}

char *describe_version_cell(const version_grid *g, size_t row, size_t column) {
    const point *p = version_cell(g, row, column), *first = version_cell(g, row, 0);
    char *text = format_text("%s", !p         ? "-"
                                   : is_ok(p) ? show_seconds(p->median_s).text
                                              : status_names[p->status]);
    if (column && p && is_ok(p) && first && is_ok(first))
        append_text(&text, " ", "(%.2fx)", first->median_s / p->median_s);
    return text;
}

double fastest_version_seconds(point_list row) {
    double seconds = INFINITY;
    for (size_t i = 0; i < row.count; i++)
        seconds = fmin(seconds, row.points[i]->median_s);
    return seconds;
}

char *list_fastest_versions(point_list row) {
    char *leaders = NULL;
    double effect = minimum_effect(row.points[0]->estimated ? BASIS_ESTIMATED : BASIS_PAIRED);
    double near_enough = (1 + effect) * fastest_version_seconds(row);
    for (size_t i = 0; i < row.count; i++)
        if (is_ok(row.points[i]) && row.points[i]->median_s <= near_enough)
            append_text(&leaders, ", ", "%s", row.points[i]->version);
    return leaders ? leaders : format_text("none");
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

void show_versions(version_bests *v, void (*show)(const version_grid *g, void *context),
                   void *context) {
    autofree point_list all = list_points(v->points, v->count);
    grouping kinds = group_points(all, FIELD(estimated));
    for (const point_list *points = kinds.groups; points < kinds.groups + kinds.count; points++) {
        if (!has_rival_versions(*points))
            continue;
        field_set inputs = rival_fields() & ~OF_THE_OPERATOR;
        bool inputs_tell = count_distinct(*points, inputs | FIELD(version)) == points->count;
        version_grid g = {group_in_order(*points, inputs_tell ? inputs : rival_fields()),
                          group_in_order(*points, FIELD(version)), points->points[0]->estimated};
        show(&g, context);
        grouping_free(&g.rows);
        grouping_free(&g.columns);
    }
    grouping_free(&kinds);
    free(v->points);
    pool_free(&v->storage);
}

static void print_table(const version_grid *g, void *out) {
    autofree char *align = format_text("l"), *heading = format_text("workload");
    for (size_t i = 0; i < g->columns.count; i++) {
        append_text(&align, "", "r");
        append_text(&heading, "\t", "%s", version_heading(g, i));
    }
    append_text(&align, "", "l");
    table t = {.align = align};
    table_row(&t, "%s\tfastest", heading);
    for (size_t row = 0; row < g->rows.count; row++) {
        autofree char *cells = describe_rivals(*g->rows.groups[row].points);
        autofree char *leaders = list_fastest_versions(g->rows.groups[row]);
        for (size_t column = 0; column < g->columns.count; column++) {
            autofree char *cell = describe_version_cell(g, row, column);
            append_text(&cells, "\t", "%s", cell);
        }
        table_row(&t, "%s\t%s", cells, leaders);
    }
    fprintf(out, "\nEach version's best %s time, and its speedup over %s:\n",
            g->estimated ? "estimated" : "measured", version_heading(g, 0));
    table_print(&t, out);
}

void print_versions(version_bests *v) {
    show_versions(v, print_table, stdout);
}
