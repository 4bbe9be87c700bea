#include "bench/cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"

enum { KEY_ATOL = 0x900, KEY_RTOL, KEY_CHECKED };

static error_t parse_criterion(int key, char *argument, struct argp_state *state) {
    criteria *c = state->input;
    switch (key) {
    case KEY_ATOL: c->absolute = amount_option("--atol", argument, INFINITY); return 0;
    case KEY_RTOL: c->relative = amount_option("--rtol", argument, INFINITY); return 0;
    case KEY_CHECKED: c->checked = true; return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

const struct argp criteria_argp = {
    .options =
        (const struct argp_option[]){
            {"atol", KEY_ATOL, "X", .doc = "Allow this absolute error, in place of the operator's"},
            {"rtol", KEY_RTOL, "X",
             .doc = "Likewise this share of the expected value, on top of it"},
            {"checked", KEY_CHECKED, .doc = "Run every kernel under checked execution too"},
            {0}},
    .parser = parse_criterion};

char *judging_flags(const criteria *c) {
    char *flags = format_text("%s", plugin_flags());
    if (!isnan(c->absolute))
        append_text(&flags, "", " --atol %.15g", c->absolute);
    if (!isnan(c->relative))
        append_text(&flags, "", " --rtol %.15g", c->relative);
    return flags;
}

double amount_option(const char *flag, const char *text, double most) {
    char *end;
    double amount = strtod(text, &end);
    if (end == text || end[strspn(end, " \t\r\n")] || !isfinite(amount) || amount < 0)
        die("%s '%s' is not a finite number from 0 up", flag, text);
    if (amount > most)
        die("%s '%s' is more than %g", flag, text, most);
    return amount;
}

void refuse_timing_axes(const axes *a) {
    if (a->given[AXIS_CACHE] || a->given[AXIS_PIN])
        die("--%s is for commands that time a call, and this one does not",
            axis_name(a->given[AXIS_CACHE] ? AXIS_CACHE : AXIS_PIN));
}

void require_output(const char *flag, const char *path) {
    tb_error error;
    die_unless(check_output(flag, path, &error), &error);
    file_start start = start_of_file(path);
    const char *record = strstr(start.text, "\"record\"");
    int matched = 0;
    if (record && sscanf(record, "\"record\" : \"run\"%n", &matched) >= 0 && matched)
        die("%s %s would overwrite a run file; name another file", flag, path);
}

results load_runs(char *const *paths, int count) {
    results r = {0};
    tb_error error;
    die_unless(results_load(&r, paths, count, &error), &error);
    require_separate_stdout();
    return r;
}

void require_separate_stdout(void) {
    tb_error error;
    die_unless(check_not_input("the output to", "/dev/stdout", &error), &error);
}
