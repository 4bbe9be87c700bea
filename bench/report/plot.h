/* A plot, and the two files from which gnuplot draws it: its data, and a script that stands alone.
 */
#ifndef BENCH_REPORT_PLOT_H
#define BENCH_REPORT_PLOT_H

#include <stdbool.h>
#include <stdio.h>

/* One for each script in plots/gnuplot. */
typedef enum { PLOT_LINES, PLOT_BARS, PLOT_DOTS, PLOT_HEAT_MAP } plot_kind;

/* A value, at a place along the x axis or in a row. In a heat map, `low` is the row instead. */
typedef struct {
    double at, value, low, high;
} datum;

/* Styles from 0 are for policies, and dashes from 0 for runs. */
enum { STYLE_LIMIT = -1 };

typedef struct {
    const char *name;
    const char *run; /* "" unless several are overlaid */
    int style, dash;
    datum *data;
    size_t count;
} series;

typedef enum {
    MARK_TICK,  /* on the x axis */
    MARK_ROW,   /* names a row */
    MARK_EMPTY, /* says why a row has no value */
    MARK_GUIDE, /* a vertical line */
    MARK_SHADE, /* shades all to its right */
    MARK_RUN,   /* names a run in the legend, at its dash */
    MARK_KINDS
} mark_kind;

typedef struct {
    double at;
    const char *text;
} mark;

/* Borrows its texts. */
typedef struct {
    plot_kind kind;
    const char *title, *subtitle, *x_label, *y_label;
    bool estimated;
    series *series;
    size_t series_count;
    mark *marks[MARK_KINDS];
    size_t mark_counts[MARK_KINDS];
} plot;

/* The first line of every script. */
#define SCRIPT_SIGNATURE "# A plot of a tilebench report.\n"

/* Adds a datum to the last series if that is `to`, by style and dash, or else to a new one. The
 * series of one style must follow each other. */
void plot_add(plot *p, series to, datum d);
void plot_mark(plot *p, mark_kind kind, double at, const char *text);

/* The plot has a datum. Its script reads NAME.dat and draws NAME.svg, .png or .pdf. */
void plot_write(const plot *p, const char *name, FILE *script, FILE *data);

void plot_free(plot *p);

#endif
