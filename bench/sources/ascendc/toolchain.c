#include "bench/sources/ascendc/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wordexp.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/source_text.h"

enum { KEEP_SECONDS = 30 * 24 * 3600 };

void words_add(word_list *list, const char *word) {
    char **items = allocate(list->count + 2, sizeof *items);
    if (list->count)
        memcpy(items, list->items, list->count * sizeof *items);
    free(list->items);
    list->items = items;
    items[list->count++] = format_text("%s", word);
}

void words_free(word_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (word_list){0};
}

void words_split(word_list *list, const char *text, const char *what) {
    wordexp_t words;
    if (wordexp(text, &words, WRDE_NOCMD))
        die("cannot split %s '%s' into words: close its quotes, and quote any of |&;<>(){}`", what,
            text);
    for (size_t i = 0; i < words.we_wordc; i++)
        words_add(list, words.we_wordv[i]);
    wordfree(&words);
}

const char *ascendc_include_folder(void) {
    static const char *const places[] = {"include/tilebench-ascendc", "kernels/ascendc/include"};
    static char *found;
    char *above = found ? NULL : realpath("/proc/self/exe", NULL);
    for (char *slash; !found && above && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        for (size_t i = 0; i < COUNT_OF(places) && !found; i++) {
            char *header = format_text("%s/%s/host/abi.h", above, places[i]);
            if (!access(header, R_OK))
                found = format_text("%s/%s", above, places[i]);
            free(header);
        }
    }
    free(above);
    if (!found)
        die("cannot find the Ascend C headers: 'make install' puts them in PREFIX/%s", places[0]);
    return found;
}

void add_compiler(word_list *command) {
    size_t before = command->count;
    const char *named = getenv("CXX");
    if (named)
        words_split(command, named, "$CXX");
    if (command->count == before)
        words_add(command, "c++");
}

void recipe_add(recipe *r, char *name, char *text, bool is_unit) {
    r->files = grow(r->files, r->file_count, sizeof *r->files);
    r->files[r->file_count++] = (build_file){name, text, is_unit, NULL};
}

void recipe_free(recipe *r) {
    for (size_t i = 0; i < r->file_count; i++) {
        free(r->files[i].name);
        free(r->files[i].text);
        free(r->files[i].origin);
    }
    free(r->files);
    words_free(&r->flags);
    *r = (recipe){0};
}

/* For each recipe it holds KEY.reads, which lists the other files that the compiler read, and
 * KEY-STAMP.so for each state of those files. Both arrive by a rename, so there are no locks. */
static const char *cache_folder(void) {
    static char *folder;
    if (folder)
        return folder;
    const char *own = getenv("TILEBENCH_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    folder = own && *own         ? format_text("%s/ascendc/", own)
             : shared && *shared ? format_text("%s/tilebench/ascendc/", shared)
                                 : format_text("%s/.cache/tilebench/ascendc/", user   ? user->pw_dir
                                                                               : home ? home
                                                                                      : "");
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0700); /* a failure shows at the first write */
    }
    return folder;
}

static uint64_t hash_text(uint64_t seed, const char *text) {
    return text ? hash_bytes(seed, text, strlen(text) + 1) : seed + 1;
}

static uint64_t key_of(const recipe *r) {
    static const char *const variables[] = {"CXX", "CPATH", "CPLUS_INCLUDE_PATH"};
    uint64_t key = hash_text(hash_text(0, TB_VERSION), ascendc_include_folder());
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        key = hash_text(key, getenv(variables[i]));
    for (size_t i = 0; i < r->flags.count; i++)
        key = hash_text(key, r->flags.items[i]);
    for (size_t i = 0; i < r->file_count; i++)
        key = hash_text(hash_text(key + r->files[i].is_unit, r->files[i].name), r->files[i].text);
    return key;
}

static int64_t nanoseconds(struct timespec time) {
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* A file that changed after `began` may not be what the compiler saw, so its stamp matches none. */
static char *library_path(uint64_t key, const char *reads, int64_t began) {
    char *paths = format_text("%s", reads), *rest = NULL;
    uint64_t stamp = 0;
    for (char *path = strtok_r(paths, "\n", &rest); path; path = strtok_r(NULL, "\n", &rest)) {
        struct stat s = {0};
        stat(path, &s);
        int64_t changed = nanoseconds(s.st_ctim);
        const int64_t state[] = {s.st_ino, s.st_size, changed, changed >= began ? began : 0};
        stamp = hash_bytes(stamp, state, sizeof state);
    }
    free(paths);
    return format_text("%s%016" PRIx64 "-%016" PRIx64 ".so", cache_folder(), key, stamp);
}

static char *list_path(uint64_t key) {
    return format_text("%s%016" PRIx64 ".reads", cache_folder(), key);
}

static char *write_in(const char *folder, const char *name, const char *text) {
    char *path = format_text("%s/%s", folder, name);
    FILE *out = fopen(path, "w");
    if (!out || fputs(text, out) < 0 || fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
    return path;
}

int run_logged(const word_list *command, const char *log) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    word_list environment = {0};
    words_add(&environment, "LC_ALL=C"); /* we read its messages */
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "LC_ALL=", 7) != 0)
            words_add(&environment, *variable);
    pid_t child;
    int status = 0, failure = posix_spawnp(&child, command->items[0], &actions, NULL,
                                           command->items, environment.items);
    while (!failure && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    words_free(&environment);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? -1 : status;
}

