#include "bench/sources/plugins/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "bench/axes/axes.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/plugins/load.h"
#include "kernels/model/team.h"

enum { POLICY_SECONDS = 1, MOST_HANGS = 2 };
static const double TICK_S = 0.25;

static const struct {
    int number;
    const char *name;
} signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

static bool guarding;
static pthread_t main_thread;
static char *volatile note; /* written out in advance, because a crash may spoil the heap */
static _Atomic double run_limit;
static atomic_uint runs, policy_calls, hung_call;

static sigjmp_buf escape;
static volatile sig_atomic_t in_policy, caught;

static void print_ending(const char *what, const char *name) {
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending)) /* another thread, which ends the program */
        pause();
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
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == number)
            print_ending("crashed with ", signals[i].name);
    signal(number, SIG_DFL);
    raise(number);
}

static void on_hang(int number) {
    if (in_policy && policy_calls == hung_call)
        leave_policy(number);
}

static void on_exit_call(int status, void *unused) {
    (void)unused;
    if (in_policy || (note && !status)) {
        print_ending("a plug-in called exit()", "");
        _exit(EXIT_WRONG);
    }
}

/* The CPU time that a clock has gained since the last tick. If that is next to none, its threads
 * are blocked, and the whole tick counts. A busy machine or a debugger thus brings no limit nearer.
 */
static double seconds_spent(clockid_t clock, double *last) {
    struct timespec used;
    clock_gettime(clock, &used);
    double now = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec, spent = now - *last;
    *last = now;
    return spent < TICK_S / 1000 ? TICK_S : spent;
}

static void *watch(void *unused) {
    clockid_t main_clock;
    pthread_getcpuclockid(main_thread, &main_clock);
    double main_cpu = 0, all_cpu = 0, in_call = 0, in_run = 0;
    for (unsigned call = 0, run = 0;; call = policy_calls, run = runs) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(TICK_S * 1e9)}, NULL);
        in_call += seconds_spent(main_clock, &main_cpu);
        in_run += seconds_spent(CLOCK_PROCESS_CPUTIME_ID, &all_cpu);
        in_call = in_policy && call == policy_calls ? in_call : 0;
        in_run = run == runs ? in_run : 0;
        if (in_call >= POLICY_SECONDS) {
            hung_call = call;
            pthread_kill(main_thread, SIGVTALRM);
        }
        if (run_limit > 0 && in_run > run_limit && run == runs) {
            print_ending("the kernel never returned", "");
            _exit(EXIT_WRONG);
        }
    }
    return unused;
}

void guard_start(void) {
    static char stack[256 << 10]; /* for a plug-in that has used up the main thread's own */
    if (guarding)
        return;
    guarding = true;
    main_thread = pthread_self();
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* With SA_NODEFER there is no mask to restore, which would cost a system call for each plan. */
    struct sigaction action = {.sa_handler = on_crash,
                               .sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &action, NULL);
    action.sa_handler = on_hang;
    sigaction(SIGVTALRM, &action, NULL);
    /* A thread in exit() uses up a handler. One that found none could end the program with 0. */
    for (int i = 0; i < TB_MAX_THREADS; i++)
        on_exit(on_exit_call, NULL);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch, NULL))
        die("cannot start a thread to watch the plug-ins");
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
    runs++;
    run_limit = seconds;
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
        policy_calls++;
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
    tb_fail(what, "%s did not return within %d s", policy->name, POLICY_SECONDS);
    return "hang";
}
