#include "bench/sources/ascendc/isolate.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "kernels/machine/launch.h"

enum { MAX_FRAMES = 32, OUTPUT_BYTES = 8 << 10, IDLE_SECONDS = 5 };

static const struct {
    int number;
    const char *meaning;
} signals[] = {
    {SIGSEGV, "it used a bad address, or ran out of stack (SIGSEGV)"},
    {SIGBUS, "it used a bad address (SIGBUS)"},
    {SIGFPE, "it divided an integer by zero (SIGFPE)"},
    {SIGILL, "it reached an illegal instruction, as at the end of a function that lacks its return "
             "(SIGILL)"},
    {SIGTRAP, "it reached a trap (SIGTRAP)"},
    {SIGABRT, "it aborted, as after a failed assertion or an uncaught exception (SIGABRT)"},
    {SIGPROF, NULL},
};

/* Shared with the child. */
typedef struct {
    bool finished;
    int signal;
    int frame_count;
    uintptr_t frames[MAX_FRAMES]; /* within the user's library */
    packed_diagnostic last_call;
    tb_error unloadable;
    max_align_t result[] __attribute__((aligned(64)));
} outcome;

static outcome *shared;
static const struct link_map *loaded;

void pack_diagnostic(packed_diagnostic *to, const tb_diagnostic *from) {
    to->diagnostic = *from;
    snprintf(to->file, sizeof to->file, "%s", from->site.file ? from->site.file : "");
    snprintf(to->hint, sizeof to->hint, "%s", from->hint ? from->hint : "");
}

static const char *lasting(const char *text) {
    static void *kept;
    int (*compare)(const void *, const void *) = (int (*)(const void *, const void *))strcmp;
    if (!*text)
        return NULL;
    char *const *known = tfind(text, &kept, compare);
    known = known ? known : tsearch(format_text("%s", text), &kept, compare);
    return known ? *known : NULL;
}

tb_diagnostic unpack_diagnostic(const packed_diagnostic *packed) {
    tb_diagnostic d = packed->diagnostic;
    d.site.file = lasting(packed->file);
    d.hint = lasting(packed->hint);
    return d;
}

/* The process is about to end, so it matters little if one of these calls fails. */
static void on_signal(int number) {
    shared->signal = number;
    alarm(1);
    tb_diagnostic last = {.fault.core = -1};
    tb_launch_position(&last.site, &last.fault.core);
    pack_diagnostic(&shared->last_call, &last);
    void *frames[MAX_FRAMES];
    /* After this handler and its trampoline comes the instruction itself, then return addresses. */
    for (int i = 2, count = backtrace(frames, MAX_FRAMES); i < count; i++) {
        Dl_info info;
        void *owner = NULL;
        if (dladdr1(frames[i], &info, &owner, RTLD_DL_LINKMAP) && loaded && owner == loaded)
            shared->frames[shared->frame_count++] = (uintptr_t)frames[i] - loaded->l_addr - (i > 2);
    }
    _exit(1);
}

static _Noreturn void be_child(const isolated_work *w, int output) {
    static char stack[1 << 17];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &action, NULL);
    struct timeval limit = {(time_t)w->seconds, (w->seconds - (time_t)w->seconds) * 1e6};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);

    void *handle = dlopen(w->library->path, RTLD_NOW), *symbol = NULL;
    if (handle && !dlinfo(handle, RTLD_DI_LINKMAP, &loaded))
        symbol = dlsym(handle, w->symbol);
    if (symbol)
        w->work(symbol, w->context, shared->result);
    else
        tb_fail(&shared->unloadable, "%s", dlerror());
    fflush(stdout);
    shared->finished = true;
    _exit(0);
}

static void pass_on(const char *bytes, int64_t count) {
    static int64_t room = OUTPUT_BYTES;
    if (room >= 0)
        fwrite(bytes, 1, tb_min(count, room), stderr);
    if (room >= 0 && count > room) {
        fputc('\n', stderr);
        warning("the rest of what the operator prints is left out");
    }
    room -= count;
}

