#include "bench/sources/ascendc/build.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/compile.h"
#include "bench/sources/ascendc/constants.h"
#include "bench/sources/ascendc/kernel_unit.h"
#include "bench/sources/ascendc/kinds.h"
#include "bench/sources/ascendc/launches.h"
#include "bench/sources/ascendc/loosen.h"
#include "bench/sources/ascendc/stamp.h"
#include "bench/sources/ascendc/traced.h"
#include "kernels/machine/launch.h"

enum { MOST_AHEAD = 64 };

/* One half of an operator, on its way to a library. */
typedef struct {
    const host_build *host;
    half side;
    word_list sources; /* the main one first */
    word_list options; /* for the preprocessor */
    char *messages;    /* of a compiler that failed */
    char *objections;  /* its messages in the earlier attempts */
    uint64_t attempt;  /* a digest of the last one's texts */
} recipe;

typedef struct kernel_build {
    uint64_t variant;
    user_library library;
    struct kernel_build *next;
} kernel_build;

/* Without a call, it is the host's half. */
static recipe start_recipe(const host_build *host, const tb_host_call *call, uint64_t key) {
    const project_op *op = host->op;
    recipe r = {host, call ? KERNEL : HOST, call ? (word_list){0} : host_sources(op)};
    if (call)
        words_add(&r.sources, op->builds->kernel_file);
    add_arguments(&r.sources, &op->project->tools, SOURCE);
    if (call && op->builds->traced)
        words_extend(&r.options, WORDS("-include", TRACED_HEADER));
    autowords word_list options = preprocessor_options(op->project, r.side, r.sources.items[0]);
    words_extend(&r.options, &options);
    if (call)
        add_kernel_macros(&r.options, host->prototype, call, key);
    return r;
}

static void recipe_free(recipe *r) {
    words_free(&r->sources);
    words_free(&r->options);
    free(r->messages);
    free(r->objections);
}

static bool read_source(recipe *r, size_t index, unit *u, tb_error *error) {
    unit *kept = &r->host->op->builds->host_unit;
    if (kept->text && r->side == HOST && !index && !*r->host->settings)
        return *u = *kept, *kept = (unit){0}, true;
    const project *p = r->host->op->project;
    const char *file = r->sources.items[index];
    bool done;
    while (!(done = preprocess_with(&r->host->values[r->side], &r->host->op->builds->edits,
                                    &p->tools, &r->options, file, u, error)) &&
           seek_header(p, file, u, &r->options))
        unit_free(u);
    return done;
}

static void edit_unit(const recipe *r, unit *u) {
    set_constants(u, &r->host->values[r->side]);
    if (r->side == KERNEL)
        loosen(u, r->objections);
    rewrite_launches(u, DROP_LAUNCHES);
}

static bool start_kernel(recipe *r, unit *u, uint64_t key, word_list *sources, tb_error *error) {
    unit cube = {0};
    bool done = true, has_own_struct = false;
    if (may_have_cube_cores(u)) {
        recipe as_cube = {r->host, KERNEL, r->sources};
        words_extend(&as_cube.options, &r->options);
        words_add(&as_cube.options, AS_CUBE_CORE);
        done = read_source(&as_cube, 0, &cube, error) &&
               complete_kernel(&cube, r->host, key, &has_own_struct, error);
        words_free(&as_cube.options);
        r->messages = cube.messages, cube.messages = NULL;
        if (done)
            edit_unit(r, &cube);
    }
    for (size_t i = 0; i < cube.sources.count; i++)
        if (!words_have(sources, cube.sources.items[i]))
            words_add(sources, cube.sources.items[i]);
    if (done)
        start_entries(u, &cube, r->objections);
    unit_free(&cube);
    return done;
}

