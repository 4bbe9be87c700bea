#include "bench/trial/guard.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "bench/base/memory.h"

enum { TICK_SECONDS = 1 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGVTALRM};
static struct sigaction earlier[COUNT_OF(signals)];
static stack_t earlier_stack;

static sigjmp_buf escape;
static volatile sig_atomic_t in_policy, ticks, caught;

static void on_signal(int number) {
    if (number == SIGVTALRM && (!in_policy || ++ticks < 2))
        return;
    if (!in_policy) { /* not the policy's doing */
        signal(number, SIG_DFL);
        raise(number);
    }
    caught = number;
    siglongjmp(escape, 1);
}

void guard_start(void) {
    static char stack[256 << 10]; /* for a policy that has used up its own */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &earlier_stack);
    /* With SA_NODEFER there is no mask to restore, which would cost a system call for each plan. */
    struct sigaction action = {.sa_handler = on_signal,
                               .sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, &earlier[i]);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{TICK_SECONDS, 0}, {TICK_SECONDS, 0}}, NULL);
}

void guard_stop(void) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
    sigaltstack(&earlier_stack, NULL);
}

policy_outcome guarded_plan(const tb_footprint *footprint, const tb_tiling *tiling, tb_plan *plan,
                            tb_error *why_not) {
    tb_share *const shares = plan->shares;
    if (!sigsetjmp(escape, 0)) {
        ticks = 0;
        in_policy = true;
        bool planned = tb_plan_make(footprint, tiling, plan, why_not);
        in_policy = false;
        return planned ? POLICY_PLANNED : POLICY_REFUSED;
    }
    in_policy = false;
    *plan = (tb_plan){.shares = shares};
    const char *name = tiling->policy->name;
    if (caught == SIGVTALRM) {
        tb_fail(why_not, "%s did not return within %d s of CPU time", name, TICK_SECONDS);
        return POLICY_HUNG;
    }
    tb_fail(why_not, "%s crashed: %s%s", name, strsignal(caught),
            caught == SIGFPE ? ", as from a division by zero" : "");
    return POLICY_CRASHED;
}
