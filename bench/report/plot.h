/* A plot, and the two files from which gnuplot draws it: its data, and a script that stands alone.
 */
#ifndef BENCH_REPORT_PLOT_H
#define BENCH_REPORT_PLOT_H

#include <stdbool.h>
#include <stdio.h>

/* One for each script in plots/gnuplot. */
typedef enum {
    PLOT_LINES,   /* along a logarithmic x axis */
    PLOT_RANKING, /* a row for each series, which has one datum */
    PLOT_MAP,     /* one series of shares from 0 to 1, in a grid */
} plot_kind;

/* A value and its interval, at a place along the x axis or in a row. In a map, `low` is the row,
 * and a cell without a value has NaN. */
typedef struct {
    double at, value, low, high;
} datum;

/* Styles from 0 are for policies. */
enum { STYLE_LIMIT = -1, STYLE_PLAIN = -2, STYLE_GOOD = -3, STYLE_BAD = -4 };

typedef struct {
    const char *name;
    int style;
    datum *data;
    size_t count;
} series;

typedef enum {
    MARK_TICK,  /* on the x axis */
    MARK_ROW,   /* names a row of a map */
    MARK_NOTE,  /* at the end of a row of a ranking */
    MARK_GUIDE, /* a vertical line */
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
    const char *unit; /* follows the figures on an axis that is not relative; may be NULL */
    bool estimated;
    bool relative;    /* the values are ratios, on an axis that holds 1; otherwise it starts at 0 */
    bool logarithmic; /* the values of lines are on such an axis too */
    bool ranges;      /* the axis holds every interval, however wide */
    series *series;
    size_t series_count;
    mark *marks[MARK_KINDS];
    size_t mark_counts[MARK_KINDS];
} plot;

/* Starts a series, which must get a datum. plot_add() adds to the latest. */
void plot_series(plot *p, const char *name, int style);
void plot_add(plot *p, datum d);
void plot_mark(plot *p, mark_kind kind, double at, const char *text);

/* The plot has a series. Its script reads NAME.dat and draws NAME.svg, .png or .pdf. */
void plot_write(const plot *p, const char *name, FILE *script, FILE *data);

void plot_free(plot *p);

#endif
