/* tilebench cxx: the system's C++ compiler, with our Ascend C headers and library. */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/exec/toolkit.h"
#include "bench/exec/torch.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/compile.h"
#include "bench/sources/ascendc/kinds.h"
#include "bench/sources/ascendc/launches.h"
#include "bench/sources/ascendc/loosen.h"
#include "bench/sources/ascendc/traced.h"
#include "kernels/ascendc/tiling.h"
#include "tiling/generation.h"

static const char USAGE[] =
    "Usage: tilebench cxx [OPTION...] COMPILER-ARGUMENT...\n"
    "Builds a program that launches Ascend C kernels with <<<...>>>, ACLRT_LAUNCH_KERNEL or\n"
    "ICPU_RUN_KF. It runs $CXX, or c++, with tilebench's headers and library. The program checks\n"
    "each kernel as it runs, and exits with 1 at a fault.\n\n"
    "Example:\n  tilebench cxx kernels.cpp main.cpp -o app\n\n"
    "      --target=CHIP          whose rules apply (default ascend910b2)\n"
    "      --ascendc=PATH         give it aclnn_NAME.h for each operator of this project\n"
    "      --op=NAMES             the operators that get a header, in a project of over 16\n"
    "      --torch                add the flags of the PyTorch in python3, and torch_npu's "
    "headers\n"
    "      --compiler=PROGRAM     in place of $CXX\n"
    "      --launch-headers=DIR   only write aclrtlaunch_NAME.h there, for each kernel\n\n"
    "A core that runs for 10 s is taken for an endless loop; -DTILEBENCH_SECONDS=N allows more.";

static char *scratch;

static void remove_scratch(void) {
    remove_tree(scratch);
}

const tb_target *chip_named(const char *name) {
    const tb_target *chip = tb_chip_find(name);
    if (!chip && !(chip = tb_chip_for_config(name)))
        die("--target: '%s' is no chip; 'tilebench list targets' names them", name);
    return chip;
}

static void add_target(word_list *options, const tb_target *chip) {
    tb_host_chip c = tb_host_chip_of(chip, chip->cores);
    words_format(options, "-D__CCE_AICORE__=%d", chip->generation->core_macro);
    words_format(options, "-D__NPU_ARCH__=%d", chip->generation->arch_macro);
    words_format(options, "-DTILEBENCH_TARGET=\"%s\"", chip->name);
    words_format(options,
                 "-DTILEBENCH_CHIP=%d,%d,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
                 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",0",
                 c.generation, c.soc_version, c.cores, c.split, c.ub_bytes, c.l2_bytes,
                 c.system_workspace_bytes, c.l1_bytes, c.l0a_bytes, c.l0b_bytes, c.l0c_bytes,
                 c.bias_bytes);
}

typedef struct {
    toolchain tools;
    ascendc_options projects;
    char *functions; /* the source of their aclnn functions */
    deployment deployed;
    const char *launch_headers; /* a folder */
} request;

/* The value of argv[*i], if that is this option, as --name=VALUE or --name VALUE. */
static const char *value_of(const char *option, char **argv, int *i) {
    size_t length = strlen(option);
    if (strncmp(argv[*i], option, length) != 0 || !strchr("=", argv[*i][length]))
        return NULL;
    if (argv[*i][length])
        return argv[*i] + length + 1;
    if (!argv[++*i])
        die("%s needs a value", option);
    return argv[*i];
}

/* Our own headers take the place of the copies in exec's toolkit. */
static bool is_toolkit_include(const char *folder) {
    autofree char *path = folder ? realpath(folder, NULL) : NULL;
    return path && !fnmatch("*/tilebench-*.toolkit/include", path, 0);
}