bool compiler_takes(const char *flag) {
    word_list command = {0};
    add_compiler(&command);
    words_split(&command, "-E -x c++ /dev/null", "flags");
    words_add(&command, flag);
    bool takes = !run_logged(&command, "/dev/null");
    words_free(&command);
    return takes;
}

/* -H does not list what -include reads, so each unit includes that itself. */
static char *forced_includes(const word_list *flags, word_list *others) {
    char *lines = format_text("%s", "");
    for (size_t i = 0; i < flags->count; i++) {
        if (strcmp(flags->items[i], "-include") != 0 || i + 1 == flags->count) {
            words_add(others, flags->items[i]);
            continue;
        }
        char *path = realpath(flags->items[++i], NULL);
        append_text(&lines, "", "#include \"%s\"\n", path ? path : flags->items[i]);
        free(path);
    }
    return lines;
}

static bool compile(const recipe *r, const char *folder, const char *library, const char *log) {
    word_list command = {0};
    add_compiler(&command);
    words_split(&command,
                "-std=gnu++17 -shared -fPIC -fvisibility=hidden -g1 -pipe -H -w -Wno-narrowing "
                "-fwrapv -fno-strict-aliasing -ffp-contract=off",
                "flags");
    word_list flags = {0};
    char *forced = forced_includes(&r->flags, &flags);
    for (size_t i = 0; i < r->file_count; i++) {
        char *text = format_text("%s%s", r->files[i].is_unit ? forced : "", r->files[i].text);
        char *path = write_in(folder, r->files[i].name, text);
        free(text);
        if (r->files[i].is_unit)
            words_add(&command, path);
        free(path);
    }
    const char *const rest[] = {"-o", library, "-I", ascendc_include_folder()};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        words_add(&command, rest[i]);
    for (size_t i = 0; i < flags.count; i++)
        words_add(&command, flags.items[i]);
    words_free(&flags);
    free(forced);
    int status = run_logged(&command, log);
    if (status < 0)
        die("cannot run the C++ compiler '%s': %s; install g++, or name another in $CXX",
            command.items[0], strerror(errno));
    words_free(&command);
    return !status;
}

/* -H puts each header on a line of its own, after a dot for each level. */
static void split_log(const char *log, const char *folder, char **reads, char **messages) {
    char *text = read_source(log), *rest = NULL;
    size_t sizes[2];
    FILE *headers = open_memstream(reads, &sizes[0]), *others = open_memstream(messages, &sizes[1]);
    if (!headers || !others)
        die("out of memory");
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        size_t dots = strspn(line, ".");
        if (!dots || line[dots] != ' ')
            fprintf(others, "%s\n", line);
        else if (strncmp(line + dots + 1, folder, strlen(folder)) != 0)
            fprintf(headers, "%s\n", line + dots + 1);
    }
    fclose(headers);
    fclose(others);
    free(text);
}

static time_t removing_before;

static int remove_old(const char *path, const struct stat *s, int type, struct FTW *place) {
    (void)type, (void)place;
    if (s->st_mtime < removing_before)
        remove(path);
    return 0;
}

static void remove_older(const char *folder, time_t than) {
    removing_before = than;
    nftw(folder, remove_old, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static char *build_anew(const recipe *r, uint64_t key, char **messages) {
    char *folder = format_text("%sbuild.XXXXXX", cache_folder()), *reads, *library = NULL;
    if (!mkdtemp(folder))
        die("cannot write in the cache '%s': %s; name another folder in $TILEBENCH_CACHE",
            cache_folder(), strerror(errno));
    remove_older(cache_folder(), time(NULL) - KEEP_SECONDS);
    char *log = write_in(folder, "log", ""), *made = format_text("%s/library", folder);
    struct stat start = {0}; /* by the clock that stamps files */
    stat(log, &start);
    bool built = compile(r, folder, made, log);
    split_log(log, folder, &reads, messages);
    for (size_t i = 0; i < r->flags.count; i++) { /* a source or a library among the flags */
        struct stat s;
        if (!stat(r->flags.items[i], &s) && S_ISREG(s.st_mode))
            append_text(&reads, "\n", "%s", r->flags.items[i]);
    }
    if (built) {
        char *new_list = write_in(folder, "reads", reads), *list = list_path(key);
        library = library_path(key, reads, nanoseconds(start.st_ctim));
        if (rename(made, library) || rename(new_list, list))
            die("cannot write '%s': %s", library, strerror(errno));
        free(list);
        free(new_list);
        free(*messages);
        *messages = NULL;
    }
    remove_older(folder, LONG_MAX);
    free(reads);
    free(made);
    free(log);
    free(folder);
    return library;
}

char *cached_library(const recipe *r) {
    uint64_t key = key_of(r);
    char *list = list_path(key), *library = NULL;
    if (!access(list, R_OK)) {
        char *reads = read_source(list);
        library = library_path(key, reads, INT64_MAX);
        free(reads);
    }
    if (library && access(library, R_OK)) {
        free(library);
        library = NULL;
    }
    if (library) { /* in use, so not to be removed */
        utimensat(AT_FDCWD, library, NULL, 0);
        utimensat(AT_FDCWD, list, NULL, 0);
    }
    free(list);
    return library;
}

char *build_library(const recipe *r, char **messages) {
    char *library = cached_library(r);
    *messages = NULL;
    return library ? library : build_anew(r, key_of(r), messages);
}
