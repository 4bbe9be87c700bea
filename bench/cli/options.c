#include "bench/cli/options.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/plugins/load.h"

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

void refuse_overwriting(const char *flag, const char *output, const char *input) {
    struct stat a, b;
    if (input && !stat(output, &a) && !stat(input, &b) && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        die("%s %s would overwrite the input %s; name another file", flag, output, input);
}

void require_writable(const char *path) {
    struct stat status;
    if (!stat(path, &status)) {
        if (S_ISDIR(status.st_mode) || access(path, W_OK))
            die("cannot write %s: %s", path, strerror(S_ISDIR(status.st_mode) ? EISDIR : errno));
        return;
    }
    int probe = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (probe < 0)
        die("cannot write %s: %s", path, strerror(errno));
    close(probe);
    unlink(path);
}

void require_output(const char *flag, const char *path) {
    require_writable(path);
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    char start[4096] = "";
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    const char *record = strstr(start, "\"record\"");
    int matched = 0;
    if (record && sscanf(record, "\"record\" : \"run\"%n", &matched) >= 0 && matched)
        die("%s %s would overwrite a run file; name another file", flag, path);
}
