#include "bench/sources/ascendc/build.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/prelude.h"
#include "bench/sources/ascendc/source_text.h"

word_list user_flags;

static recipe start_recipe(const char *flags) {
    recipe r = {0};
    words_split(&r.flags, flags, "flags");
    for (size_t i = 0; i < user_flags.count; i++)
        words_add(&r.flags, user_flags.items[i]);
    return r;
}

static definition redefine_all(recipe *r, const char *name, const char *value, bool at_run_time) {
    definition most = NOT_DEFINED;
    for (size_t i = 0; i < r->file_count; i++)
        if (r->files[i].origin)
            most = tb_max(most, redefine(&r->files[i].text, name, value, at_run_time));
    return most;
}

/* With an `environment`, the constants are read from that as the library loads, so that one build
 * serves all their values. That is false where it could change the meaning, or would gain nothing.
 */
static bool apply_settings(recipe *r, const char *settings, word_list *environment) {
    char *list = format_text("%s", settings), *rest = NULL;
    bool fits = true;
    for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        char *value = strchr(name, '='), *end;
        *value++ = '\0';
        char *reader = format_text("atoi(getenv(\"TILEBENCH_SET_%s\"))", name);
        definition was = redefine_all(r, name, environment ? reader : value, environment);
        if (was && environment) {
            long number = strtol(value, &end, 10);
            fits &= was == DEFINED_AS_CONSTANT && !*end && number >= INT_MIN && number <= INT_MAX;
            char *variable = format_text("TILEBENCH_SET_%s=%s", name, value);
            words_add(environment, variable);
            free(variable);
        }
        free(reader);
    }
    free(list);
    return fits && environment && environment->count;
}

bool has_constant(const project_op *op, const char *name) {
    recipe host = start_recipe(""), kernel = start_recipe("");
    copy_host(op, &host);
    copy_kernel(op, &kernel);
    bool found = redefine_all(&host, name, "", false) || redefine_all(&kernel, name, "", false);
    recipe_free(&kernel);
    recipe_free(&host);
    return found;
}

/* Builds it unless `path` is given. */
static user_library finish(recipe *r, char *path, const char *half, const project_op *op,
                           const char *settings) {
    char *messages = NULL;
    user_library library = {.path = path ? path : build_library(r, &messages)};
    if (!library.path)
        fail_build(
            r, messages,
            format_text("the %s of %s%s%s", half, op->name, *settings ? " with " : "", settings));
    for (size_t i = 0; i < r->file_count; i++)
        if (r->files[i].origin)
            words_add(&library.sources, r->files[i].origin);
    recipe_free(r);
    return library;
}

/* NULL if a setting must be a constant expression. */
static char *build_for_all_values(host_build *host) {
    static const project_op *refused;
    recipe r = start_recipe("-O0 -Wl,-z,defs");
    copy_host(host->op, &r);
    char *path = NULL, *messages = NULL;
    if (host->op != refused && apply_settings(&r, host->settings, &host->environment) &&
        !(path = build_library(&r, &messages)))
        refused = host->op;
    free(messages);
    recipe_free(&r);
    return path;
}

static void describe(void *functions, void *op, void *prototype) {
    ((const tb_host_functions *)functions)->describe(op, prototype);
}

static const tb_host_prototype *read_prototype(const host_build *host) {
    static tb_host_prototype *last; /* settings seldom change it, and it is large */
    tb_host_prototype *p = allocate(1, sizeof *p);
    const isolated_work work = {"the prototype",    &host->library, "tb_host_entry",      5,
                                &host->environment, describe,       host->op->class_name, p,
                                sizeof *p};
    tb_diagnostic found;
    if (!run_isolated(&work, &found))
        die("%s: %s",
            found.site.file ? format_text("%s:%d", found.site.file, found.site.line)
                            : host->op->host_file,
            found.fault.detail.message);
    if (p->problem[0])
        die("%s: cannot use %s: %s", host->op->host_file, host->op->class_name, p->problem);
    if (last && !memcmp((char *)last, (char *)p, sizeof *p))
        free(p);
    else
        last = p;
    return last;
}

const host_build *build_host(const project_op *op, const char *settings) {
    static host_build **built;
    static size_t count;
    for (size_t i = 0; i < count; i++)
        if (built[i]->op == op && !strcmp(built[i]->settings, settings))
            return built[i];
    host_build *host = allocate(1, sizeof *host);
    built = grow(built, count, sizeof *built);
    built[count++] = host;
    *host = (host_build){.op = op, .settings = format_text("%s", settings)};

    recipe r = start_recipe("-O0 -Wl,-z,defs");
    copy_host(op, &r);
    apply_settings(&r, settings, NULL);
    char *path = cached_library(&r);
    if (!path && *settings)
        path = build_for_all_values(host);
    host->library = finish(&r, path, "host code", op, settings);
    host->prototype = read_prototype(host);
    return host;
}

tb_host_chip host_chip(const tb_target *target, int cores) {
    const tb_generation *g = target->generation;
    return (tb_host_chip){g->id,
                          g->soc_version,
                          cores,
                          g->split,
                          target->ub_bytes,
                          target->shared_cache_bytes,
                          g->system_workspace_bytes};
}

const tb_host_struct *struct_named(const tb_host_prototype *p, const char *name) {
    for (int i = 0; i < p->struct_count; i++)
        if (!strcmp(p->structs[i].name, name))
            return &p->structs[i];
    return NULL;
}

const tb_host_struct *tiling_struct(const host_build *host, uint64_t key) {
    const tb_host_prototype *p = host->prototype;
    const tb_host_struct *found = NULL;
    char *keyed = format_text("%s_%" PRIu64, host->op->class_name, key);
    for (int i = 0; i < p->binding_count; i++)
        if (!strcmp(p->bindings[i].owner, keyed) ||
            (!found && !strcmp(p->bindings[i].owner, host->op->class_name)))
            found = struct_named(p, p->bindings[i].type);
    free(keyed);
    return found;
}

/* The chip's compiler is a clang, which takes some things that gcc needs -fpermissive for. A
 * variable that the kernel forgets to set must not pass for a zero. */
static const char *kernel_flags(void) {
    static const char *const unset = "-ftrivial-auto-var-init=pattern";
    static char *flags;
    if (!flags)
        flags = format_text("-O1 -fpermissive %s", compiler_takes(unset) ? unset : "");
    return flags;
}

const user_library *build_kernel(const host_build *host, const tb_host_call *call, uint64_t key) {
    typedef struct {
        const host_build *host;
        char *variant;
        user_library library;
    } kernel_build;
    static kernel_build **built;
    static size_t count;
    char *variant = format_text("%" PRIu64 " %d", key, call->chip.generation);
    for (int i = 0; i < call->input_count + call->output_count; i++)
        append_text(&variant, " ", "%d", call->tensors[i].is_absent ? -1 : call->tensors[i].dtype);
    for (size_t i = 0; i < count; i++) {
        if (built[i]->host == host && !strcmp(built[i]->variant, variant)) {
            free(variant);
            return &built[i]->library;
        }
    }
    recipe r = start_recipe(kernel_flags());
    copy_kernel(host->op, &r);
    apply_settings(&r, host->settings, NULL);
    add_kernel_unit(&r, host, call, key);
    kernel_build *kernel = allocate(1, sizeof *kernel);
    *kernel = (kernel_build){host, variant, finish(&r, NULL, "kernel", host->op, host->settings)};
    built = grow(built, count, sizeof *built);
    built[count++] = kernel;
    return &kernel->library;
}
