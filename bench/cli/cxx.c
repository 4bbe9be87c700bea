/* tilebench cxx: the system's C++ compiler, with our Ascend C headers and library. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/sources/ascendc/build.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/compile.h"
#include "bench/sources/ascendc/launches.h"

static const char USAGE[] =
    "Usage: tilebench cxx [--target CHIP] COMPILER-ARGUMENT...\n"
    "Builds a program that launches Ascend C kernels with <<<...>>>, ACLRT_LAUNCH_KERNEL or\n"
    "ICPU_RUN_KF. It runs $CXX, or c++, with tilebench's headers and library. The program checks\n"
    "each kernel as it runs, and exits with 1 at a fault.\n\n"
    "      --target=CHIP          whose rules apply (default ascend910b2)\n\n"
    "A core that runs for 10 s is taken for an endless loop; -DTILEBENCH_SECONDS=N allows more.\n"
    "Example: tilebench cxx kernel.cpp main.cpp -o app";

static char *scratch;

static void remove_scratch(void) {
    remove_tree(scratch);
}

static void add_target(word_list *options, const char *name) {
    const tb_target *chip = tb_chip_find(name);
    if (!chip)
        die("--target: '%s' is no chip; 'tilebench list targets' names them", name);
    tb_host_chip c = host_chip(chip, chip->cores);
    words_format(options, "-D__CCE_AICORE__=%d", chip->generation->core_macro);
    words_format(options, "-D__NPU_ARCH__=%d", chip->generation->arch_macro);
    words_format(options, "-DTILEBENCH_TARGET=\"%s\"", chip->name);
    words_format(options, "-DTILEBENCH_CHIP=%d,%d,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64,
                 c.generation, c.soc_version, c.cores, c.split, c.ub_bytes, c.l2_bytes,
                 c.system_workspace_bytes);
}

static void read_arguments(toolchain *t, int argc, char **argv) {
    const char *target = TB_USUAL_CHIP;
    autowords word_list given = {0};
    for (int i = 1; i < argc; i++) {
        if (!strncmp(argv[i], "--target=", 9))
            target = argv[i] + 9;
        else if (strcmp(argv[i], "--target") != 0)
            words_add(&given, argv[i]);
        else if (!(target = argv[++i]))
            die("--target needs a value");
    }
    tb_error error;
    die_unless(toolchain_open(t, &given, &error), &error);
    words_add(&t->compiler, "-O1");
    add_target(&t->compiler, target);
}

/* By the environment, since clang objects to -isystem beside a preprocessed file. */
static void add_headers(const char *include) {
    tb_error error;
    autofree char *acl =
        find_part("acl/acl.h", "/include/tilebench-acl", "/kernels/acl/include", &error);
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

/* `stand_ins` is NULL once the real headers are there. */
static void read_unit(const toolchain *t, const char *source, unit *u, word_list *stand_ins) {
    if (access(source, R_OK))
        die("cannot read '%s': %s", source, strerror(errno));
    autowords word_list options = {0};
    add_arguments(&options, t, PREPROCESSING | EVERY_STEP);
    words_add(&options, KEEP_GLOBAL);
    tb_error error;
    while (!preprocess(t, &options, source, u, &error)) {
        die_unless(u->messages, &error);
        if (!stand_ins || !add_stand_in(u->messages, stand_ins))
            fail(t, u->messages);
        unit_free(u);
    }
}

/* Launches may lie in headers and macros, so it is the preprocessor's output that is rewritten.
 * That takes the source's place, under the same stem. */
static void add_source(word_list *command, const char *source, unit *u) {
    const char *name = basename(source), *dot = strrchr(name, '.');
    if (!rewrite_launches(u, KEEP_LAUNCHES) && !words_have(WORDS(".asc", ".cce"), dot)) {
        words_add(command, source);
        return;
    }
    words_format(command, "%s/%zu/%.*s.ii", scratch, command->count, (int)(dot - name), name);
    char *copy = command->items[command->count - 1], *text = unit_text(u);
    make_folders_above(copy);
    tb_error error;
    die_unless(write_text(copy, text, &error), &error);
    free(text);
}

static void add_inputs(word_list *command, const toolchain *t) {
    char **words = t->arguments.items;
    unit *units = allocate(t->arguments.count, sizeof *units);
    autowords word_list stand_ins = {0};
    tb_error error;
    for (size_t i = 0; i < t->arguments.count; i++)
        if (t->kinds[i] == SOURCE)
            read_unit(t, words[i], &units[i], &stand_ins);
    for (size_t i = 0; i < stand_ins.count; i++)
        unlink(stand_ins.items[i]);
    for (size_t i = 0; stand_ins.count && i < t->arguments.count; i++)
        if (t->kinds[i] == SOURCE)
            die_unless(write_launch_headers(&units[i], scratch, &error), &error);
    for (size_t i = 0; i < t->arguments.count; i++) {
        if (t->kinds[i] == SOURCE && stand_ins.count) {
            unit_free(&units[i]);
            read_unit(t, words[i], &units[i], NULL);
        }
        if (t->kinds[i] == SOURCE)
            add_source(command, words[i], &units[i]);
        else
            words_add(command, words[i]);
        unit_free(&units[i]);
    }
    free(units);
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

    toolchain t;
    read_arguments(&t, argc, argv);
    add_headers(t.headers);
    autowords word_list command = {0};
    words_extend(&command, &t.compiler);
    add_inputs(&command, &t);
    check_outputs(&t.arguments);
    bool links = true;
    for (size_t i = 0; i < t.arguments.count; i++)
        links &= !words_have(WORDS("-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"),
                             t.arguments.items[i]);
    if (links)
        add_library(&command);
    char *output, *messages;
    if (!run_program(&command, &output, &messages))
        fail(&t, messages);
    fputs(output, stdout);
    fputs(messages, stderr);
    free(output);
    free(messages);
    toolchain_close(&t);
    return 0;
}
