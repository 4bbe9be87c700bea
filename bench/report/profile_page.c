/* The report of a profile: one page. */
#include "bench/report/profile_page.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/report/wording.h"
#include "bench/tune/step_views.h"
#include "tiling/timing.h"

enum { PLOTTED_GROUPS = 12, PLOTTED_LETTERS = 31, LISTED_GROUPS = 500 };

static const char *time_text(double us) {
    return textf("%s", show_us(us).text);
}

/* With spaces, at which a cell can wrap. */
static const char *name_of(const kernel_group *g) {
    char *shapes = listed_shapes(g->inputs), *rest = shapes;
    const char *name =
        join_texts(textf("%.200s", g->type), " ", keep_text(listed_dtypes(g->inputs)));
    for (char *shape; (shape = strsep(&rest, "+"));)
        name = join_texts(name, shape == shapes ? " " : " + ", textf("%s", shape));
    free(shapes);
    return file_text(name);
}

static void put_gains(folder *f, document *d, const analysis *a) {
    plot p = {PLOT_RANKING, "Time that could be won", textf("on %s", file_text(a->target->name)),
              "µs over all calls",

              .estimated = true};
    for (size_t i = 0; i < a->modelled && i < PLOTTED_GROUPS && a->groups[i].gain_us > 0; i++) {
        const group_advice *v = &a->groups[i];
        tensor_list first = {v->group->inputs.items, v->group->inputs.count > 0};
        const char *name =
            textf("%zu. %s %s", i + 1, v->group->type, keep_text(listed_shapes(first)));
        if (strlen(name) > PLOTTED_LETTERS)
            name = textf("%.*s…", PLOTTED_LETTERS - 1, name);
        plot_series(&p, file_text(name), v->op == STREAM ? STYLE_PLAIN : STYLE_GOOD);
        plot_add(&p, (datum){(double)i, v->gain_us, v->gain_us, v->gain_us});
        plot_mark(&p, MARK_NOTE, (double)i, time_text(v->gain_us));
    }
    put_figure(f, d, &p, "gains",
               "The first groups of the table; those that an operator models are green.");
}

static void put_groups(document *d, const analysis *a, size_t first, size_t count,
                       const char *columns) {
    put_table(d, columns, "Kernel", "Calls", "Total", "Bytes", "GB/s", "Of the limit",
              "Estimated gain", "Best tiling, and its estimate", "Why");
    for (size_t i = first; i < first + count && i < first + LISTED_GROUPS; i++) {
        const group_advice *v = &a->groups[i];
        const kernel_group *g = v->group;
        bool has_rate = g->has_shapes && g->median_us > 0;
        put_row(d, textf("%zu. %s", i + 1, name_of(g)), textf("%lld", (long long)g->calls),
                time_text(g->total_us), textf("%s", show_bytes(g->read + g->written).text),
                has_rate ? gbps_text(group_gbps(g)) : "",
                has_rate ? textf("%.0f%%", 100 * v->limit_us / g->median_us) : "",
                v->gain_us > 0 ? time_text(v->gain_us) : "0",
                v->op ? textf("%s: %s; %s to %s, against %s", v->op, keep_text(best_tiling_text(v)),
                              time_text(v->warm_us), time_text(v->estimate_us),
                              time_text(g->median_us))
                      : "",
                keep_text(slowness_text(v, a->target)));
    }
    put(d, "/table");
    if (count > LISTED_GROUPS)
        put(d, "note",
            textf("The first %d of %zu; tilebench profile --json lists all.", LISTED_GROUPS,
                  count));
}

static void put_view(document *d, const analysis *a, const step_view *view) {
    size_t rows = view->rows(a), width = strlen(view->align);
    table t = step_table(view, a, 4 * view->usual_rows);
    char columns[MAX_COLUMNS + 1] = "";
    const char *cells[MAX_COLUMNS];
    put(d, "section", view->name, view->title);
    for (size_t i = 0; i < t.count; i++) {
        size_t column = i % width;
        cells[column] = file_text(t.cells[i]);
        if (i < width)
            columns[i] = view->align[i] == 'l' ? 't' : 'r';
        if (i + 1 == width)
            put_headings(d, columns, cells);
        else if (column + 1 == width)
            put_cells(d, cells);
    }
    put(d, "/table");
    if (rows >= t.count / width)
        put(d, "note",
            textf("The first %zu of %zu; tilebench profile --by %s lists all.", t.count / width - 1,
                  rows, view->name));
    if (view->note)
        put(d, "note", view->note);
    table_print(&t, NULL);
}

void put_profile_report(folder *f, const analysis *a, const char *path) {
    static const char gains[] = "What could be won?", others[] = "What is not modelled?";
    size_t unmodelled = a->profile.count - a->modelled;
    document d = page_open(f, NULL, "profile", file_text(path));
    if (a->modelled)
        put(&d, "link", "gains", gains);
    for (const step_view *view = step_views; view < step_views + STEP_VIEWS; view++)
        if (view->rows(a))
            put(&d, "link", view->name, view->title);
    if (unmodelled)
        put(&d, "link", "others", others);
    put(&d, "body");
    autofree char *span = span_summary(a);
    if (span)
        put(&d, "paragraph", span);
    put(&d, "paragraph", file_text(keep_text(analysis_summary(a))));
    if (!a->profile.has_shapes)
        put(&d, "paragraph",
            textf("This profile has no shapes, so it is ranked by time alone; %s.",
                  HOW_TO_RECORD_SHAPES));
    if (a->modelled) {
        put(&d, "section", "gains", gains);
        put_gains(f, &d, a);
        put(&d, "note", ADVICE_LEGEND);
        put_groups(&d, a, 0, a->modelled, "trrrrbrtt");
    }
    for (const step_view *view = step_views; view < step_views + STEP_VIEWS; view++)
        if (view->rows(a))
            put_view(&d, a, view);
    if (unmodelled) {
        put(&d, "section", "others", others);
        put_groups(&d, a, a->modelled, unmodelled,
                   a->profile.has_shapes ? "trrrrr--t" : "trr------");
    }
    page_close(f, &d);
}
