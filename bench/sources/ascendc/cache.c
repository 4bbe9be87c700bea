/* A step's file holds a stamp of its paths' states, the paths, an empty line and the result. */
#include "bench/sources/ascendc/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "bench/base/files.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

enum { KEEP_SECONDS = 30 * 24 * 3600 };

char *cache_folder(void) {
    const char *own = getenv("TILEBENCH_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    home = user ? user->pw_dir : home ? home : "";
    return own && *own         ? format_text("%s/ascendc", own)
           : shared && *shared ? format_text("%s/tilebench/ascendc", shared)
                               : format_text("%s/.cache/tilebench/ascendc", home);
}

uint64_t hash_words(uint64_t seed, const word_list *words) {
    for (size_t i = 0; i < words->count; i++)
        seed = hash_bytes(seed, words->items[i], strlen(words->items[i]));
    return seed;
}

char *cache_path(const char *cache, uint64_t key, const char *suffix) {
    return format_text("%s/tilebench-%016" PRIx64 ".%s", cache, key, suffix);
}

static int is_ours(const struct dirent *entry) {
    return !fnmatch("tilebench-+([0-9a-f]).@(step|so|gch|uses|lock|copy|toolkit|scratch-*)",
                    entry->d_name, FNM_EXTMATCH);
}

/* A failure shows at the first write. */
void make_folders_above(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

static int remove_entry(const char *path, const struct stat *s, int type, struct FTW *place) {
    (void)s, (void)type, (void)place;
    return remove(path);
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void remove_unused(const char *cache) {
    struct dirent **entries = NULL;
    for (int count = scandir(cache, &entries, is_ours, NULL); count-- > 0; free(entries[count])) {
        autofree char *path = format_text("%s/%s", cache, entries[count]->d_name);
        struct stat s;
        if (!lstat(path, &s) && s.st_mtime < time(NULL) - KEEP_SECONDS)
            remove_tree(path);
    }
    free(entries);
}

static int64_t changed_at(const struct stat *s) {
    return s->st_ctim.tv_sec * INT64_C(1000000000) + s->st_ctim.tv_nsec;
}

/* Of a folder, only that it exists counts. Returns when a file last changed. */
static int64_t add_to_stamp(uint64_t *stamp, const char *path) {
    struct stat s = {0};
    if (!stat(path, &s) && S_ISREG(s.st_mode))
        note_input(path);
    else
        s = (struct stat){.st_mode = s.st_mode};
    const int64_t state[] = {s.st_mode, (int64_t)s.st_ino, s.st_size, changed_at(&s)};
    *stamp = hash_bytes(*stamp, state, sizeof state);
    return changed_at(&s);
}

char *cache_recall(const char *cache, uint64_t key) {
    size_t size;
    char *path = cache_path(cache, key, "step"), *text = read_text(path, &size), *rest = text;
    uint64_t stamp = 0, kept = text ? strtoull(strsep(&rest, "\n"), NULL, 16) : 0;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        add_to_stamp(&stamp, line);
    if (text && rest && stamp == kept) {
        utimensat(AT_FDCWD, path, NULL, 0);
        memmove(text, rest, size + 1 - (rest - text));
    } else {
        free(text);
        text = NULL;
    }
    free(path);
    return text;
}

/* One byte of one file stands for the key. */
int cache_lock(const char *cache, uint64_t key) {
    autofree char *path = cache_path(cache, 0, "lock");
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct flock byte = {.l_type = F_WRLCK, .l_start = (off_t)(key >> 2), .l_len = 1};
    if (file >= 0)
        fcntl(file, F_OFD_SETLKW, &byte);
    return file;
}

void cache_unlock(int lock) {
    if (lock >= 0)
        close(lock);
}

bool cache_begin(cache_step *step, const char *cache, uint64_t key, tb_error *error) {
    *step = (cache_step){cache, key, cache_path(cache, key, "scratch-XXXXXX")};
    make_folders_above(step->scratch);
    remove_unused(cache);
    struct stat s;
    if (mkdtemp(step->scratch) && !stat(step->scratch, &s))
        return step->began = changed_at(&s), true;
    tb_fail(error, "cannot write in the cache '%s': %s; name another folder in $TILEBENCH_CACHE",
            cache, strerror(errno));
    free(step->scratch);
    return false;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void cache_end(cache_step *step, const char *result) {
    char *made = format_text("%s/step", step->scratch), **paths = step->watched.items;
    FILE *out = result && paths ? fopen(made, "we") : NULL;
    if (out) {
        uint64_t stamp = 0;
        bool is_settled = true;
        qsort(paths, step->watched.count, sizeof *paths, by_text);
        fprintf(out, "%16s\n", "");
        for (size_t i = 0; i < step->watched.count; i++) {
            if (i && !strcmp(paths[i], paths[i - 1]))
                continue;
            is_settled &= add_to_stamp(&stamp, paths[i]) < step->began && !strchr(paths[i], '\n');
            fprintf(out, "%s\n", paths[i]);
        }
        bool is_whole = fprintf(out, "\n%s", result) > 0 && !fseek(out, 0, SEEK_SET) &&
                        fprintf(out, "%016" PRIx64, stamp) > 0;
        autofree char *path = cache_path(step->cache, step->key, "step");
        if (!fclose(out) && is_whole && is_settled)
            rename(made, path);
    }
    remove_tree(step->scratch);
    words_free(&step->watched);
    free(step->scratch);
    free(made);
}
