#include "bench/report/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/embed.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/report/wording.h"

#define FIGURES "figures"

/* Near the top of every page. A front page without it is somebody else's, and is never replaced. */
#define PAGE_SIGNATURE "Written by tilebench report"

EMBED(stylesheet, "bench/report/markup/style.css");
EMBED(plot_stylesheet, "bench/report/markup/plot.css");

enum { SIGNED_WITHIN = 256 }; /* bytes */
enum { PLOTS_AT_ONCE = 64 };  /* for one gnuplot process */

const char *const format_names[FORMAT_COUNT] = {"svg", "png", "pdf"};
static const char *const terminals[FORMAT_COUNT] = {"svg", "pngcairo", "pdfcairo"};
static const char *const page_names[MARKUP_COUNT] = {"index.html", "report.md"};

/* Runs the command and then the scripts, in a folder; without one, silently. Returns 0
 * for a success, -1 for a failure, or the errno with which it could not start. */
static int run_gnuplot(const char *where, const char *command, const char **scripts, size_t count) {
    /* posix_spawn() can change folder only since glibc 2.29. The scripts are UTF-8. */
    enum { WORDS_OF_ENV = 4 };
    const char *first[] = {"/usr/bin/env",       "-C", where,  "LC_ALL=C.UTF-8", "gnuplot",
                           "--default-settings", "-e", command};
    autofree const char **arguments = allocate(COUNT_OF(first) + count + 1, sizeof *arguments);
    for (size_t i = 0; i < COUNT_OF(first) + count; i++)
        arguments[i] = i < COUNT_OF(first) ? first[i] : scripts[i - COUNT_OF(first)];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= (where ? STDOUT_FILENO : STDERR_FILENO); fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    char **words = (char **)arguments + (where ? 0 : WORDS_OF_ENV);
    pid_t child;
    int status, error = posix_spawnp(&child, *words, &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? error : waitpid(child, &status, 0) == child && status == 0 ? 0 : -1;
}

/* The folder, or the nearest one above it that exists, must take new files. */
static bool check_writable(const char *path, tb_error *error) {
    autofree char *nearest = format_text("%s%s/", *path == '/' ? "" : "./", path);
    while (access(nearest, W_OK | X_OK)) {
        char *slash = memrchr(nearest, '/', strlen(nearest) - 1);
        if (errno != ENOENT || !slash)
            return tb_fail(error, "cannot write a report to '%s': %s; -o takes a writable folder",
                           path, strerror(errno));
        slash[1] = '\0';
    }
    return true;
}

bool folder_check(const folder *f, tb_error *error) {
    for (int i = 0; i < FORMAT_COUNT; i++) {
        int failure =
            f->formats[i] ? run_gnuplot(NULL, textf("set terminal %s", terminals[i]), NULL, 0) : 0;
        if (failure > 0)
            return tb_fail(error,
                           "cannot run gnuplot, which draws the plots: %s; install it (Debian: "
                           "gnuplot-nox) and put it on PATH",
                           strerror(failure));
        if (failure)
            return tb_fail(error,
                           "the gnuplot on PATH cannot draw %s; install one with the %s terminal "
                           "(Debian: gnuplot-nox)",
                           format_names[i], terminals[i]);
    }
    for (int i = 0; i < MARKUP_COUNT; i++) {
        const char *path = textf("%s/%s", f->path, page_names[i]);
        struct stat about;
        if (!stat(path, &about) && about.st_size &&
            !memmem(start_of_file(path).text, SIGNED_WITHIN, PAGE_SIGNATURE,
                    strlen(PAGE_SIGNATURE)))
            return tb_fail(
                error, "'%s' is not part of a tilebench report; move it, or give -o another folder",
                path);
    }
    return check_writable(f->path, error);
}

/* After a failure, pages are written to nowhere, and folder_close() reports it. */
static FILE *create(folder *f, const char *name) {
    FILE *file = NULL;
    autofree char *path = f->failed ? NULL : format_text("%s/%s", f->draft.path, name);
    if (path && make_folders(path, &f->error) && !(file = fopen(path, "we")))
        tb_fail(&f->error, "cannot write '%s': %s", path, strerror(errno));
    f->failed = !file;
    return file ? file : or_die(fopencookie(NULL, "w", (cookie_io_functions_t){0}));
}

static void finish(folder *f, FILE *file) {
    if ((ferror(file) | fclose(file)) && !f->failed)
        f->failed =
            !tb_fail(&f->error, "cannot write the report in '%s': %s", f->path, strerror(errno));
}

void folder_open(folder *f) {
    f->failed = !draft_start(&f->draft, f->path, &f->error);
    FILE *file = create(f, "style.css");
    fputs(stylesheet, file);
    finish(f, file);
}

document page_open(folder *f, const char *name, const char *title, const char *subtitle) {
    document d = {.root = name ? "../" : ""};
    d.out[AS_HTML] = create(f, name ? textf("%s.html", name) : page_names[AS_HTML]);
    d.out[AS_MARKDOWN] = create(f, name ? textf("%s.md", name) : page_names[AS_MARKDOWN]);
    put(&d, "page", title, textf("%s %s", PAGE_SIGNATURE, TB_VERSION), subtitle);
    return d;
}

void page_close(folder *f, document *d) {
    put(d, "/page");
    for (int i = 0; i < MARKUP_COUNT; i++)
        finish(f, d->out[i]);
}

void put_figure(folder *f, document *d, plot *p, const char *name, const char *caption) {
    if (p->series_count > 1 || (p->series_count && p->series->count > 1)) {
        FILE *script = create(f, textf(FIGURES "/%s.gp", name));
        FILE *data = create(f, textf(FIGURES "/%s.dat", name));
        plot_write(p, name, script, data);
        finish(f, script);
        finish(f, data);
        f->scripts = grow(f->scripts, f->script_count, sizeof *f->scripts);
        f->scripts[f->script_count++] = textf("%s.gp", name);

        put(d, "figure", name, textf("%s: %s", p->title, p->subtitle), caption);
        for (int i = FORMAT_SVG + 1; i < FORMAT_COUNT; i++)
            if (f->formats[i])
                put(d, "download", name, format_names[i]);
        put(d, "/figure");
    }
    plot_free(p);
}

/* gnuplot has no way to write a style sheet, so it goes in before the closing tag. */
static bool add_dark_theme(const char *figures, const char *script) {
    static const char gnuplots_end[] = "</svg>\n\n";
    autofree char *path =
        format_text("%s/%.*ssvg", figures, (int)(strlen(script) - strlen("gp")), script);
    FILE *file = fopen(path, "r+e");
    if (!file)
        return false;
    char end[sizeof gnuplots_end] = "";
    fseek(file, -(long)strlen(gnuplots_end), SEEK_END);
    size_t length = fread(end, 1, sizeof end - 1, file);
    const char *tag = strstr(end, "</svg>");
    if (tag && !fseek(file, tag - end - (long)length, SEEK_END))
        fprintf(file, "<style>%s</style></svg>\n", plot_stylesheet);
    return !fclose(file) && tag;
}

static bool draw_plots(const folder *f, const char *format, tb_error *error) {
    const char *figures = textf("%s/" FIGURES, f->draft.path),
               *choice = textf("format = '%s'", format);
    bool drawn = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : drawn) if (f->script_count > PLOTS_AT_ONCE)
    for (size_t i = 0; i < f->script_count; i += PLOTS_AT_ONCE)
        drawn = drawn && !run_gnuplot(figures, choice, f->scripts + i,
                                      tb_min(PLOTS_AT_ONCE, f->script_count - i));
    for (size_t i = 0; drawn && format == format_names[FORMAT_SVG] && i < f->script_count; i++)
        drawn = add_dark_theme(figures, f->scripts[i]);
    return drawn ||
           tb_fail(error, "gnuplot could not draw the plots for '%s' as %s", f->path, format);
}

bool folder_close(folder *f, tb_error *error) {
    *error = f->error;
    bool ok = !f->failed;
    for (int i = 0; ok && i < FORMAT_COUNT; i++)
        ok = !f->formats[i] || draw_plots(f, format_names[i], error);
    ok = ok && draft_publish(&f->draft, error);
    draft_discard(&f->draft);
    free(f->scripts);
    free_texts();
    return ok;
}