/* How many words here are an option that only the vendor's compiler needs. */
static int vendor_words(char *const *word) {
    if (words_have(WORDS("-I", "-isystem"), *word))
        return is_toolkit_include(word[1]) ? 2 : 0;
    if (!strncmp(*word, "-I", 2))
        return is_toolkit_include(*word + 2);
    if (!strcmp(*word, "-mllvm") ||
        (!strcmp(*word, "-x") && word[1] && words_have(WORDS("asc", "cce"), word[1])))
        return 2;
    return !fnmatch("-@(-cce-!(auto-sync*)|-npu-*|x@(asc|cce))", *word, FNM_EXTMATCH);
}

static void read_arguments(request *r, int argc, char **argv) {
    const char *target = getenv("TILEBENCH_TARGET"), *value;
    autowords word_list given = {0};
    bool uses_torch = false;
    tb_error error;
    for (int i = 1; i < argc; i++) {
        if ((value = value_of("--target", argv, &i))) {
            target = value;
        } else if ((value = value_of("--ascendc", argv, &i))) {
            die_unless(ascendc_open(&r->projects, value, &error), &error);
            repeat_flag("--ascendc", value);
        } else if ((value = value_of("--op", argv, &i))) {
            r->deployed.chosen = value;
        } else if ((value = value_of("--compiler", argv, &i))) {
            autofree char *word = shell_word(value);
            setenv("CXX", word, true);
        } else if ((value = value_of("--launch-headers", argv, &i))) {
            r->launch_headers = value;
        } else if (!strcmp(argv[i], "--torch")) {
            uses_torch = true;
        } else if (vendor_words(argv + i)) {
            i += vendor_words(argv + i) - 1;
        } else {
            words_add(&given, argv[i]);
        }
    }
    die_unless(!uses_torch || add_torch_flags(&given, &error), &error);
    r->deployed.projects = &r->projects;
    r->deployed.flags = plugin_flags();
    r->deployed.target = target ? chip_named(target) : NULL;
    die_unless(toolchain_open(&r->tools, &given, &error), &error);
    words_add(&r->tools.compiler, "-O1");
    add_target(&r->tools.compiler, chip_named(target ? target : TB_USUAL_CHIP));
}

/* By the environment, since clang objects to -isystem beside a preprocessed file. */
static void add_headers(const char *include) {
    tb_error error;
    autofree char *acl = find_acl_headers(&error);
    die_unless(acl, &error);
    const char *others = getenv("CPLUS_INCLUDE_PATH");
    autofree char *folders = format_text("%s:%s:%s%s%s", include, acl, scratch,
                                         others && *others ? ":" : "", others ? others : "");
    setenv("CPLUS_INCLUDE_PATH", folders, true);
}

