#include "bench/sources/plugins/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "bench/axes/axes.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/plugins/load.h"

enum { POLICY_SECONDS = 1, TICKS_PER_SECOND = 4, MOST_HANGS = 2 };

static const struct {
    int number;
    const char *name;
} signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

static bool guarding;
static pthread_t main_thread;
static char *volatile note; /* written out in advance, because a crash may spoil the heap */
static volatile int64_t ticks_left;

static sigjmp_buf escape;
static volatile sig_atomic_t in_policy, caught;
static volatile double policy_deadline; /* 0 until a tick finds the policy running */

static void print_ending(const char *what, const char *name) {
    const char *parts[] = {"tilebench: ",    what, name, note ? " while " : "",
                           note ? note : "", "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        (void)!write(STDERR_FILENO, parts[i], strlen(parts[i]));
}

static _Noreturn void leave_policy(int number) {
    caught = number;
    siglongjmp(escape, 1);
}

static void on_crash(int number) {
    if (in_policy && pthread_equal(pthread_self(), main_thread))
        leave_policy(number);
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending)) /* another thread, which ends the program */
        pause();
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == number)
            print_ending("crashed with ", signals[i].name);
    signal(number, SIG_DFL);
    raise(number);
}

/* Ticks follow the CPU time of all threads, and a policy is held to that of its own. */
static void on_tick(int number) {
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
    } else if (in_policy) {
        struct timespec used;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
        double now = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
        if (policy_deadline == 0)
            policy_deadline = now + POLICY_SECONDS;
        if (now >= policy_deadline)
            leave_policy(number);
    } else if (ticks_left && !--ticks_left) {
        print_ending("the kernel never returned", "");
        _exit(EXIT_WRONG);
    }
}

void guard_start(void) {
    static char stack[256 << 10]; /* for a plug-in that has used up the main thread's own */
    guarding = true;
    main_thread = pthread_self();
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* With SA_NODEFER there is no mask to restore, which would cost a system call for each plan. */
    struct sigaction action = {.sa_handler = on_crash,
                               .sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &action, NULL);
    action.sa_handler = on_tick;
    sigaction(SIGVTALRM, &action, NULL);
    struct timeval tick = {0, 1000000 / TICKS_PER_SECOND};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

bool is_guarding(void) {
    return guarding;
}

void guard_note(char *activity) {
    char *old = note;
    note = activity;
    free(old);
}

void guard_note_point(const char *activity, const workload *w, const configuration *c) {
    if (!guarding)
        return;
    char *flags = c ? axes_flags(w, c) : NULL;
    guard_note(c ? format_text("%s %s%s", activity, flags, plugin_flags()) : NULL);
    free(flags);
}

void guard_limit(double seconds) {
    ticks_left = (int64_t)(seconds * TICKS_PER_SECOND);
}

const char *guard_policy(const tb_policy *policy, void (*ask)(void *), void *argument,
                         tb_error *what) {
    static const tb_policy **hung; /* each hang takes a second to find, and a sweep asks often */
    static int hang_count;
    int hangs = 0;
    for (int i = 0; i < hang_count; i++)
        hangs += hung[i] == policy;
    if (hangs >= MOST_HANGS) {
        tb_fail(what, "%s hung %d times, and is not asked again", policy->name, MOST_HANGS);
        return "hang";
    }
    if (!sigsetjmp(escape, 0)) {
        policy_deadline = 0;
        in_policy = true;
        ask(argument);
        in_policy = false;
        return NULL;
    }
    in_policy = false;
    if (caught != SIGVTALRM) {
        tb_fail(what, "%s crashed: %s%s", policy->name, strsignal(caught),
                caught == SIGFPE ? ", as from a division by zero" : "");
        return "crash";
    }
    hung = grow(hung, hang_count, sizeof *hung);
    hung[hang_count++] = policy;
    tb_fail(what, "%s did not return within %d s of CPU time", policy->name, POLICY_SECONDS);
    return "hang";
}
