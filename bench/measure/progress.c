#include "bench/measure/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bench/base/clock.h"
#include "bench/base/units.h"

enum { BAR = 20 };
static const double BAR_EVERY_S = 0.1, LINE_EVERY_S = 5;

progress progress_start(size_t steps, double total) {
    return (progress){.steps = steps,
                      .total = total,
                      .started = seconds_now(),
                      .terminal = isatty(STDERR_FILENO)};
}

void progress_step(progress *p, const char *name, double work) {
    p->step++;
    p->done += p->current;
    p->current = work;
    snprintf(p->name, sizeof p->name, "%s", name);
    progress_update(p, 0);
}

void progress_update(void *listener, double share) {
    progress *p = listener;
    double now = seconds_now();
    if (p->shown && now - p->shown < (p->terminal ? BAR_EVERY_S : LINE_EVERY_S))
        return;
    p->shown = now;

    double done = p->total > 0 ? (p->done + share * p->current) / p->total : 0;
    char left[48] = "", line[256];
    if (done > 0)
        snprintf(left, sizeof left, "%3.0f%%, %s left, ", 100 * done,
                 show_seconds((now - p->started) * (1 - done) / done).text);
    snprintf(line, sizeof line, "%sworkload %zu of %zu: %s", left, p->step, p->steps, p->name);
    if (!p->terminal) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    /* A line that wraps could not be written over. */
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int room = (size.ws_col > BAR + 4 ? size.ws_col : 80) - BAR - 4;
    fprintf(stderr, "\r[%-*.*s] %.*s\033[K", BAR, (int)(done * BAR), "####################", room,
            line);
}

void progress_clear(const progress *p) {
    if (p->terminal)
        fputs("\r\033[K", stderr);
}
