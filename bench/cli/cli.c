#include "bench/cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/files.h"
#include "bench/cli/environment.h"
#include "bench/sources/plugins/load.h"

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
    plugins_load(argc, argv);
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
