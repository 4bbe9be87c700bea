/* Lists of points, and their division into groups that agree on some fields.
 *
 *     point_list all = list_points(r.points, r.point_count);
 *     grouping workloads = group_points(all, fields_with(ROLE_WORKLOAD));
 *     for each of workloads.groups ...
 *     grouping_free(&workloads);
 *     free(all.points); */
#ifndef BENCH_RESULTS_GROUP_H
#define BENCH_RESULTS_GROUP_H

#include "bench/results/point.h"

typedef struct {
    const point **points;
    size_t count;
} point_list;

typedef struct {
    point_list *groups; /* in the order of point_order(); each keeps its points' order */
    size_t count;
    const point **sorted; /* what the groups point into */
} grouping;

/* The caller frees the `points` of the lists that these four return. */
point_list list_points(const point *points, size_t count);
point_list filter_points(point_list list, bool (*keep)(const point *p));

/* Those that agree with `like` on these fields. */
point_list points_like(point_list list, const point *like, field_set fields);

/* Of points that agree on these fields, only the last. */
point_list latest_points(point_list list, field_set fields);

/* For a list that starts as {0} and only ever grows this way. */
void add_point(point_list *list, const point *p);

/* The fields may be any of the workload, the configuration or the origin, `status` and
 * `estimated`. */
grouping group_points(point_list list, field_set fields);
void grouping_free(grouping *g);

/* Those of these fields on which the points do not all agree. */
field_set varying_fields(point_list list, field_set fields);
field_set fields_apart(const point *a, const point *b, field_set fields);

size_t count_distinct(point_list list, field_set fields);
size_t count_status(point_list list, point_status status);

/* The host field, if some point was measured on several hosts. Otherwise it should not keep points
 * from matching: a job array's shards land on other hosts each time. */
field_set host_if_needed(point_list list);

#endif
