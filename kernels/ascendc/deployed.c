#include "kernels/ascendc/deployed.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/acl/message.h"
#include "kernels/machine/runtime.h"
#include "tiling/target.h"

struct tb_operator {
    char *builder;
    tb_deployed *builds;
};

typedef struct tb_loaded_kernel {
    tb_kernel_variant variant;
    tb_kernel_entry_function *entry;
    struct tb_loaded_kernel *next;
} loaded_kernel;

typedef char answer[4096];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

tb_operator *tb_operator_open(const char *builder) {
    tb_operator *op = calloc(1, sizeof *op);
    if (op && (op->builder = strdup(builder)))
        return op;
    free(op);
    return TB_REFUSE(NULL, __func__, "out of memory");
}

/* That tilebench cannot run it must not pass unseen, even if the caller ignores the status. */
static void *give_up(const char *name, const char *reason) {
    tb_diagnostic d = {{"no-build", .core = -1}, .could_not_run = true};
    tb_fail(&d.fault.detail, "%s", reason);
    tb_launch_record record = {0};
    snprintf(record.is.kernel, sizeof record.is.kernel, "%s", name);
    tb_report_fault(&d, &record);
    tb_journal_add(tb_journal_key(&record.is), &record);
    tb_deliver_faults(false);
    return TB_REFUSE(NULL, NULL, "%s", reason);
}

/* The builder prints its messages itself, and gives the gist in place of the answer. */
static bool ask(const char *builder, const void *request, size_t bytes, answer text) {
    int file = memfd_create("request", 0);
    char *command = NULL;
    FILE *output = NULL;
    if (pwrite(file, request, bytes, 0) == (ssize_t)bytes &&
        asprintf(&command, "%s </dev/fd/%d", builder, file) > 0)
        output = popen(command, "re"); /* NOLINT(cert-env33-c): the caller's own command */
    size_t length = output ? fread(text, 1, sizeof(answer) - 1, output) : 0;
    if (output)
        pclose(output); /* its status is lost where a program ignores SIGCHLD */
    free(command);
    close(file);
    text[length ? length - 1 : 0] = '\0';
    if (!length)
        snprintf(text, sizeof(answer), "this fails: %s", builder);
    return length > 4 && !strcmp(text + length - 4, ".so");
}

static void *load(const char *name, const char *path, const char *symbol) {
    Dl_info ours; /* a kernel calls us, even where Python has loaded us privately */
    if (dladdr((void *)tb_operator_open, &ours))
        dlopen(ours.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    void *library = dlopen(path, RTLD_NOW), *found = library ? dlsym(library, symbol) : NULL;
    return found ? found : give_up(name, dlerror());
}

static bool read_host(tb_deployed *d, const char *name) {
    answer text;
    if (!ask(d->builder, "", 0, text))
        return give_up(name, text);
    char *rest = text;
    snprintf(d->class_name, sizeof d->class_name, "%s", strsep(&rest, "\n"));
    snprintf(d->name, sizeof d->name, "%s", strsep(&rest, "\n"));
    d->target = tb_chip_find(strsep(&rest, "\n"));
    snprintf(d->host_file, sizeof d->host_file, "%s", strsep(&rest, "\n"));
    snprintf(d->kernel_file, sizeof d->kernel_file, "%s", strsep(&rest, "\n"));
    if ((d->host = load(d->name, rest, "tb_host_entry")))
        d->host->describe(d->class_name, &d->prototype);
    return d->host;
}

static tb_deployed *add_host(tb_operator *op, int list_length) {
    tb_deployed *d = calloc(1, sizeof *d);
    if (!d || asprintf(&d->builder, list_length ? "%s --cxxflags=-DTILEBENCH_LIST_LENGTH=%d" : "%s",
                       op->builder, list_length) < 0) {
        free(d);
        return TB_REFUSE(NULL, NULL, "out of memory");
    }
    if (!read_host(d, strrchr(op->builder, ' ') + 1)) {
        free(d->builder);
        free(d);
        return NULL;
    }
    d->list_length = list_length;
    d->next = op->builds;
    return op->builds = d;
}

tb_deployed *tb_load_host(tb_operator *op, int list_length) {
    pthread_mutex_lock(&lock);
    tb_deployed *d = op->builds;
    while (d && d->list_length != list_length)
        d = d->next;
    d = d ? d : add_host(op, list_length);
    pthread_mutex_unlock(&lock);
    return d;
}

const tb_host_prototype *tb_operator_prototype(tb_operator *op) {
    const tb_deployed *d = tb_load_host(op, 0);
    return d ? &d->prototype : NULL;
}

static loaded_kernel *add_kernel(tb_deployed *d, const tb_kernel_request *request) {
    answer text;
    void *entry = ask(d->builder, request, sizeof *request, text)
                      ? load(d->name, text, "tb_kernel_entry")
                      : give_up(d->name, text);
    loaded_kernel *k = entry ? malloc(sizeof *k) : NULL;
    if (!k)
        return NULL;
    *k = (loaded_kernel){tb_variant_for(&request->call, request->tiling_key), entry, d->kernels};
    return d->kernels = k;
}

tb_kernel_entry_function *tb_load_kernel(tb_deployed *d, const tb_host_call *call, uint64_t key) {
    tb_kernel_variant variant = tb_variant_for(call, key);
    pthread_mutex_lock(&lock);
    loaded_kernel *k = d->kernels;
    while (k && memcmp(&k->variant, &variant, sizeof variant) != 0)
        k = k->next;
    k = k ? k : add_kernel(d, &(tb_kernel_request){*call, key});
    pthread_mutex_unlock(&lock);
    return k ? k->entry : NULL;
}
