#include "bench/sources/ascendc/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "bench/base/files.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

enum { MAX_NESTED_FILES = 8 };

void words_format(word_list *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *word;
    int length = vasprintf(&word, format, arguments);
    va_end(arguments);
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = or_die(length < 0 ? NULL : word);
}

void words_add(word_list *list, const char *word) {
    words_format(list, "%s", word);
}

void words_extend(word_list *list, const word_list *more) {
    for (size_t i = 0; i < more->count; i++)
        words_add(list, more->items[i]);
}

bool words_have(const word_list *list, const char *word) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i], word))
            return true;
    return false;
}

void words_free(word_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (word_list){0};
}

bool words_split(word_list *list, const char *text, const char *what, tb_error *error) {
    wordexp_t words;
    if (wordexp(text, &words, WRDE_NOCMD))
        return tb_fail(
            error, "cannot split %s '%s' into words: close its quotes, and quote any of |&;<>(){}`",
            what, text);
    words_extend(list, &(word_list){words.we_wordv, words.we_wordc});
    wordfree(&words);
    return true;
}

static char *read_and_close(int file, size_t *size) {
    struct stat s;
    char *text = !fstat(file, &s) && S_ISREG(s.st_mode) ? or_die(malloc(s.st_size + 1)) : NULL;
    size_t count = text ? tb_max(pread(file, text, s.st_size, 0), 0) : 0;
    if (text)
        text[count] = '\0';
    if (size)
        *size = count;
    close(file);
    return text;
}

char *read_text(const char *path, size_t *size) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return file < 0 ? NULL : read_and_close(file, size);
}

bool write_text(const char *path, const char *text, tb_error *error) {
    return write_output("the file", path, text, strlen(text), error);
}

