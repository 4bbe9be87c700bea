/* The tilebench command: finds the command that was named, and runs it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/environment.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"sweep", sweep_command, "verify and time every configuration, into a run file"},

    {"compare", compare_command, "give verdicts inside one run, or between two"},
    {"report", report_command, "turn run files into a report with plots"},
    {"export", export_command, "write a run as CSV or Google Benchmark JSON"},

    {"plan", plan_command, "show how a policy cuts a tensor; runs nothing"},

    {"check", check_command, "prove a tiling or a kernel sound, or name its fault"},

    {"profile", profile_command, "rank a model's kernels by the time that could be won"},
    {"calibrate", calibrate_command, "fit the cost model to a profile of your chip"},
    {"tune", tune_command, "find the best configuration with little work"},

    {"test", test_command, "run an msopst case file"},
    {"run", run_command, "run an operator on .bin files, against a golden file"},

    {"explain", explain_command, "show where a kernel's time goes, and what to change next"},
    {"trace", trace_command, "write each core's stages as a trace for Perfetto"},

    {"exec", exec_command, "run your own script or tests with no chip, checking every launch"},
    {"cxx", cxx_command, "build a program that launches Ascend C kernels, checked as it runs"},
    {"serve", serve_command, "call an operator for the Python package"},
    {"new", new_command, "start an Ascend C project, or a plug-in for an operator or a policy"},

    {"list", list_command, "list operators, policies, targets or dtypes"},
    {"info", info_command, "describe this machine and this build"},
    {0},
};

static int print_usage(void) {
    puts("Usage: tilebench COMMAND [OPTION...]\n"
         "Benchmarks tilings of tensor operators, and checks and tunes your own Ascend C,\n"
         "with no NPU.\n");
    for (int i = 0; commands[i].name; i++)
        printf("  %-11s%s\n", commands[i].name, commands[i].summary);
    puts("\n'tilebench COMMAND --help' gives an example, and the command's options.");
    return 0;
}

static int dispatch(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[0], "help")) {
        argv[0] = argv[1];
        argv[1] = "--help";
    }
    const char *name = argv[0];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help"))
        return print_usage();
    if (!strcmp(name, "--version"))
        return puts("tilebench " TB_VERSION) < 0;

    char full_name[32];
    autofree char *known = NULL;
    for (int i = 0; commands[i].name; i++) {
        if (!strcasecmp(name, commands[i].name)) {
            snprintf(full_name, sizeof full_name, "tilebench %s", commands[i].name);
            argv[0] = full_name;
            return commands[i].run(argc, argv);
        }
        append_text(&known, " ", "%s", commands[i].name);
    }
    die("unknown command '%s'; the commands are %s", name, known);
}

int main(int argc, char **argv) {
    if (argc < 2)
        die("name a command; 'tilebench --help' lists them");
    prepare_threads();
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout))
        die("cannot write to standard output: %s", strerror(errno));
    return finish(status);
}
