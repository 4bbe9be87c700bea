#include "bench/report/survey.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/results/describe.h"

const char *adopt(survey *s, char *text) {
    const char *kept = pool_text(&s->texts, text ? text : "");
    free(text);
    return kept;
}

const char *say(survey *s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        die("out of memory");
    va_end(arguments);
    return adopt(s, text);
}

const char *counted(survey *s, size_t count, const char *noun) {
    return say(s, "%zu %s%s", count, noun, plural(count));
}

const char *say_gbps(survey *s, double gbps) {
    return say(s, gbps < 1 ? "%.2g" : gbps < 10 ? "%.2f" : gbps < 100 ? "%.1f" : "%.0f", gbps);
}

const char *say_workload(survey *s, const point *p) {
    const char *conditions = adopt(s, describe_fields(p, s->conditions[p->estimated]));
    return say(s, "%s%s%s", adopt(s, describe_workload(p)), *conditions ? ", " : "", conditions);
}

const char *say_contest(survey *s, const point *p) {
    return s->runs.count > 1 ? say(s, "%s in %s", say_workload(s, p), p->host) : say_workload(s, p);
}

const char *say_choices(survey *s, const point *p) {
    return adopt(s, describe_fields(p, s->choices[p->estimated]));
}

const point *best_staged(point_list list) {
    point_list staged = points_like(list, &(point){.path = "staged"}, FIELD(path));
    const point *best = best_point(staged);
    free(staged.points);
    return best ? best : best_point(list);
}

static bool share_a_base_name(char *const *paths, int count) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            if (!strcmp(basename(paths[i]), basename(paths[j])))
                return true;
    return false;
}

static const char *name_of_run(survey *s, const point *p, bool with_folder, bool with_host) {
    json_t *file = text_to_json(with_folder ? p->origin->file : basename(p->origin->file));
    const char *label = run_text(p->origin, NULL, "label");
    const char *name = say(s, "%s", *label ? label : json_string_value(file));
    json_decref(file);
    return with_host && *p->host ? say(s, "%s on %s", name, p->host) : name;
}

static void name_runs(survey *s, point_list all, bool with_folder) {
    bool with_host = varying_fields(all, FIELD(host));
    const char *name = NULL;
    point last = {0};
    for (point *p = s->results.points; p < s->results.points + all.count; p++) {
        if (!name || p->origin != last.origin || p->host != last.host) {
            last = *p;
            name = name_of_run(s, p, with_folder, with_host);
        }
        p->host = name;
    }
}

static int by_first_point(const void *a, const void *b) {
    const point *x = ((const point_list *)a)->points[0], *y = ((const point_list *)b)->points[0];
    return (x > y) - (x < y);
}

static contest_list hold_contests(point_list points, grouping *groups) {
    *groups = group_points(points, contest_fields());
    contest *contests = allocate(groups->count, sizeof *contests);
    for (size_t i = 0; i < groups->count; i++)
        contests[i] = (contest){groups->groups[i], find_winner(groups->groups[i])};
    return (contest_list){contests, groups->count};
}

/* The field, unless its value follows from the others'. */
static field_set unless_implied(point_list list, field_set one, field_set others) {
    return count_distinct(list, one | others) > count_distinct(list, others) ? one : 0;
}

static void choose_fields(survey *s, point_list points, bool estimated) {
    field_set varying = varying_fields(points, fields_with(ROLE_CONFIGURATION));
    field_set threads = FIELD(threads), cores = FIELD(cores), ub = FIELD(ub);
    s->conditions[estimated] = (varying & contest_fields()) | (estimated ? FIELD(target) : 0);
    s->choices[estimated] = FIELD(policy) | FIELD(tile) | cores |
                            (varying & ~contest_fields() & ~threads & ~ub) |
                            unless_implied(points, threads, cores | contest_fields()) |
                            unless_implied(points, ub, contest_fields());
}

void survey_load(survey *s, char *const *paths, int count) {
    results_load(&s->results, paths, count);
    point_list all = list_points(s->results.points, s->results.point_count);
    name_runs(s, all, share_a_base_name(paths, count));
    s->points = latest_points(all, contest_fields() | fields_with(ROLE_CONFIGURATION));
    free(all.points);

    s->measured = points_like(s->points, &(point){.estimated = false}, FIELD(estimated));
    s->estimated = points_like(s->points, &(point){.estimated = true}, FIELD(estimated));
    s->runs = group_points(s->points, FIELD(host));
    qsort(s->runs.groups, s->runs.count, sizeof *s->runs.groups, by_first_point);
    s->policies = group_points(s->points, FIELD(policy));
    s->contests = hold_contests(s->measured, &s->groups[0]);
    s->estimates = hold_contests(s->estimated, &s->groups[1]);
    choose_fields(s, s->measured, false);
    choose_fields(s, s->estimated, true);
}

void survey_free(survey *s) {
    free((void *)s->contests.contests);
    free((void *)s->estimates.contests);
    grouping_free(&s->groups[0]);
    grouping_free(&s->groups[1]);
    grouping_free(&s->runs);
    grouping_free(&s->policies);
    free(s->points.points);
    free(s->measured.points);
    free(s->estimated.points);
    pool_free(&s->texts);
    results_free(&s->results);
}