bool run_program(const word_list *command, char **output, char **messages) {
    int files[] = {memfd_create("output", MFD_CLOEXEC), memfd_create("messages", MFD_CLOEXEC)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, files[0], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    size_t count = 0;
    while (environ[count])
        count++;
    char **words = allocate(command->count + 1, sizeof *words),
         **variables = allocate(count + 2, sizeof *variables);
    memcpy(words, command->items, command->count * sizeof *words);
    for (size_t i = 0; i <= count; i++)
        variables[i] =
            i < count && strncmp(environ[i], "LC_ALL=", 7) != 0 ? environ[i] : "LC_ALL=C";
    pid_t child;
    int status = -1, failure = posix_spawnp(&child, words[0], &actions, NULL, words, variables);
    if (failure)
        dprintf(files[1], "cannot run %s: %s\n", words[0], strerror(failure));
    while (!failure && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    free(variables);
    free(words);
    posix_spawn_file_actions_destroy(&actions);
    char **texts[] = {output, messages};
    for (int i = 0; i < 2; i++)
        if (texts[i])
            *texts[i] = or_die(read_and_close(files[i], NULL));
        else
            close(files[i]);
    return !status;
}

/* As compilers split an @FILE: at white space, but for quotes and backslashes. */
static void split_arguments(word_list *list, char *text) {
    for (const char *at = text; *(at = skip_space(at));) {
        char *end = text, quote = 0;
        for (; *at && (quote || !isspace((unsigned char)*at)); at++)
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? 0 : *at;
            else
                *end++ = *at == '\\' && at[1] ? *++at : *at;
        words_format(list, "%.*s", (int)(end - text), text);
    }
}

static void expand(word_list *list, const word_list *arguments, int depth) {
    for (size_t i = 0; i < arguments->count; i++) {
        char *word = arguments->items[i];
        autofree char *text =
            *word == '@' && depth < MAX_NESTED_FILES ? read_text(word + 1, NULL) : NULL;
        autowords word_list inside = {0};
        if (text) {
            note_input(word + 1);
            split_arguments(&inside, text);
            expand(list, &inside, depth + 1);
        } else if (!strncmp(word, AUTO_SYNC, strlen(AUTO_SYNC))) {
            words_add(list,
                      strcmp(word, AUTO_SYNC "=off") ? "-DTILEBENCH_MANUAL_SYNC=0" : MANUAL_SYNC);
        } else {
            words_extend(list, strncmp(word, "-I", 2) != 0 || !word[2] ? WORDS(word)
                                                                       : WORDS("-I", word + 2));
        }
    }
}

static bool matches(const char *word, const char *pattern) {
    return !fnmatch(pattern, word, FNM_EXTMATCH);
}

static argument_kind kind_of(const char *word) {
    if (*word != '-')
        return matches(word, "*.@(cpp|cc|cxx|asc|cce)") ? SOURCE : LAST_STEP;
    if (matches(word, "-@(I|D|U|include|imacros|isystem|iquote|idirafter)*"))
        return PREPROCESSING;
    return matches(word, "-@([oMlL]*|Wl,*|Xlinker|[cSE]|fsyntax-only)") ? LAST_STEP : EVERY_STEP;
}

static bool read_arguments(toolchain *t, const word_list *arguments, tb_error *error) {
    expand(&t->arguments, arguments, 0);
    t->kinds = allocate(t->arguments.count, sizeof *t->kinds);
    for (size_t i = 0; i < t->arguments.count; i++) {
        char *word = t->arguments.items[i];
        argument_kind kind = t->kinds[i] = kind_of(word);
        if (matches(word, "-std=@(c|gnu)++1[14]")) /* our headers need C++17 */
            word[strlen(word) - 1] = '7';
        if (!matches(word, "-@([oIDULlx]|include|imacros|isystem|iquote|idirafter|M[FTQ]|Xlinker)"))
            continue;
        if (++i == t->arguments.count)
            return tb_fail(error, "%s needs a value", word);
        t->kinds[i] = kind;
    }
    return true;
}

void add_arguments(word_list *command, const toolchain *t, unsigned kinds) {
    for (size_t i = 0; i < t->arguments.count; i++)
        if (t->kinds[i] & kinds)
            words_add(command, t->arguments.items[i]);
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

/* Every program of this name on the PATH counts, since the first may only call the next. */
static bool hash_programs(uint64_t *hash, const char *name) {
    const char *folders = strchr(name, '/')   ? ""
                          : *variable("PATH") ? variable("PATH")
                                              : "/usr/bin";
    bool found = false;
    do {
        int length = (int)strcspn(folders, ":");
        autofree char *path = format_text("%.*s%s%s", length, folders, length ? "/" : "", name);
        if (!access(path, X_OK))
            *hash = hash_contents(*hash, path), found = true;
        folders += length;
    } while (*folders++);
    return found;
}

/* Files of options that other programs expand, as in -Wl,@FILE or -specs=FILE. */
static void hash_option_files(uint64_t *hash, const word_list *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *mark = strpbrk(words->items[i], "@=");
        autofree char *text =
            mark && !matches(words->items[i], "-D*") ? read_text(mark + 1, NULL) : NULL;
        if (text)
            *hash = hash_bytes(*hash, text, strlen(text));
    }
}

static bool find_compiler(toolchain *t, tb_error *error) {
    static const char *const variables[] = {"CXX",          "CPATH",         "CPLUS_INCLUDE_PATH",
                                            "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"};
    if (!words_split(&t->compiler, variable("CXX"), "$CXX", error))
        return false;
    if (!t->compiler.count)
        words_add(&t->compiler, "c++");
    for (size_t i = 0; i < t->compiler.count; i++)
        if (!hash_programs(&t->identity, t->compiler.items[i]) && !i)
            return tb_fail(error,
                           "cannot run the C++ compiler '%s'; install g++, or name another in $CXX",
                           t->compiler.items[0]);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = variable(variables[i]);
        t->identity = hash_bytes(t->identity, value, strlen(value));
    }
    hash_option_files(&t->identity, &t->compiler);
    hash_option_files(&t->identity, &t->arguments);
    words_extend(&t->compiler,
                 WORDS("-std=gnu++17", "-Wno-narrowing", "-fwrapv", "-fno-strict-aliasing"));
    return true;
}

char *find_part(const char *file, const char *installed, const char *in_tree, tb_error *error) {
    autofree char *above = realpath("/proc/self/exe", NULL);
    for (char *slash; above && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        for (int i = 0; i < 2; i++) {
            autofree char *path = format_text("%s%s/%s", above, i ? installed : in_tree, file);
            if (!access(path, R_OK))
                return format_text("%s%s", above, i ? installed : in_tree);
        }
    }
    tb_fail(error, "cannot find %s: 'make install' puts it in PREFIX%s", file, installed);
    return NULL;
}

bool toolchain_open(toolchain *t, const word_list *arguments, tb_error *error) {
    *t = (toolchain){0};
    return read_arguments(t, arguments, error) && find_compiler(t, error) &&
           (t->headers = find_part("kernel_operator.h", "/include/tilebench-ascendc",
                                   "/kernels/ascendc/include", error));
}

void toolchain_close(toolchain *t) {
    words_free(&t->compiler);
    words_free(&t->arguments);
    free(t->kinds);
    free(t->headers);
    free(t->cache);
}
