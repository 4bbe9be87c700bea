#include "bench/exec/toolkit.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/exec/torch.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/compile.h"
#include "tiling/generation.h"
#include "tiling/target.h"

EMBED(compiler_script, "bench/exec/templates/bisheng.sh");
EMBED(profiler_script, "bench/exec/templates/msprof.sh");
EMBED(launcher_cmake, "bench/exec/templates/launcher.cmake");
EMBED(ascendc_cmake, "bench/exec/templates/ascendc.cmake");
EMBED(cpu_mode_cmake, "bench/exec/templates/tikicpulib-config.cmake");
EMBED(language_cmake, "bench/exec/templates/ASCConfig.cmake");

#define CUSTOM "opp/vendors/customize"
#define NOTHING_TO_SET "# tilebench exec has set the environment.\n"

static const char *const files[][2] = {
    {"bin/setenv.bash", NOTHING_TO_SET},
    {"set_env.sh", NOTHING_TO_SET},
    {CUSTOM "/bin/set_env.bash", NOTHING_TO_SET},
    {"bin/bisheng", compiler_script},
    {"bin/msprof", profiler_script},
    {"bin/atc", "#!/bin/sh\necho 'tilebench: atc makes no model; operators run from --ascendc'\n"},
    {"lib/cmake/launcher.cmake", launcher_cmake},
    {"lib/cmake/ASC/ASCConfig.cmake", language_cmake},
    {"lib/cmake/tikicpulib/tikicpulib-config.cmake", cpu_mode_cmake},
    {"compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake", ascendc_cmake},
};

/* Each release of the toolkit has moved its folders, and scripts use all of the places. */
static const char *const links[][2] = {
    {"bin/ccec", "bin/bisheng"},
    {"compiler/ccec_compiler/bin", "bin"},
    {"compiler/lib64", "lib64"},
    {"tools/tikcpp", "compiler/tikcpp"},
    {"tools/tikicpulib/lib/cmake", "lib/cmake/tikicpulib"},
    {"tools/tikicpulib/lib/include", "include"},
    {"runtime/include", "include"},
    {"runtime/lib64", "lib64"},
    {"acllib/include", "include"},
    {"acllib/lib64", "lib64"},
    {"lib64/stub", "lib64"},
    {"lib64/libopapi.so", CUSTOM "/op_api/lib/libcust_opapi.so"},
    {"lib64/libcust_opapi.so", CUSTOM "/op_api/lib/libcust_opapi.so"},
};

/* Each is libtilebench under another name. */
static const char *const libraries[] = {
    "libtilebench.so.1", "libascendcl.so",      "libnnopbase.so",     "libacl_op_compiler.so",
    "libacl_rt.so",      "libruntime.so",       "libtiling_api.so",   "libregister.so",
    "libplatform.so",    "libascendalog.so",    "libunified_dlog.so", "libc_sec.so",
    "libgraph.so",       "libgraph_base.so",    "libexe_graph.so",    "libascendc_runtime.so",
    "libmmpa.so",        "liberror_manager.so", "libprofapi.so",      "libascend_dump.so",
};

char *our_command(void) {
    return or_die(realpath("/proc/self/exe", NULL));
}

char *find_acl_headers(tb_error *error) {
    return find_part("acl/acl.h", "/include/tilebench-acl", "/kernels/acl/include", error);
}

static char *draft_of(const char *path) {
    char *draft = format_text("%s.%d", path, getpid());
    make_folders_above(draft);
    return draft;
}

static bool publish(bool made, const char *draft, const char *path, tb_error *error) {
    if (made && !rename(draft, path))
        return true;
    tb_fail(error, "cannot write '%s': %s; name another cache in $TILEBENCH_CACHE", path,
            strerror(errno));
    unlink(draft);
    return false;
}

bool place_file(const char *path, const char *text, tb_error *error) {
    autofree char *before = read_text(path, NULL);
    if (before && !strcmp(before, text))
        return true;
    autofree char *draft = draft_of(path);
    bool made =
        write_text(draft, text, error) && (strncmp(text, "#!", 2) != 0 || !chmod(draft, 0700));
    return publish(made, draft, path, error);
}

