/* A report's folder: its files, and the gnuplot that draws into it. Any failure here ends the
 * program with one line. */
#ifndef BENCH_REPORT_FOLDER_H
#define BENCH_REPORT_FOLDER_H

#include "bench/report/document.h"
#include "bench/report/plot.h"

/* Near the top of both pages; a page without it is somebody else's, and is never replaced. */
#define PAGE_SIGNATURE "Written by tilebench report"

enum { FORMAT_SVG, FORMAT_PNG, FORMAT_PDF, FORMAT_COUNT };
extern const char *const format_names[FORMAT_COUNT];

/* Starts with `path` and `formats`. */
typedef struct {
    const char *path;
    bool formats[FORMAT_COUNT];
    const char *draft;
    document page;
    char *texts[MARKUP_COUNT];
    size_t lengths[MARKUP_COUNT];
    char **scripts;
    size_t script_count;
} folder;

/* Changes nothing. Makes sure that gnuplot draws these formats and that the path can be used. */
void folder_check(const folder *f);

/* Makes the folder. An earlier report in it stays until folder_close(). */
void folder_open(folder *f);

/* Saves a plot under a name that starts with `topic`, and puts it on the page. */
void folder_add(folder *f, const plot *p, const char *topic, const char *caption);

/* Draws the plots and saves the pages. */
void folder_close(folder *f);

#endif
