#include "bench/measure/sweep.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "bench/base/clock.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/measure/forecast.h"
#include "bench/measure/measure.h"
#include "bench/measure/progress.h"
#include "bench/measure/summary.h"
#include "bench/results/describe.h"

/* The points that a resumed file holds, in an order that lets them be found. */
typedef struct {
    field_set identity;
    grouping by_identity;
} archive;

typedef struct {
    size_t present, by_status[STATUS_WRONG + 1];
    int64_t bytes;
    double seconds;
} work_totals;

/* A neighbour can disturb a fraction of a second throughout, so quick workloads get more rounds:
 * for this long each, and for this long in all. */
static const double WORKLOAD_FILL_S = 0.75, SWEEP_FILL_S = 30;

static void start_workload(batch *b, const sweep *s, const workload *work) {
    batch_start(b, work, &s->settings);
    b->fill_s = fmin(WORKLOAD_FILL_S, SWEEP_FILL_S / (double)s->workload_count);
}

static bool fill_archive(archive *a, const sweep *s, const run_writer *w, tb_error *error) {
    for (size_t i = 0; i < w->earlier.point_count; i++)
        if (w->earlier.points[i].estimated != s->settings.estimate)
            return tb_fail(error, "cannot resume '%s': it was made %s --estimate", s->path,
                           s->settings.estimate ? "without" : "with");
    point_list all = list_points(w->earlier.points, w->earlier.point_count);
    a->identity = fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION);
    a->by_identity = group_points(all, a->identity);
    free(all.points);
    return true;
}