static bool place_link(const char *toolkit, const char *name, const char *target, tb_error *error) {
    autofree char *path = format_text("%s/%s", toolkit, name), *draft = draft_of(path);
    autofree char *to =
        format_text("%s%s%s", *target == '/' ? "" : toolkit, *target == '/' ? "" : "/", target);
    return publish(!symlink(to, draft), draft, path, error);
}

/* Copies, so that a script which writes or deletes there cannot harm tilebench's own. */
static bool copy_headers(char *from, const char *toolkit, tb_error *error) {
    FTS *walk = from ? fts_open((char *[]){from, NULL}, FTS_LOGICAL, NULL) : NULL;
    bool done = walk;
    for (const FTSENT *entry; done && (entry = fts_read(walk));) {
        autofree char *text = read_text(entry->fts_path, NULL);
        autofree char *path = format_text("%s/include%s", toolkit, entry->fts_path + strlen(from));
        done = !text || place_file(path, text, error);
    }
    if (walk)
        fts_close(walk);
    return done;
}

static char *build_functions(const deployment *d, const toolchain *t, char *library_folder,
                             tb_error *error) {
    if (!d->projects->ops.count)
        return format_text("%s/libtilebench.so", library_folder);
    autofree char *source = aclnn_source(d), *messages = NULL;
    char *path =
        compile_library(t,
                        WORDS("-fPIC", "-Wl,-soname,libcust_opapi.so", "-L", library_folder,
                              "-Xlinker", "-rpath", "-Xlinker", library_folder, "-ltilebench"),
                        WORDS(source), &(uint64_t){0}, &messages, error);
    if (messages)
        tb_fail(error, "cannot build libcust_opapi: %s", messages);
    return path;
}

static bool place_libraries(const deployment *d, const toolchain *t, const char *toolkit,
                            tb_error *error) {
    autofree char *folder = find_part("libtilebench.so", "/lib", "", error);
    autofree char *built = folder ? build_functions(d, t, folder, error) : NULL;
    if (!built)
        return false;
    autofree char *ours = format_text("%s/libtilebench.so", folder),
                  *functions = or_die(realpath(built, NULL));
    bool done = place_link(toolkit, CUSTOM "/op_api/lib/libcust_opapi.so", functions, error);
    for (size_t i = 0; done && i < COUNT_OF(libraries); i++) {
        autofree char *name = format_text("lib64/%s", libraries[i]);
        done = place_link(toolkit, name, ours, error);
    }
    return done;
}

/* Scripts look a chip's short name up there. */
static bool place_platform_files(const char *toolkit, tb_error *error) {
    bool done = true;
    const tb_target *chip;
    for (int i = 0; done && (chip = tb_chip_at(i)); i++) {
        tb_soc_name name = tb_soc_name_of(chip);
        autofree char *path = format_text("%s/data/platform_config/%s.ini", toolkit, name.text);
        autofree char *text = format_text("[version]\nSoC_version=%s\nShort_SoC_version=%s\n",
                                          name.text, chip->generation->configs[0]);
        done = place_file(path, text, error);
    }
    return done;
}

static bool fill_toolkit(const deployment *d, const toolchain *t, const char *toolkit,
                         tb_error *error) {
    bool done = place_platform_files(toolkit, error);
    for (size_t i = 0; done && i < COUNT_OF(files); i++) {
        autofree char *path = format_text("%s/%s", toolkit, files[i][0]);
        done = place_file(path, files[i][1], error);
    }
    for (size_t i = 0; done && i < COUNT_OF(links); i++)
        done = place_link(toolkit, links[i][0], links[i][1], error);
    struct utsname system = {0};
    uname(&system);
    autofree char *by_machine = format_text("%s-linux", system.machine), *self = our_command();
    autofree char *custom = format_text("%s/" CUSTOM "/op_api/include", toolkit);
    autofree char *acl = find_acl_headers(error);
    return done && place_link(toolkit, by_machine, toolkit, error) &&
           place_link(toolkit, "bin/tilebench", self, error) && copy_headers(acl, toolkit, error) &&
           copy_headers(t->headers, toolkit, error) && place_libraries(d, t, toolkit, error) &&
           write_aclnn_headers(d, custom, error);
}

