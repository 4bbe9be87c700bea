#include "kernels/model/threads.h"

#include <ctype.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tilebench/policy.h"

size_t tb_stack_bytes(const char *setting) {
    static const char UNITS[] = "bkmg", BLANKS[] = " \t";
    if (!setting)
        return 0;
    char *end;
    size_t number = strtoul(setting, &end, 10);
    end += strspn(end, BLANKS);
    const char *unit = strchr(UNITS, *end ? tolower((unsigned char)*end++) : 'k');
    if (!unit || end[strspn(end, BLANKS)])
        return 0;
    int shift = 10 * (int)(unit - UNITS);
    return number > SIZE_MAX >> shift ? 0 : number << shift;
}

static void *wait_for_the_rest(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

int tb_try_threads(int count) {
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t stack = tb_stack_bytes(getenv("OMP_STACKSIZE"));
    if (stack || (stack = tb_stack_bytes(getenv("GOMP_STACKSIZE"))))
        pthread_attr_setstacksize(&attributes, stack);

    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    int started = 0;
    while (threads && started < count &&
           !pthread_create(&threads[started], &attributes, wait_for_the_rest, &gate))
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
    free(threads);
    return started;
}

int tb_team_that_starts(int wanted) {
    /* OpenMP keeps a team for each thread that calls it. */
    static _Thread_local int proved = 1;
    static _Thread_local bool refused;
    if (wanted > proved && !refused) {
        int started = tb_try_threads(wanted - 1);
        refused = started < wanted - 1;
        /* Near the system's limit, leave the program room for threads of its own. */
        int safe = refused ? (int)tb_min(1 + started / 2, omp_get_num_procs()) : wanted;
        proved = (int)tb_max(proved, safe);
    }
    return (int)tb_min(wanted, proved);
}
