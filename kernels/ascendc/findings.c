/* Where a program's faults go: to standard error and its exit status, or to a host that catches
 * them. */
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/acl/allocations.h"
#include "kernels/acl/message.h"
#include "kernels/ascendc/include/tilebench_program.h"
#include "kernels/ascendc/program.h"
#include "kernels/machine/runtime.h"
#include "kernels/machine/waivers.h"

enum { FAULTY = 1, NOT_RUN = 2, TEXT_BYTES = 2048 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool catches;
static void (*raise_fault)(const char *text);
static _Thread_local char *caught;      /* until it is delivered */
static _Thread_local bool caught_fault; /* and not only what tilebench lacks */
static int status;

/* A program may launch one kernel many times. */
static bool is_new(const tb_diagnostic *d) {
    static void *shown;
    char *key;
    if (asprintf(&key, "%s:%d:%s", d->site.file ? d->site.file : d->fault.detail.message,
                 d->site.line, d->fault.name) < 0)
        return true;
    char **found = tsearch(key, &shown, (int (*)(const void *, const void *))strcmp);
    if (found && *found == key)
        return true;
    free(key);
    return !found;
}

static void show(const tb_diagnostic *d, const char *kind, char text[TEXT_BYTES]) {
    char line[16] = "", core[24] = "";
    if (d->site.line)
        snprintf(line, sizeof line, ":%d", d->site.line);
    if (d->fault.core >= 0)
        snprintf(core, sizeof core, "core %d: ", d->fault.core);
    snprintf(text, TEXT_BYTES, "%s%s: %s[%s]: %s%s%s%s\n",
             d->site.file ? d->site.file : "tilebench", line, kind, d->fault.name, core,
             d->fault.detail.message, d->hint ? "\n  hint: " : "", d->hint ? d->hint : "");
}

static void print(const char *text) {
    fflush(stdout);
    fputs(text, stderr);
}

void tb_report_warning(const tb_diagnostic *d) {
    char text[TEXT_BYTES];
    pthread_mutex_lock(&lock);
    if (is_new(d)) {
        show(d, "warning", text);
        print(text);
    }
    pthread_mutex_unlock(&lock);
}

static tb_waivers *waivers;
static int waiver_files;

static void read_waivers(void) {
    const char *named = getenv(TB_WAIVERS_VARIABLE);
    char *list = named && *named ? strdup(named) : NULL;
    for (char *rest = list, *path; (path = strsep(&rest, ":"));) {
        tb_waivers *more = realloc(waivers, (waiver_files + 1) * sizeof *more);
        if (!more)
            break;
        waivers = more;
        tb_diagnostic d = {.fault = {"waivers", .core = -1}};
        waivers[waiver_files].count = 0;
        if (tb_waivers_read(&waivers[waiver_files], path, &d.fault.detail))
            waiver_files++;
        else
            tb_report_warning(&d);
    }
    free(list);
}

bool tb_program_waives(void *unused, const tb_diagnostic *d) {
    (void)unused;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_waivers);
    for (int i = 0; i < waiver_files; i++)
        if (tb_waives(&waivers[i], d))
            return true;
    return false;
}

void tb_end_program(void) {
    if (catches)
        return;
    fflush(NULL);
    _exit(status);
}

void tb_report_fault(const tb_diagnostic *found, tb_launch_record *record) {
    char text[TEXT_BYTES], hint[TEXT_BYTES / 4];
    tb_diagnostic explained = *found, *d = &explained;
    if (tb_overtaken_kernel() && !strcmp(d->fault.name, "uninitialised")) {
        snprintf(hint, sizeof hint,
                 "%s writes it on another stream, which this one must wait for: "
                 "aclrtStreamWaitEvent, or wait_stream in PyTorch",
                 tb_overtaken_kernel());
        d->hint = hint;
    }
    show(d, "error", text);
    *(d->could_not_run ? &record->unable : &record->faults) = 1;
    if (!*record->reason)
        snprintf(record->reason, sizeof record->reason, "%.*s", (int)strcspn(text, "\n"), text);
    caught_fault |= !d->could_not_run;
    pthread_mutex_lock(&lock);
    if (catches && (caught || (caught = calloc(1, TEXT_BYTES * 2))))
        strncat(caught, text, TEXT_BYTES * 2 - strlen(caught) - 1);
    else if (is_new(d))
        print(text);
    if (status != FAULTY)
        status = d->could_not_run ? NOT_RUN : FAULTY;
    pthread_mutex_unlock(&lock);
}

/* After the program's own exit handlers and destructors. */
__attribute__((destructor)) static void set_exit_status(void) {
    /* Most programs print only the number of an error, so `exec` gives the reason. */
    const char *unread = catches || !getenv(TB_JOURNAL_VARIABLE) ? NULL : aclGetRecentErrMsg();
    if (unread)
        fprintf(stderr, "tilebench: the last call that failed: %s\n", unread);
    if (status)
        tb_end_program();
}

aclError tb_deliver_faults(bool raises) {
    if (!caught)
        return ACL_SUCCESS;
    tb_acl_message(NULL, "%.*s", (int)strlen(caught) - 1, caught);
    free(caught);
    caught = NULL;
    aclError error = caught_fault ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_FEATURE_UNSUPPORTED;
    caught_fault = false;
    if (raises && raise_fault)
        raise_fault(aclGetRecentErrMsg());
    return error;
}

static tb_diagnostic early_copy(const tb_allocation *from, size_t at, size_t bytes) {
    tb_diagnostic d = {.fault = {"race", .core = -1},
                       .site = {from->last.file, from->last.line},
                       .hint = "wait for that stream first: aclrtSynchronizeStream, or "
                               "wait_stream in PyTorch"};
    tb_fail(&d.fault.detail,
            "the program copies bytes %zu to %zu of %s, while %s may still be writing them", at,
            at + bytes - 1, from->name, from->last.kernel ? from->last.kernel : "a kernel");
    return d;
}

static tb_diagnostic gap(const tb_allocation *from, size_t at, size_t bytes) {
    const tb_last_launch *last = &from->last;
    tb_diagnostic d = {.fault = {"gap", .core = -1},
                       .site = {last->file, last->line},
                       .hint = "new device memory holds anything; a division that rounds down "
                               "leaves a tail"};
    tb_fail(&d.fault.detail,
            "the program reads back bytes %zu to %zu of the %zu in %s, which %s%s%s", at,
            at + bytes - 1, from->bytes, from->name, last->kernel ? "neither " : "nothing wrote",
            last->kernel ? last->kernel : "", last->kernel ? " nor anything else wrote" : "");
    return d;
}

static bool report_unwritten(const tb_allocation *from, size_t at, size_t bytes,
                             bool is_too_early) {
    tb_diagnostic d = (is_too_early ? early_copy : gap)(from, at, bytes);
    if (tb_program_waives(NULL, &d))
        return true;
    tb_launch_record record = {.is.kernel = "aclrtMemcpy"};
    tb_report_fault(&d, &record);
    tb_journal_add(from->last.record, &record);
    return !tb_deliver_faults(false);
}

void tb_ac_begin_program(void) {
    tb_follow_memory(report_unwritten);
}

__attribute__((constructor)) static void begin_under_exec(void) {
    if (getenv(TB_JOURNAL_VARIABLE))
        tb_ac_begin_program();
}

void tb_ac_on_fault(void (*raise)(const char *text)) {
    catches = true;
    raise_fault = raise;
    tb_ac_begin_program();
}