/* Adds a source's text, as it is to be compiled, and the options that it calls for. */
static bool add_unit(recipe *r, size_t index, uint64_t key, word_list *texts, word_list *options,
                     user_library *library, tb_error *error) {
    unit u;
    bool has_own_struct = false, is_kernel = r->side == KERNEL && !index;
    bool done = read_source(r, index, &u, error) &&
                (!is_kernel || complete_kernel(&u, r->host, key, &has_own_struct, error));
    words_extend(&library->sources, &u.sources);
    r->messages = u.messages, u.messages = NULL;
    if (done) {
        edit_unit(r, &u);
        done = !is_kernel || start_kernel(r, &u, key, &library->sources, error);
        texts->items = grow(texts->items, texts->count, sizeof *texts->items);
        texts->items[texts->count++] = unit_text(&u);
        trace_text(&texts->items[texts->count - 1], r->host->op->builds->traced, r->side,
                   &u.sources);
    }
    if (is_kernel)
        add_conditional_keys(library, &u);
    if (u.gcc_version && !index) /* or its static variables would outlast dlclose() */
        words_add(options, "-fno-gnu-unique");
    if (is_kernel &&
        (!u.gcc_version || u.gcc_version >= 12)) /* what is unset must not pass for 0 */
        words_add(options, "-ftrivial-auto-var-init=pattern");
    if (has_own_struct) /* for plain_tiling_fields() */
        words_extend(options, WORDS("-g2", "-fno-eliminate-unused-debug-types"));
    unit_free(&u);
    return done;
}

/* True if it is worth another attempt, in which loosen() knows of these errors. */
static bool fails_anew(recipe *r, uint64_t key, user_library *library, uint64_t *linked,
                       tb_error *error) {
    const toolchain *t = &r->host->op->project->tools;
    autofree char *messages = r->messages;
    if (messages)
        append_text(&r->objections, "", "%s", messages);
    words_free(&library->sources);
    autowords word_list texts = {0}, options = {0};
    add_code_options(&options, r->side);
    if (r->side == HOST)
        words_add(&options, "-Wl,-z,defs");
    bool done = true;
    for (size_t i = 0; done && i < r->sources.count; i++)
        done = add_unit(r, i, key, &texts, &options, library, error);
    add_arguments(&options, t, EVERY_STEP | LAST_STEP);
    trace_options(&options, r->host->op->builds->traced, r->side);
    if (r->side == KERNEL && r->host->op->builds->counts_blocks && !r->host->op->builds->traced)
        words_extend(&options, WORDS(TB_COUNT_BLOCKS));
    uint64_t before = r->attempt;
    r->attempt = hash_words(0, &texts);
    if (done && r->attempt == before) {
        r->messages = messages, messages = NULL;
        return false;
    }
    library->path = done ? compile_library(t, &options, &texts, linked, &r->messages, error) : NULL;
    return done && r->messages && r->side == KERNEL;
}

static bool build(const host_build *host, const tb_host_call *call, uint64_t key,
                  user_library *library, uint64_t *linked, tb_error *error) {
    const toolchain *t = &host->op->project->tools;
    recipe r = start_recipe(host, call, key);
    while (fails_anew(&r, key, library, linked, error))
        ;
    if (r.messages && !explain_failure(r.messages, t->headers, error))
        tb_fail(error, "cannot build the %s of %s%s%s", call ? "kernel" : "host code",
                host->op->name, *host->settings ? " with " : "", host->settings);
    recipe_free(&r);
    return library->path;
}

static bool know_kernel_file(const project_op *op, tb_error *error) {
    return op->builds->kernel_file || (op->builds->kernel_file = find_kernel(op, error));
}

/* A variant that does not preprocess, as for a chip that it refuses, gives what it has. */
static void visit_variant(const host_build *host, const tb_host_call *call, uint64_t key,
                          user_library *keys, unit_visitor *visit, void *context) {
    recipe r = start_recipe(host, call, key);
    for (size_t i = 0; i < r.sources.count; i++) {
        unit u;
        read_source(&r, i, &u, &(tb_error){""});
        if (u.text)
            visit(&u, r.side, context);
        if (keys)
            add_conditional_keys(keys, &u);
        unit_free(&u);
    }
    recipe_free(&r);
}

void visit_half(const project_op *op, half side, unit_visitor *visit, void *context) {
    tb_error error;
    const host_build *host = build_host(op, "", &error);
    tb_host_call call = {0};
    for (int i = 0; host && i < TB_HOST_TENSORS; i++)
        call.tensors[i].dtype = host->prototype->params[i].dtypes[0];
    if (host && know_kernel_file(op, &error))
        visit_variant(host, side == KERNEL ? &call : NULL, 0, NULL, visit, context);
}

