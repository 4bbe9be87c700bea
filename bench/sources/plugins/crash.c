#include "bench/sources/plugins/crash.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/sources/plugins/load.h"

static const struct {
    int number;
    const char *name;
} signals[] = {{SIGSEGV, "SIGSEGV"},
               {SIGBUS, "SIGBUS"},
               {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"},
               {SIGABRT, "SIGABRT"}};

/* Written out in advance, because a crash may leave the heap unusable. */
static char *volatile note;

static void say(const char *text) {
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static void on_crash(int number) {
    static atomic_flag speaking = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&speaking)) /* another thread, which ends the program */
        pause();
    say("tilebench: crashed with ");
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == number)
            say(signals[i].name);
    if (note) {
        say(" while ");
        say(note);
    }
    say("\n");
    signal(number, SIG_DFL);
    raise(number);
}

void crash_watch(void) {
    static char stack[1 << 16]; /* for a crash that used up the main thread's own */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &action, NULL);
}

void crash_note(char *activity) {
    char *old = note;
    note = activity;
    free(old);
}

void crash_blame(const char *activity, const workload *w, const configuration *c) {
    if (!plugin_file(0))
        return;
    char *flags = c ? axes_flags(w, c) : NULL;
    crash_note(c ? format_text("%s %s%s", activity, flags, plugin_flags()) : NULL);
    free(flags);
}