static bool is_asleep(pid_t child) {
    char *path = format_text("/proc/%d/stat", child), state = 0;
    FILE *in = fopen(path, "r");
    bool asleep = in && fscanf(in, "%*d (%*[^)]) %c", &state) == 1 && state == 'S';
    if (in)
        fclose(in);
    free(path);
    return asleep;
}

/* Until the child ends. One that sleeps uses no CPU time, so it is stopped from here. */
static void follow(pid_t child, int output) {
    for (int idle = 0;;) {
        char bytes[4096];
        int ready = poll(&(struct pollfd){output, POLLIN, 0}, 1, 1000);
        ssize_t count = ready > 0 ? read(output, bytes, sizeof bytes) : -1;
        if (!count)
            return;
        if (count > 0)
            pass_on(bytes, count);
        if (!ready && (idle = is_asleep(child) ? idle + 1 : 0) >= IDLE_SECONDS)
            kill(child, idle > IDLE_SECONDS ? SIGKILL : SIGPROF);
    }
}

/* The innermost of the frames that lies in a file of the user's. */
static bool find_line(const user_library *library, const outcome *o, tb_site *site) {
    word_list command = {0};
    words_extend(&command, WORDS("addr2line", "-i", "-e", library->path));
    for (int i = 0; i < o->frame_count && i < MAX_FRAMES; i++) {
        char address[24];
        snprintf(address, sizeof address, "%#lx", (unsigned long)o->frames[i]);
        words_add(&command, address);
    }
    char *lines = NULL, *rest = NULL;
    if (o->frame_count)
        run_program(&command, &lines, NULL);
    bool found = false;
    for (char *line = lines ? strtok_r(lines, "\n", &rest) : NULL; line && !found;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *colon = strrchr(line, ':');
        for (size_t i = 0; colon && i < library->sources.count && !found; i++) {
            const char *source = library->sources.items[i];
            ptrdiff_t length = strlen(source);
            found = colon - line >= length && !strncmp(colon - length, source, length);
            if (found)
                *site = (tb_site){lasting(source), strtol(colon + 1, NULL, 10)};
        }
    }
    free(lines);
    words_free(&command);
    return found;
}

static void explain(const isolated_work *w, const outcome *o, int status, tb_diagnostic *found) {
    *found = o->signal ? unpack_diagnostic(&o->last_call) : (tb_diagnostic){.fault.core = -1};
    found->fault.name = o->signal == SIGPROF ? "endless-loop" : "crash";
    found->fault.tile = -1;
    tb_error *detail = &found->fault.detail;
    if (!find_line(w->library, o, &found->site) && found->site.file)
        found->hint = "this line is the last call that it made";
    if (o->signal == SIGPROF) {
        tb_fail(detail, "%s has not ended after %.3g s", w->what, w->seconds);
        found->hint = "if it is only slow, give it more with --time-limit";
    } else if (WIFSIGNALED(status) && !o->signal) {
        tb_fail(detail, "%s was ended by a signal: %s", w->what, strsignal(WTERMSIG(status)));
    } else {
        tb_fail(detail, "%s called exit(%d)", w->what, WEXITSTATUS(status));
    }
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == o->signal && signals[i].meaning)
            tb_fail(detail, "%s crashed: %s", w->what, signals[i].meaning);
}

bool run_isolated(const isolated_work *w, tb_diagnostic *found) {
    void *frame;
    backtrace(&frame, 1); /* loads the unwinder, which a signal handler cannot */
    size_t size = sizeof *shared + w->result_size;
    outcome *o = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int output[2] = {-1, -1}, status = 0;
    fflush(NULL); /* or an exit() in the child would write it all again */
    pid_t child = o != MAP_FAILED && !pipe2(output, O_CLOEXEC) ? fork() : -1;
    if (child < 0)
        die("cannot start a process for %s: %s", w->what, strerror(errno));
    if (!child) {
        shared = o;
        be_child(w, output[1]);
    }
    close(output[1]);
    follow(child, output[0]);
    close(output[0]);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    bool finished = o->finished;
    if (finished && o->unloadable.message[0])
        die("cannot load %s: %s", w->what, o->unloadable.message);
    memcpy(w->result, o->result, w->result_size);
    if (!finished)
        explain(w, o, status, found);
    munmap(o, size);
    return finished;
}