const host_build *visit_units(const project_op *op, unit_visitor *visit, void *context,
                              tb_error *error) {
    const host_build *host = build_host(op, "", error);
    if (!host || !know_kernel_file(op, error))
        return NULL;
    const tb_host_prototype *p = host->prototype;
    tb_host_call call = {0};
    user_library keys = {0};
    visit_variant(host, NULL, 0, NULL, visit, context);
    for (int k = TB_HOST_LIST; k--;) {
        bool is_listed = !k;
        for (int i = 0; i < p->input_count + p->output_count; i++) {
            is_listed |= k < p->params[i].dtype_count;
            call.tensors[i].dtype = p->params[i].dtypes[k < p->params[i].dtype_count ? k : 0];
        }
        if (is_listed)
            visit_variant(host, &call, 0, &keys, visit, context);
    }
    for (size_t i = 0; i < keys.key_count; i++)
        visit_variant(host, &call, keys.keys[i], NULL, visit, context);
    while (++call.chip.generation < TB_GEN_HOST)
        visit_variant(host, &call, 0, NULL, visit, context);
    free(keys.keys);
    return host;
}

/* The lines that name files are left out, so that a project may be moved. */
static void add_to_digest(unit *u, half side, void *context) {
    uint64_t *digest = context;
    *digest += side;
    for (const char *line = u->text, *end; (end = strchr(line, '\n')); line = end + 1)
        if (end > line && strncmp(line, "# ", 2) != 0)
            *digest = hash_bytes(*digest, line, end - line);
    for (size_t i = 0; i < u->sources.count; i++) /* with their inactive branches */
        *digest = hash_contents(*digest, u->sources.items[i]);
}

bool operator_digest(const project_op *op, uint64_t *digest, tb_error *error) {
    *digest = hash_words(op->project->tools.identity, &op->project->tools.arguments);
    const host_build *host = visit_units(op, add_to_digest, digest, error);
    *digest ^= host ? host->linked : 0;
    return host;
}

static void describe(void *prototype, void *functions) {
    tb_host_prototype *p = prototype;
    autofree char *name = format_text("%s", p->problem);
    memset(p->problem, 0, sizeof p->problem);
    ((const tb_host_functions *)functions)->describe(name, p);
}

static bool read_prototype(host_build *host, tb_error *error) {
    tb_host_prototype *p = allocate(1, sizeof *p);
    host->prototype = p;
    snprintf(p->problem, sizeof p->problem, "%s", host->op->class_name);
    tb_diagnostic found;
    if (!run_host_code(host, (task){"the prototype", describe, p, sizeof *p, 5}, &found))
        return found.site.file
                   ? tb_fail(error, "%s:%d: %s", found.site.file, found.site.line,
                             found.fault.detail.message)
                   : tb_fail(error, "%s: %s", host->op->host_file, found.fault.detail.message);
    if (p->problem[0])
        return tb_fail(error, "%s: cannot use %s: %s", host->op->host_file, host->op->class_name,
                       p->problem);
    const host_build *last =
        host->op->builds->hosts; /* settings seldom change it, and it is large */
    if (last && !memcmp((const char *)last->prototype, (char *)p, sizeof *p)) {
        host->prototype = last->prototype;
        free(p);
    }
    return true;
}

static void library_free(user_library *library) {
    free(library->path);
    free(library->keys);
    words_free(&library->sources);
}

static bool make_host(host_build *host, tb_error *error) {
    const host_build *marked = host->op->builds->marked;
    if (!marked || !marked->library.path || !can_stamp(&marked->values[HOST], &host->values[HOST]))
        return build(host, NULL, 0, &host->library, &host->linked, error);
    words_extend(&host->library.sources, &marked->library.sources);
    host->linked = marked->linked;
    host->library.path =
        stamp_library(&host->op->project->tools, marked->library.path, &host->values[HOST], error);
    return host->library.path;
}

const host_build *build_host(const project_op *op, const char *settings, tb_error *error) {
    for (const host_build *host = op->builds->hosts; host; host = host->next)
        if (!strcmp(host->settings, settings))
            return host;
    host_build *host = allocate(1, sizeof *host);
    *host = (host_build){op, format_text("%s", settings)};
    if (read_settings(host, error) && make_host(host, error) && read_prototype(host, error)) {
        host->next = op->builds->hosts;
        return op->builds->hosts = host;
    }
    library_free(&host->library);
    words_free(&host->values[HOST]);
    words_free(&host->values[KERNEL]);
    free((void *)host->prototype);
    free(host->settings);
    free(host);
    return NULL;
}

