#include "bench/exec/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/memory.h"

void restore_environment(void) {
    FILE *original = fopen("/proc/self/environ", "re");
    autofree char *entry = NULL;
    for (size_t room = 0; original && getdelim(&entry, &room, '\0', original) > 0;) {
        char *value = entry;
        strsep(&value, "=");
        if (value)
            setenv(entry, value, false);
    }
    if (original)
        fclose(original);
}

bool run_child(char *const *command, int *status, tb_error *error) {
    static const int passed[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                 SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD};
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaddset(&awaited, passed[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int failure = posix_spawnp(&child, *command, NULL, &attributes, command, environ), ending = 0;
    posix_spawnattr_destroy(&attributes);
    if (failure)
        return tb_fail(error, "cannot run '%s': %s", *command, strerror(failure));
    /* A terminal's signals reach the child by themselves. Ours stay blocked while we sum up. */
    for (siginfo_t info; !waitpid(child, &ending, WNOHANG);)
        if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    *status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    return true;
}