static const point *archive_find(const archive *a, const point *p) {
    for (size_t low = 0, high = a->by_identity.count; low < high;) {
        size_t middle = (low + high) / 2;
        const point_list *group = &a->by_identity.groups[middle];
        int order = point_order(p, group->points[0], a->identity);
        if (!order)
            return group->points[group->count - 1];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

/* Plans the configurations that the archive lacks. Returns the points that it has, in a list with
 * room for the rest, which the caller frees. */
static point_list add_missing(batch *b, const sweep *s, const archive *a) {
    configuration_range all =
        configurations_for(s->configurations, s->configuration_count, &b->trial->workload);
    point_list present = {allocate(all.end - all.first, sizeof *present.points), 0};
    for (const configuration *c = all.first; c < all.end; c++) {
        const point *found = NULL;
        if (a->by_identity.count) {
            point wanted = batch_point(b, c);
            found = archive_find(a, &wanted);
        }
        if (found)
            present.points[present.count++] = found;
        else
            batch_add(b, c);
    }
    batch_find_identical(b);
    return present;
}

/* False at a workload that is too large. */
static bool add_up_work(const sweep *s, const archive *a, work_totals *totals, tb_error *error) {
    work_totals o = {0};
    int64_t available = free_memory();
    bool fits = true;
    for (size_t i = 0; fits && i < s->workload_count; i++) {
        batch b;
        start_workload(&b, s, &s->workloads[i]);
        point_list present = add_missing(&b, s, a);
        fits = fits_in_memory(&b, available, error);
        o.present += present.count;
        o.bytes = tb_max(o.bytes, batch_bytes(&b));
        o.seconds += expected_seconds(&b);
        for (size_t e = 0; e < b.count; e++)
            o.by_status[b.entries[e].point.status]++;
        free(present.points);
        batch_free(&b);
    }
    *totals = o;
    return fits;
}

static size_t points_of(const sweep *s) {
    return count_points(s->workloads, s->workload_count, s->configurations, s->configuration_count);
}

static void print_preview(const sweep *s, work_totals o) {
    size_t points = points_of(s), each = s->configuration_count;
    printf("%zu point%s: %zu workload%s", points, plural(points), s->workload_count,
           plural(s->workload_count));
    if (points == s->workload_count * each) /* and else matmuls have their own */
        printf(" of %zu configuration%s", each, plural(each));
    putchar('\n');
    printf("%zu to %s, %zu infeasible, %zu with a faulty plan, %zu already in the file\n",
           o.by_status[STATUS_OK], s->settings.estimate ? "estimate" : "measure",
           o.by_status[STATUS_INFEASIBLE], o.by_status[STATUS_WRONG], o.present);
    printf("memory: %s for the largest workload's operands\n", show_bytes(o.bytes).text);
    printf("time: roughly %s, and more if the machine is noisy\n", show_seconds(o.seconds).text);
    if (s->path)
        printf("run file: %s\n", s->path);
}

bool sweep_preview(const sweep *s, tb_error *error) {
    if (!is_runnable(s->workload_count, s->configurations, s->configuration_count, &s->settings,
                     error))
        return false;
    run_writer w = {0};
    archive a = {0};
    bool ok = (s->mode != OPEN_RESUME || writer_preview(&w, s->path, s->record, error)) &&
              fill_archive(&a, s, &w, error);
    work_totals work;
    if ((ok = ok && add_up_work(s, &a, &work, error)))
        print_preview(s, work);
    grouping_free(&a.by_identity);
    return writer_close(&w) && ok;
}

static bool sweep_workload(const sweep *s, const workload *work, const archive *a, run_writer *w,
                           progress *bar, summary *totals, tb_error *error) {
    batch b;
    start_workload(&b, s, work);
    batch_join(&b, w->run, w->batch++);
    b.on_progress = progress_update;
    b.listener = bar;
    point_list points = add_missing(&b, s, a);

    char *name = describe_workload(&b.blank);
    progress_step(bar, name, s->settings.estimate ? 1 : expected_seconds(&b));
    free(name);
    batch_confirm_estimates(&b);
    batch_measure(&b);
    batch_recheck(&b);

    point_list fresh = {points.points + points.count, b.count};
    for (size_t i = 0; i < b.count; i++)
        points.points[points.count++] = &b.entries[i].point;
    bool written =
        is_stuck(&b) ? tb_fail(error, "%s", b.obstacle.message) : writer_append(w, fresh);
    if (written)
        summary_add(totals, points);
    free(points.points);
    batch_free(&b);
    return written;
}

/* Creating the file claims its name, even against a sweep that starts in the same second. */
static char *create_dated_file(void) {
    char date[32];
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    for (int number = 1;; number++) {
        char *path = number > 1 ? format_text("tilebench-%s-%d.jsonl", date, number)
                                : format_text("tilebench-%s.jsonl", date);
        FILE *file = fopen(path, "wx");
        if (file)
            fclose(file);
        if (file || errno != EEXIST)
            return path;
        free(path);
    }
}

bool sweep_run(const sweep *s, int *status, tb_error *error) {
    if (!is_runnable(s->workload_count, s->configurations, s->configuration_count, &s->settings,
                     error))
        return false;
    /* Estimates need no memory and take even time, so they are not worth planning twice. */
    work_totals left = {0};
    if (!s->settings.estimate && !add_up_work(s, &(archive){0}, &left, error))
        return false;
    run_writer w;
    archive a = {0};
    autofree char *path = s->path ? format_text("%s", s->path) : create_dated_file();
    size_t points = points_of(s);
    json_object_set_new(s->record, "planned_points", json_integer((json_int_t)points));
    bool ok = writer_open(&w, path, s->mode, s->record, error) && fill_archive(&a, s, &w, error);
    if (ok && w.earlier.run_count)
        ok =
            add_up_work(s, &a, &left, error) && writer_expect(&w, s->record, points - left.present);

    progress bar = progress_start(s->workload_count,
                                  s->settings.estimate ? (double)s->workload_count : left.seconds);
    summary totals = summary_start(s->settings.estimate);
    for (size_t i = 0; ok && i < s->workload_count; i++)
        ok = sweep_workload(s, &s->workloads[i], &a, &w, &bar, &totals, error);
    progress_clear(&bar);
    grouping_free(&a.by_identity);
    if (!writer_close(&w) || !ok)
        return false;

    *status = summary_finish(&totals);
    printf("Wrote %s in %s.\n", path, show_seconds(seconds_now() - bar.started).text);
    return *status || totals.points[STATUS_OK] || s->is_shard ||
           tb_fail(error, "no point is feasible; `tilebench plan` with the same axes says why");
}
