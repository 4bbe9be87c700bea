/* tilebench export: a run file in another program's format. */
#include <strings.h>

#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/report/export.h"

typedef struct {
    results results;
    void (*write)(const results *r, FILE *out);
} options;

enum { KEY_FORMAT = 256 };

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    options *o = state->input;
    if (key == ARGP_KEY_ARGS) { /* argp gives the options first */
        o->results = load_runs(state->argv + state->next, state->argc - state->next);
    } else if (key == KEY_FORMAT) {
        const char *format = trim(argument);
        if (strcasecmp(format, "csv") != 0 && strcasecmp(format, "gbench") != 0)
            die("--format '%s' is unknown; choose csv or gbench", format);
        o->write = strcasecmp(format, "csv") ? export_gbench : export_csv;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options = (const struct argp_option[]){{"format", KEY_FORMAT, "FORMAT",
                                             .doc = "csv (the default), or gbench for Google "
                                                    "Benchmark's JSON"},
                                            {0}},
    .parser = parse_option,
    .args_doc = "RUN.jsonl...",
    .doc = "Writes runs to standard output, for a spreadsheet, pandas or compare.py."};

int export_command(int argc, char **argv) {
    options o = {.write = export_csv};
    parse_arguments(&argp, argc, argv, &o);
    if (!o.results.point_count)
        die("name a run file to export");
    o.write(&o.results, stdout);
    results_free(&o.results);
    return 0;
}
