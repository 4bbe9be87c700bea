/* tilebench report: run files as a page with plots. */
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/report/pages.h"
#include "bench/report/profile_page.h"

static void parse_formats(const option_row *row, char *list) {
    for (char *name; (name = strsep(&list, ","));) {
        name = trim(name);
        int format = 0;
        while (format < FORMAT_COUNT && strcasecmp(name, format_names[format]) != 0)
            format++;
        if (format == FORMAT_COUNT)
            die("--format '%s' is not a format of plots; choose from svg, png, pdf", name);
        ((folder *)row->context)->formats[format] = true;
    }
}

static void report_runs(folder *f, word_list files, size_t detail) {
    survey s = survey_of(load_runs(files.items, (int)files.count), (int)files.count, detail);
    folder_open(f);
    put_report(f, &s);
    survey_free(&s);
}

static void report_profile(folder *f, word_list files, const char *target) {
    axes owner = {0};
    const tb_target *chip = chip_option(&owner, target);
    analysis a;
    analyse_profile(&a, load_profile(files), chip);
    folder_open(f);
    put_profile_report(f, &a, *files.items);
    analysis_free(&a);
    axes_free(&owner);
}

int report_command(int argc, char **argv) {
    folder f = {.formats[FORMAT_SVG] = true};
    char *output = "", *target = NULL;
    size_t detail = MAX_WORKLOADS, profiles = 0;
    add_options(
        {"output", "DIR", "write here, in place of any earlier report", 'o', .text = &output},
        {"format", "LIST", "besides SVG, draw each plot as png, pdf or both", .take = parse_formats,
         .context = &f},
        {"detail", "N", "plot only N workloads of each operator (default: all)",
         NUMBER_IN(detail, 0, MAX_WORKLOADS)},
        {"target", "CHIP", "of a profile; without it, guessed from the file", .text = &target});
    word_list files = parse_arguments(
        argc, argv, "RUN.jsonl... -o DIR\nPROFILE.csv... -o DIR", argc,
        "Writes DIR/index.html and DIR/report.md, with a page for each workload. Given an old run "
        "and a new one, it leads with what changed.");
    if (!files.count)
        die("name a run file: tilebench report RUN.jsonl... -o DIR");
    if (!*output)
        die("name a folder for the report with -o DIR");
    f.path = output;
    tb_error error;
    die_unless(folder_check(&f, &error), &error);

    for (size_t i = 0; i < files.count; i++)
        profiles += is_profile(files.items[i]);
    if (profiles && profiles < files.count)
        die("a profile is reported by itself, without run files");
    if (target && !profiles)
        die("--target goes only with a profile; a run file names its own");
    if (profiles)
        report_profile(&f, files, target);
    else
        report_runs(&f, files, detail);
    die_unless(folder_close(&f, &error), &error);
    printf("%s%sindex.html\n", output, strchr(output, '\0')[-1] == '/' ? "" : "/");
    return 0;
}