/* Whether one build can serve settings like these. If it fails, no error is told. */
static bool build_marked(const host_build *like) {
    const word_list *settings = &like->values[HOST];
    op_builds *builds = like->op->builds;
    if (builds->marked && can_stamp(&builds->marked->values[HOST], settings))
        return builds->marked->library.path;
    if (!can_stamp(settings, settings) || sets_a_macro(like->op, settings))
        return false;
    host_build *marked = allocate(1, sizeof *marked);
    *marked = (host_build){like->op, "marked", .values[HOST] = marked_settings(settings),
                           .next = builds->marked};
    recipe r = start_recipe(builds->marked = marked, NULL, 0);
    fails_anew(&r, 0, &marked->library, &marked->linked, &(tb_error){""});
    recipe_free(&r);
    return marked->library.path;
}

/* Each child leaves its library in the cache. A failure is told when the library is needed. */
void build_hosts_ahead(const project_op *op, const char *const *settings, int setting_count) {
    cpu_set_t cpus;
    int most = sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CPU_COUNT(&cpus), count = 0,
        ended = 0;
    uint64_t started[MOST_AHEAD];
    pid_t children[MOST_AHEAD] = {0};
    for (int i = 0; i < setting_count && count < MOST_AHEAD; i++) {
        host_build host = {op, (char *)settings[i]};
        tb_error error;
        bool is_new = read_settings(&host, &error) && host.values[HOST].count &&
                      !(setting_count > 2 && build_marked(&host));
        started[count] = hash_words(0, &host.values[HOST]);
        for (int k = 0; k < count; k++)
            is_new &= started[k] != started[count];
        if (is_new && count - ended == most)
            waitpid(children[ended++], NULL, 0);
        if (is_new && !(children[count] = fork())) {
            dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
            _exit(!build(&host, NULL, 0, &host.library, &host.linked, &error));
        }
        count += is_new && children[count] > 0;
        words_free(&host.values[HOST]);
        words_free(&host.values[KERNEL]);
    }
    while (ended < count)
        waitpid(children[ended++], NULL, 0);
}

static bool read_kernel(const host_build *host, const tb_host_call *call, uint64_t key, unit *u) {
    recipe r = start_recipe(host, call, key);
    bool done = read_source(&r, 0, u, &(tb_error){""});
    recipe_free(&r);
    return done;
}

/* An #if may lie in a comment or an inactive branch. So its key counts only if the preprocessor
 * gives other code for it than for a key that nothing tests. */
static void drop_inactive_keys(const host_build *host, const tb_host_call *call,
                               user_library *library) {
    unit untested = {0}, keyed;
    bool is_valid = library->key_count && read_kernel(host, call, NO_KEY, &untested);
    size_t kept = 0;
    for (size_t i = 0; i < library->key_count; i++) {
        if (read_kernel(host, call, library->keys[i], &keyed) != is_valid ||
            !is_same_but_for_key(&untested, &keyed))
            library->keys[kept++] = library->keys[i];
        unit_free(&keyed);
    }
    library->key_count = kept;
    unit_free(&untested);
}

const user_library *build_kernel(const host_build *host, const tb_host_call *call, uint64_t key,
                                 tb_error *error) {
    tb_kernel_variant parts = tb_variant_for(call, key);
    uint64_t linked,
        variant = hash_words(hash_bytes((uintptr_t)host->prototype, &parts, sizeof parts),
                             &host->values[KERNEL]);
    op_builds *builds = host->op->builds;
    variant += builds->counts_blocks;
    for (const kernel_build *kernel = builds->kernels; kernel; kernel = kernel->next)
        if (kernel->variant == variant)
            return &kernel->library;
    user_library library = {0};
    if (!know_kernel_file(host->op, error) || !build(host, call, key, &library, &linked, error)) {
        library_free(&library);
        return NULL;
    }
    drop_inactive_keys(host, call, &library);
    add_compiled_keys(&library);
    kernel_build *kernel = allocate(1, sizeof *kernel);
    *kernel = (kernel_build){variant, library, builds->kernels};
    return &(builds->kernels = kernel)->library;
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
    autofree char *keyed = format_text("%s_%" PRIu64, host->op->class_name, key);
    for (int i = 0; i < p->binding_count; i++)
        if (!strcmp(p->bindings[i].owner, keyed) ||
            (!found && !strcmp(p->bindings[i].owner, host->op->class_name)))
            found = struct_named(p, p->bindings[i].type);
    return found;
}
