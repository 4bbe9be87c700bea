/* The worker's half: runs tasks, and leaves word of where one ended it. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/base/memory.h"
#include "bench/worker/mailbox.h"
#include "kernels/machine/launch.h"

static worker *self;
static _Thread_local sigjmp_buf *escape; /* of an inner task */
static int exit_status;

/* The process is about to end, so it matters little if one of these calls fails. */
__attribute__((noinline)) static _Noreturn void leave_last_words(int cause) {
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken))
        pause();
    alarm(1);
    last_words *words = &self->mailbox->last_words;
    *words = (last_words){cause, .core = -1};
    tb_site site = {0};
    tb_launch_position(&site, &words->core);
    words->last_call = (tb_site){worker_text(self, site.file), site.line};
    const tb_launch_result *so_far = tb_launch_so_far();
    if (so_far && so_far->fault_count) {
        words->earlier = so_far->faults[0];
        worker_keep_texts(self, &words->earlier);
    }
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES), exact = 0;
    for (int i = 0; i < count; i++) {
        Dl_info info;
        struct link_map *object;
        if (!dladdr1(frames[i], &info, (void **)&object, RTLD_DL_LINKMAP))
            continue;
        /* A return address lies after its call. The one after a signal's trampoline, which is the
         * first outside this program, is the instruction itself. */
        snprintf(words->frames[i].object, sizeof words->frames[i].object, "%s", object->l_name);
        words->frames[i].offset = (uintptr_t)frames[i] - object->l_addr - (i != exact);
        exact = !exact && i > 1 && *object->l_name && cause > 0 ? i + 1 : exact;
    }
    words->frame_count = count;
    _exit(exit_status);
}

static void on_signal(int number) {
    if (number == TIME_IS_UP && self->mailbox->expired_step != self->mailbox->step)
        return;
    if (escape)
        siglongjmp(*escape, number);
    leave_last_words(number);
}

static void on_exit_call(int status, void *unused) {
    exit_status = status;
    if (!escape)
        leave_last_words(CALLED_EXIT);
    on_exit(on_exit_call, unused);
    siglongjmp(*escape, CALLED_EXIT);
}

static void catch_endings(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, TIME_IS_UP};
    static char stack[1 << 17]; /* for code that has used up its own */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* With SA_NODEFER there is no mask to restore, which would cost an inner task a system call. */
    struct sigaction action = {.sa_handler = on_signal,
                               .sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    /* These are the command's to answer, and the worker ends with it. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    on_exit(on_exit_call, NULL);
    backtrace(&(void *){0}, 1); /* loads the unwinder, which a signal handler cannot */
}

bool run_inner_task(worker *w, const task *t, tb_diagnostic *found) {
    mailbox *m = w->mailbox;
    sigjmp_buf here, *outer = escape;
    double outer_seconds = m->seconds;
    int cause = sigsetjmp(here, 0);
    if (!cause) {
        m->step++;
        m->seconds = t->seconds;
        escape = t->may_spoil ? NULL : &here;
        t->run(t->state, NULL);
    }
    escape = outer;
    m->step++;
    m->seconds = outer_seconds;
    if (cause)
        describe_ending(t, cause, exit_status, found);
    return !cause;
}

static void close_libraries(worker *w) {
    while (w->library_count)
        dlclose(w->libraries[--w->library_count]);
}

static bool take_memory(worker *w, shared_memory wanted) {
    if (!wanted.data || wanted.serial != w->attached.serial)
        close_libraries(w);
    return attach_memory(w, wanted) ||
           tb_fail(&w->mailbox->unable, "no memory for its tensors: %s", strerror(errno));
}

static void stop_at_last_block(void) {
    leave_last_words(TIME_IS_UP);
}

static void run_traced(worker *w, const task *t, void *symbol) {
    coverage_follow(worker_coverage(w), symbol, stop_at_last_block);
    t->run(t->state, symbol);
    coverage_follow(NULL, NULL, NULL);
}

static void run_from_library(worker *w, const task *t) {
    if (!t->stays_loaded)
        close_libraries(w);
    void *handle = dlopen(t->library, RTLD_NOW | RTLD_NOLOAD);
    /* One stays that has left a destructor with a thread, for example. */
    w->mailbox->has_stale_library = handle && !t->stays_loaded;
    if (handle) {
        dlclose(handle);
    } else if ((handle = dlopen(t->library, RTLD_NOW))) {
        w->libraries = or_die(reallocarray(w->libraries, w->library_count + 1, sizeof handle));
        w->libraries[w->library_count++] = handle;
    }
    void *symbol = handle ? dlsym(handle, t->symbol) : NULL;
    if (!symbol)
        tb_fail(&w->mailbox->unable, "%s", dlerror());
    else if (!w->mailbox->has_stale_library)
        run_traced(w, t, symbol);
    if (!t->stays_loaded)
        close_libraries(w);
}

void serve(worker *w) {
    self = w;
    dup2(w->output, STDOUT_FILENO);
    dup2(w->output, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    setlinebuf(stdout);
    catch_endings();
    mailbox *m = w->mailbox;
    for (char ring; read(w->bell, &ring, 1) == 1;) {
        task t = m->task;
        bool is_ready = take_memory(w, t.memory);
        if (is_ready && t.symbol)
            run_from_library(w, &t);
        else if (is_ready)
            t.run(t.state, NULL);
        m->step++;
        fflush(stdout);
        fflush(w->file);
        (void)!write(w->bell, &ring, 1);
    }
    _exit(0);
}
