/* tilebench report: run files as a page with plots. */
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/cli/profile_options.h"
#include "bench/report/pages.h"
#include "bench/report/profile_page.h"

typedef struct {
    folder folder;
    char **paths;
    int path_count, detail;
    const char *target;
} options;

enum { KEY_FORMAT = 256, KEY_DETAIL, KEY_TARGET };

static void parse_formats(char *list, bool *formats) {
    for (char *name; (name = strsep(&list, ","));) {
        name = trim(name);
        int format = 0;
        while (format < FORMAT_COUNT && strcasecmp(name, format_names[format]) != 0)
            format++;
        if (format == FORMAT_COUNT)
            die("--format '%s' is not a format of plots; choose from svg, png, pdf", name);
        formats[format] = true;
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    options *o = state->input;
    switch (key) {
    case 'o': o->folder.path = argument; return 0;
    case KEY_FORMAT: parse_formats(argument, o->folder.formats); return 0;
    case KEY_TARGET: o->target = argument; return 0;
    case KEY_DETAIL:
        o->detail = (int)number_option("--detail", argument, 0, MAX_WORKLOADS);
        return 0;
    case ARGP_KEY_ARG:
        o->paths = grow(o->paths, o->path_count, sizeof *o->paths);
        o->paths[o->path_count++] = argument;
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "DIR", .doc = "write here, in place of any earlier report"},
            {"format", KEY_FORMAT, "LIST",
             .doc = "besides SVG, draw each plot as png, pdf or both"},
            {"detail", KEY_DETAIL, "N",
             .doc = "plot only N workloads of each operator (default: all)"},
            {"target", KEY_TARGET, "CHIP",
             .doc = "of a profile; without it, guessed from the file"},
            {0}},
    .parser = parse_option,
    .args_doc = "RUN.jsonl... -o DIR\nPROFILE.csv... -o DIR",
    .doc =
        "Writes DIR/index.html and DIR/report.md, with a page for each workload. Given an old run "
        "and a new one, it leads with what changed."};

static void report_runs(options *o) {
    survey s = survey_of(load_runs(o->paths, o->path_count), o->path_count, o->detail);
    folder_open(&o->folder);
    put_report(&o->folder, &s);
    survey_free(&s);
}

static void report_profile(options *o) {
    axes owner = {0};
    analysis a;
    const tb_target *chip = o->target ? chip_option(&owner, o->target) : NULL;
    analyse_profile(&a, load_profile(o->paths, o->path_count), chip);
    folder_open(&o->folder);
    put_profile_report(&o->folder, &a, o->paths[0]);
    analysis_free(&a);
    axes_free(&owner);
}

int report_command(int argc, char **argv) {
    options o = {.folder = {.path = "", .formats[FORMAT_SVG] = true}, .detail = MAX_WORKLOADS};
    parse_arguments(&argp, argc, argv, &o);
    if (!o.path_count)
        die("name a run file: tilebench report RUN.jsonl... -o DIR");
    if (!*o.folder.path)
        die("name a folder for the report with -o DIR");
    tb_error error;
    die_unless(folder_check(&o.folder, &error), &error);

    int profiles = 0;
    for (int i = 0; i < o.path_count; i++)
        profiles += is_profile(o.paths[i]);
    if (profiles && profiles < o.path_count)
        die("a profile is reported by itself, without run files");
    if (o.target && !profiles)
        die("--target goes only with a profile; a run file names its own");
    (profiles ? report_profile : report_runs)(&o);
    die_unless(folder_close(&o.folder, &error), &error);
    printf("%s%sindex.html\n", o.folder.path, strchr(o.folder.path, '\0')[-1] == '/' ? "" : "/");
    free(o.paths);
    return 0;
}
