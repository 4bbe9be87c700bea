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
#include "bench/sources/plugins/guard.h"
#include "kernels/model/call.h"
#include "tilebench/plugin.h"
#include "tiling/policies.h"

struct tb_plugin {
    char *file;
    void *handle;
    int added;
};

static tb_plugin *loaded;
static int loaded_count;
static char *flags;

bool is_plugin_name(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return isalpha((unsigned char)*name) && !name[length] && length < 64 &&
           strcasecmp(name, "all") != 0;
}

/* Copies an operator or a policy, which begins with its name. The registries keep the copy for as
 * long as the program runs. */
static void *copy_item(tb_plugin *plugin, const void *item, size_t size) {
    const char *name = *(const char *const *)item;
    if (name && !is_plugin_name(name))
        die("plug-in '%s' adds '%s', but " PLUGIN_NAME_RULE, plugin->file, name);
    plugin->added++;
    return memcpy(allocate(1, size), item, size);
}

static _Noreturn void refuse(const tb_plugin *plugin, void *copy, const tb_error *error) {
    free(copy);
    die("plug-in '%s': %s", plugin->file, error->message);
}

void tb_plugin_add_op(tb_plugin *plugin, const tb_op *op) {
    tb_op *copy = copy_item(plugin, op, sizeof *op);
    tb_error error;
    if (!tb_op_register(copy, &error))
        refuse(plugin, copy, &error);
}

void tb_plugin_add_policy(tb_plugin *plugin, const tb_policy *policy) {
    tb_policy *copy = copy_item(plugin, policy, sizeof *policy);
    copy->summary = copy->summary ? copy->summary : "";
    tb_error error;
    if (!tb_policy_register(copy, &error))
        refuse(plugin, copy, &error);
}

#define REBUILD "rebuild it with this tilebench's headers, as 'make -B' does"

static void *open_library(const char *file) {
    struct stat status;
    if (stat(file, &status))
        die("cannot read plug-in '%s': %s", file, strerror(errno));
    if (!S_ISREG(status.st_mode))
        die("plug-in '%s' is not a file; name the .so that its Makefile builds", file);
    /* Without a slash, dlopen would search the system's libraries. */
    char *path = format_text("%s%s", strchr(file, '/') ? "" : "./", file);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *cause = handle ? NULL : dlerror();
    if (cause && strstr(cause, "undefined symbol: tb_"))
        die("plug-in '%s' calls %s, which this tilebench lacks; " REBUILD, file,
            strrchr(cause, ' ') + 1);
    if (cause)
        die("cannot load plug-in '%s': %s", file, cause);
    free(path);
    return handle;
}

static void start(tb_plugin *plugin) {
    const int *version = dlsym(plugin->handle, "tb_plugin_version");
    void (*entry)(tb_plugin *) = dlsym(plugin->handle, "tb_plugin_main");
    if (version && *version != TB_PLUGIN_VERSION)
        die("plug-in '%s' was built for another version of tilebench; " REBUILD, plugin->file);
    if (!version || !entry)
        die("'%s' is not a tilebench plug-in: it has no TB_PLUGIN()", plugin->file);
    entry(plugin);
    if (!plugin->added)
        die("plug-in '%s' adds no operator and no policy", plugin->file);
}

/* False if it was loaded already. */
static bool load(const char *file) {
    guard_start();
    guard_note(format_text("loading the plug-in %s", file));
    void *handle = open_library(file);
    bool is_new = true;
    for (int i = 0; i < loaded_count; i++)
        is_new &= loaded[i].handle != handle;
    if (is_new) {
        loaded = grow(loaded, loaded_count, sizeof *loaded);
        loaded[loaded_count] = (tb_plugin){format_text("%s", file), handle, 0};
        start(&loaded[loaded_count++]);
    }
    guard_note(NULL);
    return is_new;
}

void repeat_flag(const char *flag, const char *value) {
    char *word = shell_word(value);
    append_text(&flags, "", " %s %s", flag, word);
    free(word);
}

static void load_given(const char *file) {
    if (load(file))
        repeat_flag("--plugin", file);
}

static int is_wanted(const struct dirent *entry) {
    for (int i = 0; i < loaded_count; i++)
        if (!strcmp(basename(loaded[i].file), entry->d_name))
            return false;
    return !fnmatch("*.so", entry->d_name, FNM_PERIOD);
}

/* As in PATH, a folder need not exist. */
static void load_folder(const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_wanted, alphasort);
    if (count < 0 && errno != ENOENT)
        die("cannot read the plug-in folder '%s': %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *file = format_text("%s/%s", folder, entries[i]->d_name);
        load(file);
        free(file);
        free(entries[i]);
    }
    free(entries);
}

/* The command lies in PREFIX/bin, wherever that has been moved. */
static void load_installed(void) {
    char *prefix = realpath("/proc/self/exe", NULL);
    for (int up = 0; prefix && up < 2 && strrchr(prefix, '/'); up++)
        *strrchr(prefix, '/') = '\0';
    if (prefix) {
        char *folder = format_text("%s/lib/tilebench/plugins", prefix);
        load_folder(folder);
        free(folder);
    }
    free(prefix);
}

/* Runs ahead of argp, so that every other option, and --help, knows the plug-ins' names. */
void plugins_load(int argc, char **argv) {
    static const char joined[] = "--plugin=";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!strcmp(argv[i], "--plugin") && i + 1 < argc)
            load_given(argv[++i]);
        else if (!strncmp(argv[i], joined, strlen(joined)))
            load_given(argv[i] + strlen(joined));
    }
    const char *path = getenv("TILEBENCH_PLUGIN_PATH");
    char *folders = format_text("%s", path ? path : ""), *rest = NULL;
    for (char *folder = strtok_r(folders, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
        load_folder(folder);
    free(folders);
    load_installed();
}

enum { PLUGIN_KEY = 0x2000 };

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    (void)state;
    if (key != PLUGIN_KEY)
        return ARGP_ERR_UNKNOWN;
    load_given(argument); /* new only if the flag was abbreviated */
    return 0;
}

static const struct argp_option options[] = {
    {"plugin", PLUGIN_KEY, "FILE.so", .group = -2,
     .doc = "Load a plug-in, besides those in TILEBENCH_PLUGIN_PATH; may be repeated"},
    {0},
};

const struct argp plugin_argp = {.options = options, .parser = parse_option};

const char *plugin_file(int index) {
    return index < loaded_count ? loaded[index].file : NULL;
}

const char *plugin_flags(void) {
    return flags ? flags : "";
}
