#include "bench/sources/plugins/load.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/worker/worker.h"
#include "kernels/model/call.h"
#include "tilebench/plugin.h"
#include "tiling/policies.h"

enum { LOADING_SECONDS = 10 };

struct tb_plugin {
    char *file;
    void *handle;
    int added;
    tb_error refusal; /* the first; or empty */
};

/* An operator or a policy that came from one. The registries keep it as long as the program runs.
 */
typedef struct plugin_item {
    struct plugin_item *next;
    int hangs;
    union {
        tb_op op;
        tb_policy policy;
    };
} plugin_item;

static plugin_item *items;

static tb_plugin *loaded;
static int loaded_count;

bool is_plugin_name(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return isalpha((unsigned char)*name) && !name[length] && length < 64 &&
           strcasecmp(name, "all") != 0;
}

static plugin_item *find_item(const void *op_or_policy) {
    plugin_item *item = items;
    while (item && (const void *)&item->op != op_or_policy)
        item = item->next;
    return item;
}

bool is_from_plugin(const void *op_or_policy) {
    return find_item(op_or_policy);
}

int *plugin_hangs(const tb_policy *policy) {
    return &find_item(policy)->hangs;
}

/* NULL once the plug-in is refused. */
static plugin_item *add_item(tb_plugin *plugin, const char *name, plugin_item item) {
    if (name && !is_plugin_name(name) && !*plugin->refusal.message)
        tb_fail(&plugin->refusal, "plug-in '%s' adds '%s', but " PLUGIN_NAME_RULE, plugin->file,
                name);
    if (*plugin->refusal.message)
        return NULL;
    plugin->added++;
    item.next = items;
    return items = memcpy(allocate(1, sizeof item), &item, sizeof item);
}

void tb_plugin_add_op(tb_plugin *plugin, const tb_op *op) {
    plugin_item *item = add_item(plugin, op->name, (plugin_item){.op = *op});
    if (item && !tb_op_register(&item->op, &plugin->refusal))
        fail_within(&plugin->refusal, "plug-in '%s'", plugin->file);
}

void tb_plugin_add_policy(tb_plugin *plugin, const tb_policy *policy) {
    plugin_item *item = add_item(plugin, policy->name, (plugin_item){.policy = *policy});
    if (item && !item->policy.summary)
        item->policy.summary = "";
    if (item && !tb_policy_register(&item->policy, &plugin->refusal))
        fail_within(&plugin->refusal, "plug-in '%s'", plugin->file);
}

#define REBUILD "rebuild it with this tilebench's headers, as 'make -B' does"

static bool start(tb_plugin *plugin) {
    const int *version = dlsym(plugin->handle, "tb_plugin_version");
    void (*entry)(tb_plugin *) = dlsym(plugin->handle, "tb_plugin_main");
    tb_error *error = &plugin->refusal;
    if (version && *version != TB_PLUGIN_VERSION)
        return tb_fail(error, "plug-in '%s' was built for another version of tilebench; " REBUILD,
                       plugin->file);
    if (!version || !entry)
        return tb_fail(error, "'%s' is not a tilebench plug-in: it has no TB_PLUGIN()",
                       plugin->file);
    entry(plugin);
    return !*error->message &&
           (plugin->added ||
            tb_fail(error, "plug-in '%s' adds no operator and no policy", plugin->file));
}

typedef struct {
    const char *file, *path;
    tb_error error;
} loading;

static void load_here(void *state, void *unused) {
    (void)unused;
    loading *l = state;
    void *handle = dlopen(l->path, RTLD_NOW | RTLD_LOCAL);
    const char *cause = handle ? NULL : dlerror();
    if (cause && strstr(cause, "undefined symbol: tb_"))
        tb_fail(&l->error, "plug-in '%s' calls %s, which this tilebench lacks; " REBUILD, l->file,
                strrchr(cause, ' ') + 1);
    else if (cause)
        tb_fail(&l->error, "cannot load plug-in '%s': %s", l->file, cause);
    bool is_new = handle;
    for (int i = 0; i < loaded_count; i++)
        is_new &= loaded[i].handle != handle;
    if (!is_new)
        return;
    loaded = grow(loaded, loaded_count, sizeof *loaded);
    loaded[loaded_count] = (tb_plugin){format_text("%s", l->file), handle};
    if (!start(&loaded[loaded_count++]))
        l->error = loaded[loaded_count - 1].refusal;
}

/* The worker goes first. The command needs the plug-in too, for its names and shapes. */
bool plugin_load(const char *file, tb_error *error) {
    struct stat status;
    if (stat(file, &status))
        return tb_fail(error, "cannot read plug-in '%s': %s", file, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tb_fail(error, "plug-in '%s' is not a file; name the .so that its Makefile builds",
                       file);
    /* Without a slash, dlopen would search the system's libraries. */
    char *path = format_text("%s%s", strchr(file, '/') ? "" : "./", file);
    worker *w = main_worker();
    loading l = {worker_text(w, file), worker_text(w, path)};
    free(path);
    const task t = {"its code", load_here, &l, sizeof l, LOADING_SECONDS, .library = l.path};
    tb_diagnostic found;
    if (!worker_run(w, &t, &found)) {
        *error = found.fault.detail;
        if (found.site.file)
            fail_within(error, "%s:%d", found.site.file, found.site.line);
        return fail_within(error, "cannot load plug-in '%s'", file);
    }
    if (!*l.error.message)
        load_here(&l, NULL);
    *error = l.error;
    return !*error->message;
}

static int is_wanted(const struct dirent *entry) {
    for (int i = 0; i < loaded_count; i++)
        if (!strcmp(basename(loaded[i].file), entry->d_name))
            return false;
    return !fnmatch("*.so", entry->d_name, FNM_PERIOD);
}

/* As in PATH, a folder need not exist. */
static bool load_folder(const char *folder, tb_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_wanted, alphasort);
    bool ok = count >= 0 || errno == ENOENT ||
              tb_fail(error, "cannot read the plug-in folder '%s': %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *file = format_text("%s/%s", folder, entries[i]->d_name);
        ok = ok && plugin_load(file, error);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* The command lies in PREFIX/bin, wherever that has been moved. */
static bool load_installed(tb_error *error) {
    char *prefix = realpath("/proc/self/exe", NULL);
    for (int up = 0; prefix && up < 2 && strrchr(prefix, '/'); up++)
        *strrchr(prefix, '/') = '\0';
    char *folder = prefix ? format_text("%s/lib/tilebench/plugins", prefix) : NULL;
    bool ok = !folder || load_folder(folder, error);
    free(folder);
    free(prefix);
    return ok;
}

bool plugins_load_folders(tb_error *error) {
    const char *path = getenv("TILEBENCH_PLUGIN_PATH");
    char *folders = format_text("%s", path ? path : ""), *rest = NULL;
    char *folder = strtok_r(folders, ":", &rest);
    while (folder && load_folder(folder, error))
        folder = strtok_r(NULL, ":", &rest);
    bool ok = !folder && load_installed(error);
    free(folders);
    return ok;
}

const char *plugin_file(int index) {
    return index < loaded_count ? loaded[index].file : NULL;
}
