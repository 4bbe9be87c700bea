#include "bench/results/group.h"

#include <stdlib.h>

#include "bench/base/memory.h"

point_list list_points(const point *points, size_t count) {
    point_list list = {allocate(count, sizeof *list.points), count};
    for (size_t i = 0; i < count; i++)
        list.points[i] = &points[i];
    return list;
}

void add_point(point_list *list, const point *p) {
    list->points = grow(list->points, list->count, sizeof *list->points);
    list->points[list->count++] = p;
}

point_list filter_points(point_list list, bool (*keep)(const point *p)) {
    point_list kept = {allocate(list.count, sizeof *kept.points), 0};
    for (size_t i = 0; i < list.count; i++)
        if (keep(list.points[i]))
            kept.points[kept.count++] = list.points[i];
    return kept;
}

point_list points_like(point_list list, const point *like, field_set fields) {
    point_list kept = {allocate(list.count, sizeof *kept.points), 0};
    for (size_t i = 0; i < list.count; i++)
        if (!point_order(list.points[i], like, fields))
            kept.points[kept.count++] = list.points[i];
    return kept;
}

/* Sorting places in the list, and not the points, lets ties keep their order. */
static int order_places(const void *first, const void *second, void *fields) {
    const point **a = *(const point **const *)first, **b = *(const point **const *)second;
    int order = point_order(*a, *b, *(field_set *)fields);
    return order ? order : (a > b) - (a < b);
}

grouping group_points(point_list list, field_set fields) {
    fields = varying_fields(list, fields);
    autofree const point ***places = allocate(list.count, sizeof *places);
    for (size_t i = 0; i < list.count; i++)
        places[i] = &list.points[i];
    qsort_r(places, list.count, sizeof *places, order_places, &fields);

    grouping g = {.sorted = allocate(list.count, sizeof *g.sorted)};
    for (size_t i = 0; i < list.count; i++) {
        g.sorted[i] = *places[i];
        if (i == 0 || point_order(g.sorted[i - 1], g.sorted[i], fields)) {
            g.groups = grow(g.groups, g.count, sizeof *g.groups);
            g.groups[g.count++] = (point_list){&g.sorted[i], 0};
        }
        g.groups[g.count - 1].count++;
    }
    return g;
}

void grouping_free(grouping *g) {
    free(g->groups);
    free(g->sorted);
    *g = (grouping){0};
}

point_list latest_points(point_list list, field_set fields) {
    grouping g = group_points(list, fields);
    point_list latest = {allocate(g.count, sizeof *latest.points), g.count};
    for (size_t i = 0; i < g.count; i++)
        latest.points[i] = g.groups[i].points[g.groups[i].count - 1];
    grouping_free(&g);
    return latest;
}

field_set fields_apart(const point *a, const point *b, field_set fields) {
    field_set apart = 0;
    if (!point_order(a, b, fields))
        return 0;
    FOR_EACH_FIELD(f, fields) {
        if (point_order(a, b, field_bit(f)))
            apart |= field_bit(f);
    }
    return apart;
}

field_set varying_fields(point_list list, field_set fields) {
    field_set varying = 0;
    for (size_t i = 1; i < list.count; i++)
        varying |= fields_apart(list.points[0], list.points[i], fields & ~varying);
    return varying;
}

size_t count_distinct(point_list list, field_set fields) {
    grouping g = group_points(list, fields);
    size_t count = g.count;
    grouping_free(&g);
    return count;
}

size_t count_status(point_list list, point_status status) {
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += list.points[i]->status == status;
    return count;
}

field_set host_if_needed(point_list list) {
    field_set host = FIELD(host), same = fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION);
    bool needed = varying_fields(list, host) &&
                  count_distinct(list, same | host) > count_distinct(list, same);
    return needed ? host : 0;
}