static bool fill_with_tools(const deployment *d, const char *toolkit, tb_error *error) {
    toolchain t;
    bool opened = toolchain_open(&t, &(word_list){0}, error);
    t.cache = cache_folder();
    bool done = opened && fill_toolkit(d, &t, toolkit, error);
    toolchain_close(&t);
    return done;
}

char *lay_out_toolkit(const deployment *d, tb_error *error) {
    autofree char *cache = cache_folder(), *self = our_command(), *source = aclnn_source(d);
    autofree char *named = cache_path(
        cache, hash_words(0, WORDS(self, source, d->chosen ? (char *)d->chosen : "")), "toolkit/");
    make_folders_above(named);
    utimensat(AT_FDCWD, named, NULL, 0); /* it is in use */
    char *toolkit = realpath(named, NULL);
    if (!toolkit)
        tb_fail(error, "cannot write in the cache '%s': %s; name another in $TILEBENCH_CACHE",
                cache, strerror(errno));
    else if (strpbrk(toolkit, ":;"))
        tb_fail(error, "a search path cannot hold '%s'; name another cache in $TILEBENCH_CACHE",
                toolkit);
    else if (fill_with_tools(d, toolkit, error))
        return toolkit;
    free(toolkit);
    return NULL;
}

static void set_path(const char *variable, const char *folder, const char *below, bool is_list) {
    const char *others = is_list ? getenv(variable) : NULL;
    autofree char *value = format_text("%s%s", folder, below);
    if (others && *others)
        append_text(&value, ":", "%s", others);
    setenv(variable, value, true);
}

bool point_environment_at(const char *toolkit, const deployment *d, tb_error *error) {
    static const struct {
        const char *name, *below;
        bool is_list;
    } variables[] = {
        {"ASCEND_HOME_PATH", ""},
        {"ASCEND_HOME_DIR", ""},
        {"ASCEND_INSTALL_PATH", ""},
        {"ASCEND_TOOLKIT_HOME", ""},
        {"ASCEND_CANN_PACKAGE_PATH", ""},
        {"ASCEND_AICPU_PATH", ""},
        {"DDK_PATH", ""},
        {"ASCEND_OPP_PATH", "/opp"},
        {"ASCEND_CUSTOM_OPP_PATH", "/" CUSTOM},
        {"NPU_HOST_INC", "/include"},
        {"NPU_HOST_LIB", "/lib64"},
        {"TILEBENCH", "/bin/tilebench"},
        {"PATH", "/bin", true},
        {"CPLUS_INCLUDE_PATH", "/include", true},
        {"CPLUS_INCLUDE_PATH", "/" CUSTOM "/op_api/include", true},
        {"LIBRARY_PATH", "/lib64", true},
        {"LD_LIBRARY_PATH", "/lib64", true},
        {"CMAKE_PREFIX_PATH", "", true},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        set_path(variables[i].name, toolkit, variables[i].below, variables[i].is_list);
    autofree char *cache = format_text("%s", toolkit); /* a script may change HOME */
    *strrchr(cache, '/') = '\0';
    *strrchr(cache, '/') = '\0';
    setenv("TILEBENCH_CACHE", cache, true);
    if (d->target)
        setenv("TILEBENCH_TARGET", d->target->name, true);
    autofree char *python = find_python_packages(error);
    if (!python)
        return false;
    set_path("PYTHONPATH", python, "", true);
    /* For a build that takes torch_npu to lie in Python's site-packages. */
    set_path("CPLUS_INCLUDE_PATH", python, "/torch_npu/include", true);
    set_path("LIBRARY_PATH", python, "/torch_npu/lib", true);
    return true;
}
