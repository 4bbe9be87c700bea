#include "bench/report/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/report/draft.h"

#define FIGURES "figures"

const char *const format_names[FORMAT_COUNT] = {"svg", "png", "pdf"};
static const char *const terminals[FORMAT_COUNT] = {"svg", "pngcairo", "pdfcairo"};
static const char *const page_names[MARKUP_COUNT] = {"index.html", "report.md"};

/* Runs the command and then the scripts, in a folder; without one, silently. */
static bool run_gnuplot(const char *where, char *command, char **scripts, size_t count) {
    char *first[] = {"gnuplot", "--default-settings", "-e", command};
    char **arguments = allocate(COUNT_OF(first) + count + 1, sizeof *arguments);
    for (size_t i = 0; i < COUNT_OF(first) + count; i++)
        arguments[i] = i < COUNT_OF(first) ? first[i] : scripts[i - COUNT_OF(first)];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= (where ? STDOUT_FILENO : STDERR_FILENO); fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (where)
        posix_spawn_file_actions_addchdir_np(&actions, where);
    setenv("LC_ALL", "C.UTF-8", true); /* the scripts are UTF-8, whatever the user's locale */
    pid_t child;
    int status, error = posix_spawnp(&child, "gnuplot", &actions, NULL, arguments, environ);
    if (error)
        die("cannot run gnuplot, which draws the plots: %s; install it (Debian: gnuplot-nox) and "
            "put it on PATH",
            strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    free(arguments);
    free(command);
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool is_signed(const char *path, const char *signature) {
    char start[256] = "";
    FILE *file = fopen(path, "r");
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return strstr(start, signature);
}

/* The folder, or the nearest one above it that exists, must take new files. */
static void check_writable(const char *path) {
    char *nearest = format_text("%s%s/", *path == '/' ? "" : "./", path);
    while (access(nearest, W_OK | X_OK)) {
        char *slash = memrchr(nearest, '/', strlen(nearest) - 1);
        if (errno != ENOENT || !slash)
            die("cannot write a report to '%s': %s; -o takes a writable folder", path,
                strerror(errno));
        slash[1] = '\0';
    }
    free(nearest);
}

void folder_check(const folder *f) {
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (f->formats[i] &&
            !run_gnuplot(NULL, format_text("set terminal %s", terminals[i]), NULL, 0))
            die("the gnuplot on PATH cannot draw %s; install one with the %s terminal (Debian: "
                "gnuplot-nox)",
                format_names[i], terminals[i]);
    check_writable(f->path);
    for (int i = 0; i < MARKUP_COUNT; i++) {
        char *path = format_text("%s/%s", f->path, page_names[i]);
        struct stat about;
        if (!stat(path, &about) && about.st_size && !is_signed(path, PAGE_SIGNATURE))
            die("'%s' is not part of a tilebench report; move it, or give -o another folder", path);
        free(path);
    }
}

void folder_open(folder *f) {
    f->draft = draft_start(f->path);
    for (int i = 0; i < MARKUP_COUNT; i++)
        if (!(f->page.out[i] = open_memstream(&f->texts[i], &f->lengths[i])))
            die("out of memory");
}

static FILE *create(const folder *f, const char *name, const char *ending) {
    char *path = format_text("%s/%s%s", f->draft, name, ending);
    make_folders(path);
    FILE *file = fopen(path, "w");
    if (!file)
        die("cannot write '%s': %s", path, strerror(errno));
    free(path);
    return file;
}

static void finish(const folder *f, FILE *file) {
    if (ferror(file) || fclose(file))
        die("cannot write the report in '%s': %s", f->path, strerror(errno));
}

void folder_add(folder *f, const plot *p, const char *topic, const char *caption) {
    char *link = format_text(FIGURES "/%03zu-%s", f->script_count + 1, topic);
    const char *name = link + sizeof FIGURES;
    FILE *script = create(f, link, ".gp"), *data = create(f, link, ".dat");
    plot_write(p, name, script, data);
    finish(f, script);
    finish(f, data);
    f->scripts = grow(f->scripts, f->script_count, sizeof *f->scripts);
    f->scripts[f->script_count++] = format_text("%s.gp", name);

    char *description = format_text("%s: %s", p->title, p->subtitle);
    put(&f->page, "figure", link, description, caption);
    for (int i = FORMAT_SVG + 1; i < FORMAT_COUNT; i++)
        if (f->formats[i])
            put(&f->page, "download", link, format_names[i]);
    put(&f->page, "/figure");
    free(description);
    free(link);
}

void folder_close(folder *f) {
    char *figures = format_text("%s/" FIGURES, f->draft);
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (f->formats[i] && f->script_count &&
            !run_gnuplot(figures, format_text("format = '%s'", format_names[i]), f->scripts,
                         f->script_count))
            die("gnuplot could not draw the plots for '%s' as %s", f->path, format_names[i]);
    free(figures);
    for (size_t i = 0; i < f->script_count; i++)
        free(f->scripts[i]);
    free(f->scripts);

    for (int i = 0; i < MARKUP_COUNT; i++) {
        finish(f, f->page.out[i]);
        FILE *page = create(f, page_names[i], "");
        fwrite(f->texts[i], 1, f->lengths[i], page);
        finish(f, page);
        free(f->texts[i]);
    }
    draft_publish();
}
