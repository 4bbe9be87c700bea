#include "bench/report/runs.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/compare/winner.h"
#include "bench/report/wording.h"

static const char *label_or_file(const point *p) {
    const char *label = run_text(p->origin, NULL, "label");
    return *label ? label : p->origin->file;
}

static bool starts_another_run(const point *earlier, const point *p, int file_count) {
    return earlier->origin != p->origin && !strcmp(label_or_file(earlier), label_or_file(p)) &&
           (file_count == 1 || earlier->origin->file != p->origin->file ||
            earlier->host != p->host);
}

/* For each point, the last one before it that it may not share a run with, or NULL. */
static const point **find_repeats(const results *r, int file_count) {
    const point **repeated = allocate(r->point_count, sizeof *repeated);
    autofree point_list all = list_points(r->points, r->point_count);
    grouping same =
        group_points(all, fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) | FIELD(estimated));
    for (const point_list *g = same.groups; g < same.groups + same.count; g++) {
        for (size_t i = 1; i < g->count; i++) {
            const point **found = &repeated[g->points[i] - r->points];
            for (size_t j = i; j-- > 0 && !*found;)
                if (starts_another_run(g->points[j], g->points[i], file_count))
                    *found = g->points[j];
        }
    }
    grouping_free(&same);
    return repeated;
}

static named_run *run_for(run_list *list, const point *first, const point *last_repeated) {
    for (size_t i = list->count; i-- > 0;) {
        const point *start = *list->runs[i].points.points;
        if (!strcmp(label_or_file(start), label_or_file(first)) &&
            (!last_repeated || last_repeated < start))
            return &list->runs[i];
    }
    list->runs = grow(list->runs, list->count, sizeof *list->runs);
    list->runs[list->count] = (named_run){0};
    return &list->runs[list->count++];
}

enum { BY_LABEL, BY_HOST, BY_FILE, BY_PLACE };

static const char *name_by(int way, const named_run *run, size_t index) {
    const point *p = *run->points.points;
    const char *label = run_text(p->origin, NULL, "label"), *file = file_text(p->origin->file);
    const char *name = textf("%s", *label ? label : basename(file));
    switch (way) {
    case BY_LABEL: return name;
    case BY_HOST: return join_texts(name, " on ", p->host);
    case BY_FILE: return *label ? textf("%s (%s)", label, file) : file;
    default: return textf("%s (run %zu)", name, index + 1);
    }
}

/* Each run gets the shortest name that no other run would get in the same way. */
static void name_runs(run_list *list) {
    autofree const char **names = allocate(list->count, sizeof *names);
    for (int way = BY_PLACE; way >= BY_LABEL; way--) {
        for (size_t i = 0; i < list->count; i++)
            names[i] = name_by(way, &list->runs[i], i);
        for (size_t i = 0; i < list->count; i++) {
            size_t equal = 0;
            for (size_t j = 0; j < list->count; j++)
                equal += names[i] == names[j];
            if (equal == 1)
                list->runs[i].name = names[i];
        }
    }
}

run_list list_runs(const results *r, int file_count) {
    run_list list = {0};
    autofree const point **repeated = find_repeats(r, file_count);
    for (size_t first = 0, end = 0; first < r->point_count; first = end) {
        const point *last_repeated = NULL;
        for (; end < r->point_count && r->points[end].origin == r->points[first].origin; end++)
            if (repeated[end] && (!last_repeated || repeated[end] > last_repeated))
                last_repeated = repeated[end];
        point_list *points = &run_for(&list, &r->points[first], last_repeated)->points;
        for (size_t i = first; i < end; i++)
            add_point(points, &r->points[i]);
    }
    name_runs(&list);
    for (named_run *run = list.runs; run < list.runs + list.count; run++) {
        run->latest = latest_points(run->points, rival_fields() | fields_with(ROLE_CONFIGURATION));
        run->rivals = group_points(run->latest, rival_fields());
    }
    return list;
}

void run_list_free(run_list *list) {
    for (named_run *run = list->runs; run < list->runs + list->count; run++) {
        free(run->points.points);
        free(run->latest.points);
        grouping_free(&run->rivals);
    }
    free(list->runs);
}
