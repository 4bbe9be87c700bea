/* tilebench cxx: the system's C++ compiler, with our Ascend C headers and library. */
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/cli/commands.h"
#include "bench/sources/ascendc/build.h"
#include "bench/sources/ascendc/lacking.h"
#include "bench/sources/ascendc/launches.h"
#include "bench/sources/ascendc/source_text.h"
#include "bench/sources/ascendc/toolchain.h"
#include "tiling/target.h"

static const char USAGE[] =
    "Usage: tilebench cxx [--target CHIP] COMPILER-ARGUMENT...\n"
    "Builds a program that launches Ascend C kernels with <<<...>>>, ACLRT_LAUNCH_KERNEL or\n"
    "ICPU_RUN_KF. It runs $CXX, or c++, with tilebench's headers and library. The program checks\n"
    "each kernel as it runs, and exits with 1 at a fault.\n\n"
    "      --target=CHIP          whose rules apply (default ascend910b2)\n\n"
    "A core that runs for 10 s is taken for an endless loop; -DTILEBENCH_SECONDS=N allows more.\n"
    "Example: tilebench cxx kernel.cpp main.cpp -o app";

typedef enum { FOR_EVERY_STEP, SOURCE, FOR_LAST_STEP } argument_kind;

typedef struct {
    word_list ours; /* the compiler, and the options that come before the user's */
    word_list given;
    argument_kind *kinds;
    bool links;
} invocation;

static char *scratch;

