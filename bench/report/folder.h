/* A report's folder: its pages, its plots, and the gnuplot that draws them. The first failure after
 * folder_open() is kept for folder_close().
 *
 *     folder_open(f);
 *     document d = page_open(f, NULL, title, subtitle);
 *     put(&d, "link", id, words);      for each section
 *     put(&d, "body");
 *     put(&d, "section", id, words); ... put_table(&d, ...); ... put_figure(f, &d, ...);
 *     page_close(f, &d);
 *     if (!folder_close(f, &error)) ... */
#ifndef BENCH_REPORT_FOLDER_H
#define BENCH_REPORT_FOLDER_H

#include "bench/report/document.h"
#include "bench/report/draft.h"
#include "bench/report/plot.h"

enum { FORMAT_SVG, FORMAT_PNG, FORMAT_PDF, FORMAT_COUNT };
extern const char *const format_names[FORMAT_COUNT];

/* Starts with `path` and `formats`. */
typedef struct {
    const char *path;
    bool formats[FORMAT_COUNT];
    draft draft;
    bool failed;
    tb_error error;
    const char **scripts;
    size_t script_count;
} folder;

/* Changes no file. Makes sure that gnuplot draws these formats and that the path can be used. */
bool folder_check(const folder *f, tb_error *error);

/* Makes the folder. An earlier report in it stays until folder_close(). */
void folder_open(folder *f);

/* `name` is "FOLDER/PAGE", or NULL for the front page. */
document page_open(folder *f, const char *name, const char *title, const char *subtitle);
void page_close(folder *f, document *d);

/* Saves a plot under a unique slug and shows it on the page, unless it is one dot or none.
 * Frees it. */
void put_figure(folder *f, document *d, plot *p, const char *name, const char *caption);

/* Draws the plots, puts the report in place, and frees the texts of wording.h. */
bool folder_close(folder *f, tb_error *error);

#endif
