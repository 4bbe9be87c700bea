/* The program's own signal handlers come back afterwards. */
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "kernels/ascendc/program.h"

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGVTALRM};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

static pthread_mutex_t device = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction before[SIGNAL_COUNT];
static sigjmp_buf escape;
static pthread_t runner;
static timer_t timer;
static struct itimerspec limit;

static void restore_handlers(void) {
    for (int i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &before[i], NULL);
}

static void on_signal(int number) {
    if (pthread_equal(pthread_self(), runner))
        siglongjmp(escape, number);
    restore_handlers(); /* another thread has crashed, and will do so again */
}

void tb_restart_time_limit(void) {
    timer_settime(timer, 0, &limit, NULL);
}

static void describe(int number, const char *what, tb_diagnostic *found) {
    bool endless = number == SIGVTALRM;
    *found = (tb_diagnostic){
        .fault = {endless ? "endless-loop" : "crash", .core = -1},
        .hint = endless ? "if it is only slow, give exec a --time-limit, or build with "
                          "-DTILEBENCH_SECONDS=N"
                        : NULL};
    tb_fail(&found->fault.detail, "%s %s", what,
            endless            ? "runs out of time"
            : number == SIGFPE ? "divides an integer by zero"
            : number == SIGILL ? "reaches an illegal instruction"
                               : "uses a bad address");
}

bool tb_run_guarded(const char *what, void (*run)(void *context), void *context, double seconds,
                    tb_diagnostic *found) {
    pthread_mutex_lock(&device);
    runner = pthread_self();
    limit.it_value = (struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    event._sigev_un._tid = gettid();
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    for (int i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, &before[i]);
    int number = sigsetjmp(escape, true);
    if (number) {
        describe(number, what, found);
    } else {
        tb_restart_time_limit();
        run(context);
    }
    tb_follow_lines(NULL);
    timer_delete(timer);
    restore_handlers();
    pthread_mutex_unlock(&device);
    return !number;
}
