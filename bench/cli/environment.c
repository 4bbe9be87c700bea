#include "bench/cli/environment.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "kernels/model/machine.h"
#include "kernels/model/threads.h"

enum { LEAST_STACK = 2 << 20 };

static const char *stack_setting;
static bool has_finished;

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static bool is_hidden(const char *variable) {
    static const char *const hidden[] = {
        "OMP_PLACES=", "OMP_PROC_BIND=", "GOMP_CPU_AFFINITY=", "KMP_AFFINITY=", "BENCHMARK_",
    };
    for (size_t i = 0; i < sizeof hidden / sizeof *hidden; i++)
        if (starts_with(variable, hidden[i]))
            return true;
    return false;
}

/* Both libraries read the environment in their constructors, where OpenMP also rebinds the process
 * and so loses what taskset allowed. Only .preinit_array runs earlier. */
static void hide_variables(int argc, char **argv, char **variables) {
    (void)argc, (void)argv;
    char **kept = variables;
    for (; *variables; variables++) {
        if (starts_with(*variables, "OMP_STACKSIZE=") || starts_with(*variables, "GOMP_STACKSIZE="))
            stack_setting = strchr(*variables, '=') + 1;
        else if (!is_hidden(*variables))
            *kept++ = *variables;
    }
    *kept = NULL;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_the_libraries)(int, char **,
                                                                char **) = hide_variables;

/* OpenMP exits with 1, our status for a wrong result, when it cannot start a thread. Those that it
 * did start are still there, so that one more cannot start now either. */
static void tell_threads_from_faults(int status, void *unused) {
    (void)unused;
    if (status == EXIT_FAILURE && !has_finished && !tb_try_threads(1)) {
        warning("cannot start the threads; lower --threads or OMP_STACKSIZE, or raise ulimit -u");
        _exit(EXIT_USAGE);
    }
}

void prepare_threads(void) {
    pthread_attr_t defaults;
    size_t stack = tb_stack_bytes(stack_setting);
    if (!pthread_getattr_default_np(&defaults)) {
        if (!stack)
            pthread_attr_getstacksize(&defaults, &stack);
        pthread_attr_setstacksize(&defaults, stack < LEAST_STACK ? LEAST_STACK : stack);
        pthread_setattr_default_np(&defaults);
        pthread_attr_destroy(&defaults);
    }
    omp_set_num_threads((int)tb_min(omp_get_max_threads(), omp_get_num_procs()));
    on_exit(tell_threads_from_faults, NULL);
    tb_machine_keep_fastest(true);
}

int finish(int status) {
    has_finished = true;
    return status;
}