static int remove_entry(const char *path, const struct stat *s, int type, struct FTW *place) {
    (void)s, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static bool is_one_of(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static argument_kind kind_of(const char *word) {
    const char *dot = strrchr(word, '.');
    if (word[0] != '-')
        return dot && is_one_of(dot, ".cpp .cc .cxx .asc .cce") ? SOURCE : FOR_LAST_STEP;
    if (word[1] == 'o' || word[1] == 'M')
        return FOR_LAST_STEP;
    return is_one_of(word, "-c -S -E -fsyntax-only") ? FOR_LAST_STEP : FOR_EVERY_STEP;
}

static void add_target(word_list *ours, const char *name) {
    const tb_target *chip = tb_chip_find(name);
    if (!chip)
        die("--target: '%s' is no chip; 'tilebench list targets' names them", name);
    tb_host_chip c = host_chip(chip, chip->cores);
    char *macros = format_text("-D__CCE_AICORE__=%d -D__NPU_ARCH__=%d -DTILEBENCH_TARGET='\"%s\"' "
                               "-DTILEBENCH_CHIP=%d,%d,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64,
                               chip->generation->core_macro, chip->generation->arch_macro,
                               chip->name, c.generation, c.soc_version, c.cores, c.split,
                               c.ub_bytes, c.l2_bytes, c.system_workspace_bytes);
    words_split(ours, macros, "macros");
    free(macros);
}

static void read_arguments(invocation *v, int argc, char **argv) {
    const char *target = "ascend910b2";
    v->kinds = allocate(argc, sizeof *v->kinds);
    for (int i = 1; i < argc; i++) {
        bool takes_value = is_one_of(argv[i], "--target -o -I -D -U -L -l -x -include -isystem "
                                              "-iquote -MF -MT -MQ -Xlinker");
        if (takes_value && i + 1 == argc)
            die("%s needs a value", argv[i]);
        if (!strncmp(argv[i], "--target", 8) && (takes_value || argv[i][8] == '=')) {
            target = takes_value ? argv[++i] : argv[i] + 9;
        } else if (!is_one_of(argv[i], "-std=c++11 -std=gnu++11 -std=c++14 -std=gnu++14")) {
            v->links &= !is_one_of(argv[i], "-c -S -E -M -MM -fsyntax-only");
            argument_kind kind = kind_of(argv[i]);
            for (int last = i + takes_value; i <= last; i++) {
                v->kinds[v->given.count] = kind;
                words_add(&v->given, argv[i]);
            }
            i--;
        }
    }
    add_target(&v->ours, target);
}

/* The first of two places that has the file: where it is installed, or in the source tree. */
static char *folder_with(const char *file, const char *installed, const char *in_tree) {
    const char *const places[] = {installed, in_tree};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = format_text("%s/%s", places[i], file);
        bool exists = !access(path, R_OK);
        free(path);
        if (exists)
            return realpath(places[i], NULL);
    }
    die("cannot find %s in %s; 'make install' puts it there", file, installed);
}

/* By the environment, since clang objects to -isystem beside a preprocessed file. */
static void add_headers(void) {
    const char *include = ascendc_include_folder();
    char *installed = format_text("%s/../tilebench-acl", include);
    char *in_tree = format_text("%s/../../acl/include", include);
    char *acl = folder_with("acl/acl.h", installed, in_tree);
    const char *others = getenv("CPLUS_INCLUDE_PATH");
    char *folders = format_text("%s:%s:%s%s%s", include, acl, scratch, others && *others ? ":" : "",
                                others ? others : "");
    setenv("CPLUS_INCLUDE_PATH", folders, true);
    free(folders);
    free(acl);
    free(in_tree);
    free(installed);
}

static void add_library(word_list *command) {
    char *beside = realpath("/proc/self/exe", NULL);
    if (!beside)
        die("cannot find the command's own folder: %s", strerror(errno));
    *strrchr(beside, '/') = '\0';
    char *installed = format_text("%s/../lib", beside);
    char *folder = folder_with("libtilebench.so", installed, beside);
    const char *const words[] = {"-L",       folder, "-Xlinker",   "-rpath",
                                 "-Xlinker", folder, "-ltilebench"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words_add(command, words[i]);
    free(folder);
    free(installed);
    free(beside);
}

static void write_text(const char *path, const char *text) {
    FILE *out = fopen(path, "w");
    if (!out || fputs(text, out) < 0 || fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
}

/* Runs the compiler and shows its messages, unless one line says it all. Frees the command. */
static bool compile(word_list *command, bool is_last) {
    char *log = format_text("%s/messages", scratch);
    write_text(log, "");
    int status = run_logged(command, log);
    if (status < 0)
        die("cannot run the C++ compiler, which is $CXX or c++: %s", strerror(errno));
    char *messages = read_source(log), *lacking = status ? lacking_call(messages) : NULL;
    if (lacking)
        fprintf(stderr, "%s\n", lacking);
    else if (status || is_last)
        fputs(messages, status || strstr(messages, "warning: ") ? stderr : stdout);
    free(lacking);
    free(messages);
    free(log);
    words_free(command);
    return !status;
}

static word_list start_command(const invocation *v) {
    word_list command = {0};
    for (size_t i = 0; i < v->ours.count; i++)
        words_add(&command, v->ours.items[i]);
    return command;
}

/* Launches may lie in headers and macros, so it is the preprocessor's output that is rewritten.
 * That takes the source's place, under the same stem. */
static bool preprocess(invocation *v, size_t index) {
    const char *source = v->given.items[index], *slash = strrchr(source, '/');
    const char *name = slash ? slash + 1 : source, *dot = strrchr(name, '.');
    char *folder = format_text("%s/%zu", scratch, index);
    char *copy = format_text("%s/%.*s.ii", folder, (int)(dot - name), name);
    mkdir(folder, 0700);
    free(folder);
    word_list command = start_command(v);
    for (size_t i = 0; i < v->given.count; i++)
        if (v->kinds[i] == FOR_EVERY_STEP)
            words_add(&command, v->given.items[i]);
    const char *const rest[] = {"-E", "-x", "c++", source, "-o", copy};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        words_add(&command, rest[i]);
    bool done = compile(&command, false);
    char *text = done ? read_source(copy) : NULL;
    if (done && (rewrite_launches(&text) || is_one_of(dot, ".asc .cce"))) {
        write_text(copy, text);
        free(v->given.items[index]);
        v->given.items[index] = copy;
    } else {
        free(copy);
    }
    free(text);
    return done;
}

static bool build(invocation *v) {
    for (size_t i = 0; i < v->given.count; i++)
        if (v->kinds[i] == SOURCE) {
            char *text = read_source(v->given.items[i]);
            write_launch_headers(text, scratch);
            free(text);
        }
    for (size_t i = 0; i < v->given.count; i++)
        if (v->kinds[i] == SOURCE && !preprocess(v, i))
            return false;
    word_list command = start_command(v);
    for (size_t i = 0; i < v->given.count; i++)
        words_add(&command, v->given.items[i]);
    if (v->links)
        add_library(&command);
    return compile(&command, true);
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

    invocation v = {.links = true};
    add_compiler(&v.ours);
    words_split(&v.ours, "-std=gnu++17 -O1 -Wno-narrowing -fwrapv -fno-strict-aliasing", "flags");
    add_headers();
    read_arguments(&v, argc, argv);
    bool built = build(&v);
    words_free(&v.ours);
    words_free(&v.given);
    free(v.kinds);
    return built ? 0 : EXIT_USAGE;
}
