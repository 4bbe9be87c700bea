#include "bench/cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/environment.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/trial.h"

enum { KEY_PLUGIN = 0x2000 };

static char *repeated_flags;

void repeat_flag(const char *flag, const char *value) {
    char *word = shell_word(value);
    append_text(&repeated_flags, "", " %s %s", flag, word);
    free(word);
}

const char *plugin_flags(void) {
    return repeated_flags ? repeated_flags : "";
}

static void load_plugin(const char *file) {
    int count = 0;
    while (plugin_file(count))
        count++;
    tb_error error;
    die_unless(plugin_load(file, &error), &error);
    if (plugin_file(count))
        repeat_flag("--plugin", file);
}

/* Runs ahead of argp, so that every other option, and --help, knows the plug-ins' names. */
static void load_plugins(int argc, char **argv) {
    static const char joined[] = "--plugin=";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!strcmp(argv[i], "--plugin") && i + 1 < argc)
            load_plugin(argv[++i]);
        else if (!strncmp(argv[i], joined, strlen(joined)))
            load_plugin(argv[i] + strlen(joined));
    }
    tb_error error;
    die_unless(plugins_load_folders(&error), &error);
}

static error_t parse_plugin(int key, char *argument, struct argp_state *state) {
    (void)state;
    if (key != KEY_PLUGIN)
        return ARGP_ERR_UNKNOWN;
    load_plugin(argument); /* new only if the flag was abbreviated */
    return 0;
}

static const struct argp plugin_argp = {
    .options =
        (const struct argp_option[]){
            {"plugin", KEY_PLUGIN, "FILE.so", .group = -2,
             .doc = "Load a plug-in, besides those in TILEBENCH_PLUGIN_PATH; may be repeated"},
            {0}},
    .parser = parse_plugin};

/* Sees what the command's own parser left. */
static error_t parse_leftover(int key, char *argument, struct argp_state *state) {
    if (key == ARGP_KEY_INIT)
        state->err_stream = NULL; /* getopt has named a bad option; argp would add a second line */
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    if (key == ARGP_KEY_ARG)
        die("unexpected argument '%s'; see '%s --help'", argument, state->name);
    return ARGP_ERR_UNKNOWN;
}

void parse_arguments(const struct argp *argp, int argc, char **argv, void *input) {
    const struct argp leftover = {
        .options = (const struct argp_option[]){{.key = 'h', .flags = OPTION_HIDDEN}, {0}},
        .parser = parse_leftover};
    const struct argp_child children[] = {{.argp = argp},          {.argp = &plugin_argp},
                                          {.argp = &ascendc_argp}, {.argp = &cpus_argp},
                                          {.argp = &leftover},     {0}};
    /* Without a parser of its own, this passes `input` on to its first child. */
    const struct argp both = {.options = (const struct argp_option[]){{0}}, .children = children};
    load_plugins(argc, argv);
    if (argp_parse(&both, argc, argv, 0, NULL, input))
        exit(EXIT_USAGE);
    open_projects();
    for (int i = 0; plugin_file(i); i++)
        note_input(plugin_file(i));
}

int64_t number_option(const char *flag, const char *text, int64_t low, int64_t high) {
    int64_t number;
    if (!parse_number(text, &number) || number < low || number > high)
        die("%s '%s' is not a whole number from %" PRId64 " to %" PRId64, flag, text, low, high);
    return number;
}

void require_a_workload(const axes *a) {
    tb_error error;
    die_unless(has_a_workload(a, &error), &error);
}

void require_threads(const configuration *configurations, size_t count) {
    tb_error error;
    die_unless(has_threads_for(configurations, count, &error), &error);
}

void require_ability(const trial *t) {
    die_unless(t->verdict != TRIAL_UNABLE, &t->why_not);
}
