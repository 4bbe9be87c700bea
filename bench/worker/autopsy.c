/* Says what ended a task, and at which of the user's lines. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/worker/mailbox.h"

static const char *const meanings[NSIG] = {
    [SIGSEGV] = "it used a bad address, or ran out of stack (SIGSEGV)",
    [SIGBUS] = "it used a bad address (SIGBUS)",
    [SIGFPE] = "it divided an integer by zero (SIGFPE)",
    [SIGILL] = "it reached an illegal instruction, as where a function lacks its return (SIGILL)",
    [SIGTRAP] = "it reached a trap (SIGTRAP)",
    [SIGABRT] = "it aborted, as after a failed assertion or an uncaught exception (SIGABRT)",
};

void describe_ending(const task *t, int cause, int status, tb_diagnostic *found) {
    *found = (tb_diagnostic){.fault = {"crash", .core = -1, .tile = -1}};
    tb_error *detail = &found->fault.detail;
    if (cause == TIME_IS_UP) {
        found->fault.name = "endless-loop";
        found->hint = t->hint;
        tb_fail(detail, "%s has not ended after %.3g s", t->what, t->seconds);
    } else if (cause == CALLED_EXIT) {
        tb_fail(detail, "%s called exit(%d)", t->what, status);
    } else if (cause > 0 && cause < NSIG && meanings[cause]) {
        tb_fail(detail, "%s crashed: %s", t->what, meanings[cause]);
    } else {
        tb_fail(detail, "%s was ended by a signal: %s", t->what, strsignal(cause));
    }
}

static bool is_users_library(const task *t, const char *object) {
    void *handle = *object ? dlopen(object, RTLD_NOW | RTLD_NOLOAD) : NULL;
    bool is_plugin = handle && dlsym(handle, "tb_plugin_main");
    if (handle)
        dlclose(handle);
    return is_plugin || (t->library && !strcmp(object, t->library));
}

/* The file as the user names it; NULL if it is not theirs. */
static const char *users_file(const task *t, const char *path) {
    if (!t->sources)
        return *path == '?' || strstr(path, "/usr/") == path || strstr(path, "include/tilebench/")
                   ? NULL
                   : path;
    for (char *const *source = t->sources; source < t->sources + t->source_count; source++)
        if (strlen(path) >= strlen(*source) && !strcmp(strchr(path, 0) - strlen(*source), *source))
            return *source;
    return NULL;
}

/* The innermost of the frames in this library that lies in a file of the user's. */
static tb_site find_line(worker *w, const task *t, const char *library) {
    const last_words *words = &w->mailbox->last_words;
    char *quoted = shell_word(library), line[4200];
    char *command = format_text("addr2line 2>/dev/null -i -e %s", quoted);
    for (int i = 0; i < tb_min(words->frame_count, MAX_FRAMES); i++)
        if (!strcmp(words->frames[i].object, library))
            append_text(&command, " ", "%#" PRIxPTR, words->frames[i].offset);
    FILE *lines = popen(command, "re"); /* NOLINT(cert-env33-c): the path is quoted */
    tb_site site = {0};
    while (lines && !site.file && fgets(line, sizeof line, lines)) {
        char *colon = strrchr(line, ':');
        if (colon && (site.line = (int)strtol(colon + 1, NULL, 10))) {
            *colon = '\0';
            site.file = worker_text(w, users_file(t, line));
        }
    }
    if (lines)
        pclose(lines);
    free(command);
    free(quoted);
    return site;
}

void explain_death(worker *w, const task *t, int status, tb_diagnostic *found) {
    const last_words *words = &w->mailbox->last_words;
    if (words->earlier.fault.name) { /* which is the likely cause */
        *found = words->earlier;
        return;
    }
    int cause = words->cause ? words->cause : WIFSIGNALED(status) ? WTERMSIG(status) : CALLED_EXIT;
    describe_ending(t, cause, WEXITSTATUS(status), found);
    const char *library = NULL;
    for (int i = 0; i < tb_min(words->frame_count, MAX_FRAMES) && !library; i++)
        if (is_users_library(t, words->frames[i].object))
            library = words->frames[i].object;
    if (library)
        found->site = find_line(w, t, library);
    if (words->frame_count)
        found->fault.core = words->core;
    if (words->frame_count && !found->site.file && words->last_call.file) {
        found->site = words->last_call;
        found->hint = found->hint ? found->hint : "this line is the last call that it made";
    }
    /* OpenMP exits when it cannot have a thread, as we do when memory runs out. */
    bool exited_itself = cause == CALLED_EXIT && words->frame_count && !library;
    found->could_not_run =
        exited_itself || (cause == SIGKILL && out_of_memory_kills() > w->kills_before);
    if (found->could_not_run)
        tb_fail(&found->fault.detail, "this machine lacks the memory%s to run %s",
                exited_itself ? " or the threads" : "", t->what);
}
