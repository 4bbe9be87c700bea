/* Launches from a user's own program, whose tensors are whatever it has from aclrtMalloc. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "kernels/acl/allocations.h"
#include "kernels/machine/launch.h"
#include "kernels/machine/runtime.h"
#include "tiling/target.h"

enum { SOUND, FAULTY, NOT_RUN, REMEMBERED_WARNINGS = 64 };

typedef char tensor_name[40];

/* Launches take turns, as on one device. */
static pthread_mutex_t device = PTHREAD_MUTEX_INITIALIZER;
static const tb_ac_program_launch *running;

static void enter(uint8_t *const *addresses, void *context) {
    (void)addresses;
    struct itimerval limit = {
        .it_value = {(time_t)running->seconds, (suseconds_t)(fmod(running->seconds, 1) * 1e6)}};
    setitimer(ITIMER_VIRTUAL, &limit, NULL);
    running->kernel(context);
}

static void report(const tb_ac_program_launch *program, int status, tb_diagnostic d) {
    char core[24] = "", text[2048];
    if (d.fault.core >= 0)
        snprintf(core, sizeof core, "core %d: ", d.fault.core);
    if (!d.site.file)
        d.site = (tb_site){program->file, program->line};
    snprintf(text, sizeof text, "%s:%d: %s[%s]: %s%s%s%s", d.site.file, d.site.line,
             status ? "error" : "warning", d.fault.name, core, d.fault.detail.message,
             d.hint ? "\n  hint: " : "", d.hint ? d.hint : "");
    program->report(text, status);
}

/* A program may launch one kernel many times. */
static bool is_new(tb_site site) {
    static tb_site seen[REMEMBERED_WARNINGS];
    for (tb_site *s = seen; s < seen + REMEMBERED_WARNINGS; s++) {
        if (s->file == site.file && s->line == site.line)
            break;
        if (!s->file) {
            *s = site;
            return true;
        }
    }
    return false;
}

static void on_signal(int number) {
    bool endless = number == SIGVTALRM;
    tb_diagnostic d = {.fault = {endless ? "endless-loop" : "crash", .core = -1},
                       .hint =
                           endless ? "if it is only slow, build with -DTILEBENCH_SECONDS=N" : NULL};
    tb_launch_position(&d.site, &d.fault.core);
    tb_fail(&d.fault.detail, "at or after this line, the kernel %s",
            endless            ? "runs out of time"
            : number == SIGFPE ? "divides an integer by zero"
            : number == SIGILL ? "reaches an illegal instruction"
                               : "uses a bad address");
    report(running, FAULTY, d);
}

/* The program's own handlers and timer come back afterwards. */
static bool run_guarded(const tb_launch *launch, tb_launch_result *result) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGVTALRM};
    enum { COUNT = sizeof numbers / sizeof *numbers };
    struct sigaction before[COUNT];
    struct itimerval timer;
    getitimer(ITIMER_VIRTUAL, &timer);
    for (int i = 0; i < COUNT; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal}, &before[i]);
    bool sound = tb_launch_run(launch, result);
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
    for (int i = 0; i < COUNT; i++)
        sigaction(numbers[i], &before[i], NULL);
    return sound;
}

static void run(const tb_ac_program_launch *program, const tb_target *target,
                const tb_global *globals, int count) {
    tb_launch launch = {enter,
                        program->context,
                        globals,
                        count,
                        .cores = (int)tb_max(tb_min(program->cores, INT32_MAX), -1),
                        .tiling_key = program->tiling_key,
                        .target = target,
                        .mode = TB_LAUNCH_CHECKED};
    tb_launch_result result;
    pthread_mutex_lock(&device);
    running = program;
    bool sound = run_guarded(&launch, &result);
    for (int i = 0; i < result.warning_count; i++)
        if (is_new(result.warnings[i].site))
            report(program, SOUND, result.warnings[i]);
    if (!sound)
        report(program, result.found.could_not_run ? NOT_RUN : FAULTY, result.found);
    pthread_mutex_unlock(&device);
}

void tb_ac_launch(const tb_ac_program_launch *program) {
    const tb_target *target = tb_chip_find(program->target);
    size_t count;
    tb_allocation *allocations = tb_list_allocations(&count);
    tb_global *globals = calloc(count + 1, sizeof *globals);
    tensor_name *names = calloc(count + 1, sizeof *names);
    if (target && allocations && globals && names) {
        for (size_t i = 0; i < count; i++) {
            snprintf(names[i], sizeof *names, "allocation %zu", allocations[i].number);
            globals[i] = (tb_global){names[i], TB_GLOBAL_INPUT, TB_U8, allocations[i].data,
                                     (int64_t)allocations[i].bytes};
        }
        run(program, target, globals, (int)count);
    } else {
        program->report(target ? "tilebench: no memory to check a launch"
                               : "tilebench: TILEBENCH_TARGET names no chip",
                        NOT_RUN);
    }
    free(names);
    free(globals);
    free(allocations);
}
