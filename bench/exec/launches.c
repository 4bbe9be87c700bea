#include "bench/exec/launches.h"

#include <dirent.h>
#include <inttypes.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/exec/lines.h"
#include "bench/sources/ascendc/launch.h"
#include "tiling/target.h"

static int by_kernel(const void *first, const void *second) {
    const tb_launch_record *a = first, *b = second;
    int order = strcmp(a->is.kernel, b->is.kernel);
    return order ? order : (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

launch_list read_journal(const char *folder) {
    launch_list l = {0};
    struct dirent **entries = NULL;
    for (int i = scandir(folder, &entries, NULL, NULL); i-- > 0; free(entries[i])) {
        size_t size = 0;
        autofree char *path = format_text("%s/%s", folder, entries[i]->d_name);
        autofree char *bytes = read_text(path, &size);
        if (!strcmp(entries[i]->d_name, TB_JOURNAL_LINES))
            l.lines = bytes, bytes = NULL;
        if (!bytes || size != sizeof *l.each)
            continue;
        l.each = grow(l.each, l.count, sizeof *l.each);
        const tb_launch_record *r = memcpy(&l.each[l.count++], bytes, size);
        l.faults += r->faults;
        l.unable += r->unable;
    }
    free(entries);
    if (l.count)
        qsort(l.each, l.count, sizeof *l.each, by_kernel);
    return l;
}

static void describe_missed(char **text, const char *kernel, const word_list *lines) {
    enum { MOST_SHOWN = 8 };
    if (!lines->count)
        return;
    append_text(text, "", "%s never ran", kernel);
    for (size_t i = 0; i < lines->count && i < MOST_SHOWN; i++)
        append_text(text, i ? ", " : " ", "%s", basename(lines->items[i]));
    append_text(text, "", lines->count > MOST_SHOWN ? " and %zu more\n" : "\n",
                lines->count - MOST_SHOWN);
}

void print_launches(const launch_list *l, FILE *out) {
    if (!l->count) {
        fputs("tilebench: no kernel was launched\n", out);
        return;
    }
    table t = {.align = "llrrrr"};
    autofree char *missed = NULL;
    table_row(&t, "kernel\ttarget\tlaunches\tfaults\tlines never run\testimated us");
    for (const tb_launch_record *r = l->each, *end = r + l->count; r < end;) {
        tb_launch_record sum = {.is = r->is};
        for (; r < end && !strcmp(r->is.kernel, sum.is.kernel); r++)
            tb_add_launches(&sum, r);
        autofree char *time =
            sum.estimate_us ? format_text("%.1f", sum.estimate_us) : format_text("-");
        autowords word_list lines = {0};
        autofree char *line_count = l->lines && list_lines_not_run(l->lines, sum.is.kernel, &lines)
                                        ? format_text("%zu", lines.count)
                                        : format_text("-");
        describe_missed(&missed, sum.is.kernel, &lines);
        table_row(&t, "%s\t%s\t%" PRId64 "\t%" PRId64 "%s\t%s\t%s", sum.is.kernel,
                  *sum.is.target ? sum.is.target : "-", sum.calls, sum.faults,
                  sum.unable ? " (could not run)" : "", line_count, time);
    }
    fputc('\n', out);
    table_print(&t, out);
    if (missed)
        fputs(missed, out);
}

static void set_tensors(point *p, const tb_launch_identity *is, pool *storage) {
    char *dtypes = NULL, *shapes = NULL;
    bool one_dtype = true, one_shape = true;
    p->dtype = tb_dtype_name(is->tensor_count ? is->tensors->dtype : TB_U8);
    p->rank = is->tensors->rank;
    memcpy(p->shape, is->tensors->shape, sizeof p->shape);
    for (int i = 0; i < is->tensor_count; i++) {
        append_text(&dtypes, "+", "%s", tb_dtype_name(is->tensors[i].dtype));
        for (int d = 0; d < tb_max(is->tensors[i].rank, 1); d++)
            append_text(&shapes, d ? "x" : "+", "%" PRId64,
                        is->tensors[i].rank ? is->tensors[i].shape[d] : 1);
        one_dtype &= is->tensors[i].dtype == is->tensors->dtype;
        one_shape &= !memcmp(is->tensors[i].shape, p->shape, sizeof p->shape);
    }
    p->dtypes = one_dtype ? "" : pool_text(storage, dtypes);
    p->shapes = one_shape ? "" : pool_text(storage, shapes);
    free(dtypes);
    free(shapes);
}

/* Its configuration is the chip. The block dim is an outcome, so that runs which differ in it can
 * be compared. */
static point point_of(const tb_launch_record *r, const run_writer *w, pool *storage) {
    const tb_target *target = tb_chip_find(r->is.target);
    bool is_sound = !r->faults && !r->unable;
    point p = {
        .run = json_string_value(json_object_get(w->run, "id")),
        .host = json_string_value(json_object_get(json_object_get(w->run, "machine"), "host")),
        .op = r->is.kernel,
        .layout = "contiguous",
        .out_dtype = "",
        .attrs = r->is.attrs,
        .target = target->name,
        .ub = target->ub_bytes,
        .cores = target->cores,
        .policy = OWN_POLICY,
        .tile = "auto",
        .threads = 1,
        .buffers = 2,
        .path = "staged",
        .store_choice = "auto",
        .store = "auto",
        .cache = "warm",
        .pin = "compact",
        .isa = "",
        .set = "",
        .status = is_sound    ? STATUS_OK
                  : r->faults ? STATUS_WRONG
                              : STATUS_INFEASIBLE,
        .reason = r->reason,
        .bytes = r->is.counts.bytes_in + r->is.counts.bytes_out,
        .counts =
            count_launch(&r->is.counts, r->is.cores, &(tb_tiling){target, .cores = target->cores}),
        .estimated = true,
        .calibrated = r->calibrated,
        .estimate_us = r->estimate_us / (double)r->calls,
        .estimate_warm_us = r->warm_us / (double)r->calls,
        .estimate_flushed_us = r->flushed_us / (double)r->calls,
        .calls = r->calls,
        .bottleneck = r->bottleneck};
    set_tensors(&p, &r->is, storage);
    return p;
}

/* Launches on tensors of the same sizes are told apart by their order. */
static void number_repeats(point_list points, pool *storage) {
    grouping alike = group_points(points, fields_with(ROLE_WORKLOAD) | FIELD(target));
    for (const point_list *g = alike.groups; g < alike.groups + alike.count; g++) {
        for (size_t i = 1; i < g->count; i++) {
            point *p = (point *)g->points[i];
            p->attrs = pool_take(
                storage, format_text("%s%slaunch=%zu", p->attrs, *p->attrs ? "," : "", i + 1));
        }
    }
    grouping_free(&alike);
}

bool write_launches(const launch_list *l, run_writer *w) {
    pool storage = {0};
    point *points = pool_allocate(&storage, l->count + 1, sizeof *points);
    size_t count = 0;
    for (const tb_launch_record *r = l->each; r < l->each + l->count; r++) {
        if (!r->calls)
            continue;
        points[count] = point_of(r, w, &storage);
        points[count].batch = (int64_t)count;
        count++;
    }
    point_list list = list_points(points, count);
    number_repeats(list, &storage);
    bool written = writer_append(w, list);
    free(list.points);
    pool_free(&storage);
    return written;
}
