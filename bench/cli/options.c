#include "bench/cli/options.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/cli/cli.h"

axis_value single_value(axis_id axis, const char *text) {
    axes a = {0};
    tb_error error;
    if (!axis_parse(&a, axis, text, &error))
        die("%s", error.message);
    if (a.lists[axis].count != 1)
        die("--%s '%s' names %d values; give one", axis_name(axis), text, a.lists[axis].count);
    axis_value value = a.lists[axis].values[0];
    axes_free(&a);
    return value;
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