static void add_library(word_list *command) {
    tb_error error;
    autofree char *folder = find_part("libtilebench.so", "/lib", "", &error);
    die_unless(folder, &error);
    words_extend(command,
                 WORDS("-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, "-ltilebench"));
}

/* The compiler's own messages, unless one line says it all. */
static _Noreturn void fail(const toolchain *t, const char *messages) {
    tb_error error;
    if (lacks_call(messages, t->headers, &error))
        fprintf(stderr, "%s\n", error.message);
    else
        fputs(messages, stderr);
    exit(EXIT_USAGE);
}

/* A source may include aclrtlaunch_NAME.h before the kernel has been seen. So an empty header
 * stands in for one that the compiler misses. False if that is not why it failed. */
static bool add_stand_in(const char *messages, word_list *stand_ins) {
    const char *name = strstr(messages, "fatal error: ");
    if (!name || !(name = strstr(name, "aclrtlaunch_")))
        return false;
    words_format(stand_ins, "%s/%.*s.h", scratch, (int)word_length(name), name);
    const char *path = stand_ins->items[stand_ins->count - 1];
    return access(path, F_OK) && write_text(path, "", &(tb_error){""});
}

/* Only the preprocessor sees the headers that a build system's list of dependencies needs. */
static void add_dependency_options(word_list *options, const word_list *arguments) {
    bool names_file = words_have(arguments, "-MF");
    for (size_t i = 0; names_file && i < arguments->count; i++) {
        char **word = arguments->items + i;
        if (words_have(WORDS("-MD", "-MMD", "-MP"), *word))
            words_add(options, *word);
        else if (words_have(WORDS("-MF", "-MT", "-MQ"), *word))
            words_extend(options, WORDS(word[0], word[1]));
    }
}

/* `stand_ins` is NULL once the real headers are there. */
static void read_unit(const toolchain *t, const char *source, unit *u, word_list *stand_ins) {
    if (access(source, R_OK))
        die("cannot read '%s': %s", source, strerror(errno));
    autowords word_list options = {0};
    add_arguments(&options, t, PREPROCESSING | EVERY_STEP);
    words_extend(&options, WORDS(KEEP_GLOBAL, "-include", TRACED_HEADER));
    /* The vendor's compiler knows these types before any header. */
    words_extend(&options, WORDS("-include", "stdint.h", "-include", "stddef.h"));
    add_dependency_options(&options, &t->arguments);
    tb_error error;
    while (!preprocess(t, &options, source, u, &error)) {
        die_unless(u->messages, &error);
        if (!stand_ins || !add_stand_in(u->messages, stand_ins))
            fail(t, u->messages);
        unit_free(u);
    }
}

static void start_kernels(const toolchain *t, const char *source, unit *u, const char *objections) {
    unit cube = {0};
    if (may_have_cube_cores(u)) {
        autowords word_list options = {0};
        add_arguments(&options, t, PREPROCESSING | EVERY_STEP);
        words_extend(&options, WORDS(KEEP_GLOBAL, "-include", TRACED_HEADER, AS_CUBE_CORE));
        tb_error error;
        if (!preprocess(t, &options, source, &cube, &error)) {
            die_unless(cube.messages, &error);
            fail(t, cube.messages);
        }
        loosen(&cube, objections);
        rewrite_launches(&cube, DROP_LAUNCHES);
    }
    start_entries(u, &cube, objections);
    unit_free(&cube);
}

/* Launches may lie in headers and macros, so it is the preprocessor's output that is rewritten.
 * That takes the source's place, under the same stem. */
static void add_source(word_list *command, const toolchain *tools, const char *source, unit *u,
                       const char *objections, uint64_t *digest) {
    const char *name = basename(source), *dot = strrchr(name, '.');
    bool differs = words_have(WORDS(".asc", ".cce"), dot);
    loosen(u, objections);
    for (const token *t = u->tokens; t < u->end; t++)
        differs |= t->edit || is(t, "__global__");
    if (!rewrite_launches(u, KEEP_LAUNCHES) && !differs) {
        words_add(command, source);
        return;
    }
    start_kernels(tools, source, u, objections);
    words_format(command, "%s/%zu/%.*s.ii", scratch, command->count, (int)(dot - name), name);
    char *copy = command->items[command->count - 1], *text = unit_text(u);
    trace_text(&text, TRACE_LINES, KERNEL, &u->sources);
    *digest = hash_words(*digest, WORDS(text));
    make_folders_above(copy);
    tb_error error;
    die_unless(write_text(copy, text, &error), &error);
    free(text);
}

/* One for each argument, and empty unless that is a source. The caller frees them. */
static unit *read_units(const toolchain *t, const char *launch_headers) {
    char **words = t->arguments.items;
    unit *units = allocate(t->arguments.count, sizeof *units);
    autowords word_list stand_ins = {0};
    tb_error error;
    for (size_t i = 0; i < t->arguments.count; i++)
        if (t->kinds[i] == SOURCE)
            read_unit(t, words[i], &units[i], &stand_ins);
    for (size_t i = 0; i < stand_ins.count; i++)
        unlink(stand_ins.items[i]);
    const char *folder = launch_headers ? launch_headers : stand_ins.count ? scratch : NULL;
    for (size_t i = 0; folder && i < t->arguments.count; i++)
        if (t->kinds[i] == SOURCE)
            die_unless(write_launch_headers(&units[i], folder, &error), &error);
    for (size_t i = 0; folder == scratch && i < t->arguments.count; i++) {
        if (t->kinds[i] == SOURCE) {
            unit_free(&units[i]);
            read_unit(t, words[i], &units[i], NULL);
        }
    }
    return units;
}

static bool has_any(const toolchain *t, const word_list *flags) {
    for (size_t i = 0; i < flags->count; i++)
        if (words_have(&t->arguments, flags->items[i]))
            return true;
    return false;
}

/* Returns a digest of the texts that stand in for sources. */
static uint64_t add_inputs(word_list *command, const request *r, const char *objections) {
    const toolchain *t = &r->tools;
    unit *units = read_units(t, r->launch_headers);
    uint64_t digest = 0;
    for (size_t i = 0; i < t->arguments.count; i++) {
        if (t->kinds[i] == SOURCE && !has_any(t, WORDS("-E", "-M", "-MM")))
            add_source(command, t, t->arguments.items[i], &units[i], objections, &digest);
        else
            words_add(command, t->arguments.items[i]);
        unit_free(&units[i]);
    }
    free(units);
    return digest;
}

static void add_functions(word_list *command, const char *source) {
    tb_error error;
    words_format(command, "%s/aclnn.ii", scratch);
    die_unless(write_text(command->items[command->count - 1], source, &error), &error);
}

static void check_outputs(const word_list *arguments) {
    autowords word_list outputs = {0};
    for (char **word = arguments->items; word != arguments->items + arguments->count; word++) {
        size_t flag = !strncmp(*word, "-o", 2) ? 2 : !strncmp(*word, "-MF", 3) ? 3 : 0;
        if (flag)
            words_add(&outputs, (*word)[flag] ? *word + flag : *++word);
        else
            note_input(*word);
    }
    tb_error error;
    for (size_t i = 0; i < outputs.count; i++)
        die_unless(check_not_input("the output", outputs.items[i], &error), &error);
}

static bool links(const toolchain *t) {
    return !has_any(t, WORDS("-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"));
}

/* It tries again for as long as the compiler's errors show loosen() something to change. */
static void compile(const request *r) {
    autofree char *objections = NULL, *output = NULL, *messages = NULL;
    for (uint64_t before = 0;;) {
        autowords word_list command = {0};
        words_extend(&command, &r->tools.compiler);
        uint64_t digest = add_inputs(&command, r, objections);
        check_outputs(&r->tools.arguments);
        if (r->launch_headers)
            return;
        if (messages && digest == before)
            fail(&r->tools, messages);
        if (links(&r->tools) && r->projects.ops.count)
            add_functions(&command, r->functions);
        if (links(&r->tools))
            add_library(&command);
        free(output);
        free(messages);
        if (run_program(&command, &output, &messages))
            break;
        append_text(&objections, "", "%s", messages);
        before = digest;
    }
    fputs(output, stdout);
    fputs(messages, stderr);
}

int cxx_command(int argc, char **argv) {
    if (argc < 2)
        die("name the program's sources, as in 'tilebench cxx kernel.cpp main.cpp -o app'");
    if (!strcmp(argv[1], "--help"))
        return puts(USAGE) < 0;
    const char *temporary = getenv("TMPDIR");
    scratch = format_text("%s/tilebench-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch))
        die("cannot make '%s': %s", scratch, strerror(errno));
    atexit(remove_scratch);

    static request r; /* projects last as long as the program */
    tb_error error;
    read_arguments(&r, argc, argv);
    die_unless(write_aclnn_headers(&r.deployed, scratch, &error), &error);
    if (r.launch_headers) {
        autofree char *inside = format_text("%s/", r.launch_headers);
        make_folders_above(inside);
    }
    r.functions = aclnn_source(&r.deployed);
    add_headers(r.tools.headers);
    compile(&r);
    return 0;
}
