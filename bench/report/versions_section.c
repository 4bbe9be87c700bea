/* Which version is the fastest? A table and a plot of versions by workloads. */
#include <math.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/compare/versions.h"
#include "bench/report/pages.h"
#include "bench/report/wording.h"

enum { MAX_VERSIONS = MAX_COLUMNS - 2 };

/* A map has little room for a heading, so it leaves out the words that all begin with. */
static size_t shared_words(const version_grid *g) {
    const char *first = version_heading(g, 0);
    size_t length = strlen(first);
    for (size_t i = 1; i < g->columns.count; i++)
        while (strncmp(first, version_heading(g, i), length) != 0)
            length--;
    while (length && !strchr("_-/ ", first[length - 1]))
        length--;
    return length;
}

static void put_map(report *r, const version_grid *g, size_t columns) {
    plot p = {PLOT_MAP, "Versions by workloads", "each at its best",
              "percent of the speed of the row's fastest", .estimated = g->estimated};
    size_t rows = tb_min(g->rows.count, MAX_SHAPES);
    const point *names[MAX_SHAPES];
    plot_series(&p, "version", STYLE_PLAIN);
    for (size_t i = 0; i < rows; i++) {
        size_t row = i ? i * (g->rows.count - 1) / (rows - 1) : 0;
        names[i] = *g->rows.groups[row].points;
        for (size_t column = 0; column < columns; column++) {
            const point *cell = version_cell(g, row, column);
            double share = cell && is_ok(cell)
                               ? fastest_version_seconds(g->rows.groups[row]) / cell->median_s
                               : NAN;
            plot_add(&p, (datum){(double)column, share, (double)i, 0});
        }
    }
    for (size_t i = 0; i < rows; i++)
        plot_mark(&p, MARK_ROW, (double)i, short_name_among((point_list){names, rows}, i));
    for (size_t column = 0; column < columns; column++)
        plot_mark(&p, MARK_TICK, (double)column, version_heading(g, column) + shared_words(g));
    put_figure(r->folder, &r->page, &p, g->estimated ? "estimated-versions" : "versions",
               rows < g->rows.count ? textf("%zu of %zu workloads.", rows, g->rows.count) : "");
}

static void put_grid(const version_grid *g, void *context) {
    report *r = context;
    size_t columns = tb_min(g->columns.count, MAX_VERSIONS);
    const char *cells[MAX_COLUMNS] = {"Workload"};
    for (size_t column = 0; column < columns; column++)
        cells[1 + column] = version_heading(g, column);
    cells[1 + columns] = "Fastest";
    put(&r->page, "paragraph",
        textf("Each version's best %s time, and its speedup over %s.%s",
              g->estimated ? "estimated" : "measured", version_heading(g, 0),
              columns < g->columns.count
                  ? textf(" The first %zu of %zu versions.", columns, g->columns.count)
                  : ""));
    put(&r->page, "side-by-side");
    put_map(r, g, columns);
    put_headings(&r->page, textf("n%.*st", (int)columns, "rrrrrrrrrr"), cells);
    for (size_t row = 0; row < g->rows.count; row++) {
        cells[0] = keep_text(describe_rivals(*g->rows.groups[row].points));
        for (size_t column = 0; column < columns; column++)
            cells[1 + column] = keep_text(describe_version_cell(g, row, column));
        cells[1 + columns] = keep_text(list_fastest_versions(g->rows.groups[row]));
        put_cells(&r->page, cells);
    }
    put(&r->page, "/table");
    put(&r->page, "/side-by-side");
}

static void show_grids(const survey *s, void (*show)(const version_grid *g, void *context),
                       void *context) {
    version_bests bests = {0};
    for (const subject *w = s->subjects; w < s->subjects + s->subject_count; w++)
        versions_add(&bests, w->findings->ranking.points);
    show_versions(&bests, show, context);
}

static void note_grid(const version_grid *g, void *found) {
    *(bool *)found = g->rows.count;
}

bool has_versions(const survey *s) {
    bool found = false;
    show_grids(s, note_grid, &found);
    return found;
}

void put_versions(report *r) {
    show_grids(r->survey, put_grid, r);
}
