#include "bench/report/plot.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"

EMBED(style_script, "plots/gnuplot/style.gp");
EMBED(frame_script, "plots/gnuplot/frame.gp");
EMBED(lines_script, "plots/gnuplot/lines.gp");
EMBED(ranking_script, "plots/gnuplot/ranking.gp");
EMBED(map_script, "plots/gnuplot/map.gp");

static const struct {
    const char *name, *script, *columns;
} kinds[] = {
    [PLOT_LINES] = {"lines", lines_script, "x value low high"},
    [PLOT_RANKING] = {"ranking", ranking_script, "row value low high"},
    [PLOT_MAP] = {"map", map_script, "column value row -"},
};

/* The room for a text, in Latin letters. */
enum { TITLE_WIDTH = 52, NAME_WIDTH = 44 };

/* An axis does not stretch further than this from a value, to hold its interval. */
static const double WIDEST_INTERVAL = 1.15;

void plot_series(plot *p, const char *name, int style) {
    p->series = grow(p->series, p->series_count, sizeof *p->series);
    p->series[p->series_count++] = (series){.name = name, .style = style};
}

void plot_add(plot *p, datum d) {
    series *last = &p->series[p->series_count - 1];
    last->data = grow(last->data, last->count, sizeof *last->data);
    last->data[last->count++] = d;
}

void plot_mark(plot *p, mark_kind kind, double at, const char *text) {
    p->marks[kind] = grow(p->marks[kind], p->mark_counts[kind], sizeof(mark));
    p->marks[kind][p->mark_counts[kind]++] = (mark){at, text};
}

/* gnuplot would read \U+ as a character, and copy &#x and ]]> into an SVG file as markup. */
static bool needs_a_break_after(const char *c) {
    return !strncmp(c, "\\U+", 3) || !strncmp(c, "&#", 2) || !strncmp(c, "]>", 2);
}

/* Between single quotes gnuplot runs and expands nothing. The text is UTF-8. Returns its width. */
static int write_string(FILE *out, const char *text, int room) {
    int width = 0;
    fputc('\'', out);
    for (const char *c = text; *c; c++) {
        unsigned char byte = *c;
        width += byte >= 0xe3 ? 2 : (byte & 0xc0) != 0x80; /* from U+3000 on, most are wide */
        if (width > room) {
            fputs("…", out);
            break;
        }
        if (!strncmp(c, "\xef\xbf\xbe", 3) || !strncmp(c, "\xef\xbf\xbf", 3)) /* not in XML */
            c += 2;
        else if (byte == '\'')
            fputs("''", out);
        else
            fputc(iscntrl(byte) ? ' ' : byte, out);
        if (needs_a_break_after(c))
            fputs("\u200b", out);
    }
    fputc('\'', out);
    return width;
}

static void write_variable(FILE *out, const char *name, const char *text) {
    fprintf(out, "%s = ", name);
    write_string(out, text, TITLE_WIDTH);
    fputc('\n', out);
}

/* Arrays have a spare element, because gnuplot has no empty ones. */
static void write_marks(FILE *out, const char *name, const mark *marks, size_t count) {
    int widest = 0;
    fprintf(out, "%ss = %zu; array %s_at[%zu]; array %s_text[%zu]\n", name, count, name, count + 1,
            name, count + 1);
    for (size_t i = 1; i <= count; i++) {
        fprintf(out, "%s_at[%zu] = %#.9g; %s_text[%zu] = ", name, i, marks[i - 1].at, name, i);
        int width = write_string(out, marks[i - 1].text, NAME_WIDTH);
        widest = width > widest ? width : widest;
        fputc('\n', out);
    }
    fprintf(out, "%s_letters = %d\n", name, widest);
}

static void write_series(FILE *script, FILE *data, const plot *p) {
    double x_min = INFINITY, x_max = -INFINITY, value_min = INFINITY, value_max = 0;
    double widest = p->ranges ? 1e9 : WIDEST_INTERVAL;
    autofree mark *keys = allocate(p->series_count, sizeof *keys);
    for (size_t i = 0; i < p->series_count; i++) {
        const series *s = &p->series[i];
        keys[i] = (mark){s->style, s->name};
        fputs(i ? "\n\n# " : "# ", data);
        write_string(data, s->name, INT_MAX);
        fprintf(data, "\n# %s\n", kinds[p->kind].columns);
        for (const datum *d = s->data; d < s->data + s->count; d++) {
            fprintf(data, "%.12g %.5g %.5g %.5g\n", d->at, d->value, d->low, d->high);
            x_min = fmin(x_min, d->at);
            x_max = fmax(x_max, d->at);
            value_min = fmin(value_min, fmax(d->low, d->value / widest));
            value_max = fmax(value_max, fmin(d->high, d->value * widest));
        }
    }
    fprintf(script, "x_min = %#.9g; x_max = %#.9g\n", x_min, x_max);
    fprintf(script, "value_min = %#.5g; value_max = %#.5g\n", fmin(value_min, value_max),
            value_max > 0 ? value_max : 1);
    write_marks(script, "key", keys, p->series_count);
}

void plot_write(const plot *p, const char *name, FILE *script, FILE *data) {
    static const char *const mark_names[MARK_KINDS] = {"tick", "row", "note", "guide"};
    fprintf(script, "# A plot of a tilebench report.\n");
    fprintf(script, "# In this folder: gnuplot -e \"format = 'png'\" %s.gp\n\n", name);
    fprintf(script, "name = '%s'; estimated = %d; relative = %d; logarithmic = %d\n", name,
            p->estimated, p->relative, p->logarithmic);
    write_variable(script, "heading", p->title);
    write_variable(script, "subheading", p->subtitle);
    write_variable(script, "x_label", p->x_label);
    write_variable(script, "y_label", p->y_label ? p->y_label : "");
    write_variable(script, "unit", p->relative ? "×" : p->unit ? p->unit : "");
    write_series(script, data, p);
    for (int kind = 0; kind < MARK_KINDS; kind++)
        write_marks(script, mark_names[kind], p->marks[kind], p->mark_counts[kind]);
    fprintf(script, "kind = '%s'\n\n%s\n%s\n%s", kinds[p->kind].name, style_script, frame_script,
            kinds[p->kind].script);
}

void plot_free(plot *p) {
    for (size_t i = 0; i < p->series_count; i++)
        free(p->series[i].data);
    free(p->series);
    for (int kind = 0; kind < MARK_KINDS; kind++)
        free(p->marks[kind]);
}
