/* The header is made from preprocessed text and named by its digest, so it is never stale. */
#include "bench/sources/ascendc/precompile.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"

/* A header takes as long to make as it saves in three builds, and has some 50 MB. */
enum { BUILDS_FOR_ONE = 3, MOST_KEPT = 6, LEAST_BYTES = 1 << 20, MOST_BYTES = 4 << 20 };

typedef struct {
    char *headers;    /* the code, in the same words for every project */
    char *markers;    /* the lines that say which file is open, without the code */
    const char *rest; /* of the text */
} split_text;

/* A marker is `# LINE "FILE" FLAGS`, where flag 3 means the system's. */
static split_text split(const char *text, const char *our_headers) {
    split_text s = {allocate(strlen(text) + 1, 1), allocate(strlen(text) + 1, 1), text};
    char *headers = s.headers, *markers = s.markers, *headers_end = headers;
    bool is_users = true;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *name = strncmp(line, "# ", 2) ? NULL : memchr(line, '"', end - line);
        if (name) {
            const char *flags = (char *)memrchr(line, '"', end - line) + 1;
            bool is_system = memchr(flags, '3', end - flags);
            is_users = !is_system && strncmp(name + 1, our_headers, strlen(our_headers)) != 0;
            markers = mempcpy(markers, line, end + 1 - line);
            s.rest = end + 1;
            headers_end = headers;
            if (!is_users)
                headers = stpcpy(mempcpy(headers, line, flags - line), is_system ? " 3\n" : "\n");
        } else if (!is_users) {
            headers = mempcpy(headers, line, end + 1 - line);
        } else if (line + strspn(line, " \t") < end) {
            break;
        }
    }
    *headers_end = '\0';
    return s;
}

/* Each build adds a byte to a file. */
static bool is_due(const char *cache, uint64_t key) {
    autofree char *path = cache_path(cache, key, "uses");
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    bool due = file >= 0 && write(file, "", 1) == 1 && !(lseek(file, 0, SEEK_CUR) % BUILDS_FOR_ONE);
    if (file >= 0)
        close(file);
    return due;
}

static void make_room(const char *cache) {
    struct dirent **entries = NULL;
    autofree char *oldest = NULL;
    time_t oldest_use = 0;
    int count = scandir(cache, &entries, NULL, NULL), kept = 0;
    for (; count-- > 0; free(entries[count])) {
        autofree char *path = format_text("%s/%s", cache, entries[count]->d_name);
        struct stat s;
        if (fnmatch("tilebench-+([0-9a-f]).gch", entries[count]->d_name, FNM_EXTMATCH) ||
            stat(path, &s) || (kept++ && s.st_mtime >= oldest_use))
            continue;
        free(oldest);
        oldest = path, path = NULL, oldest_use = s.st_mtime;
    }
    free(entries);
    if (kept >= MOST_KEPT)
        unlink(oldest);
}

/* Other compilers refuse at once. */
static bool precompile(const toolchain *t, const word_list *options, const char *headers,
                       uint64_t key, const char *path) {
    cache_step step;
    tb_error error;
    if (!cache_begin(&step, t->cache, key, &error))
        return false;
    autofree char *source = format_text("%s/start.h", step.scratch),
                  *made = format_text("%s.gch", source);
    autowords word_list command = {0};
    words_extend(&command, &t->compiler);
    words_extend(&command, WORDS("-c", "-fpreprocessed", "-o", made, "-x", "c++-header", source));
    words_extend(&command, WORDS("-x", "none"));
    words_extend(&command, options);
    bool done = write_text(source, headers, &error) && run_program(&command, NULL, NULL);
    if (done)
        make_room(t->cache);
    done = done && !rename(made, path);
    cache_end(&step, NULL);
    return done;
}

char *with_precompiled_start(const toolchain *t, const word_list *options, const char *text) {
    if (strlen(text) < LEAST_BYTES || strpbrk(t->cache, "\"\\\n"))
        return NULL;
    split_text s = split(text, t->headers);
    autofree char *headers = s.headers, *markers = s.markers;
    if (strlen(headers) < LEAST_BYTES || strlen(headers) > MOST_BYTES)
        return NULL;
    uint64_t key =
        hash_words(hash_words(hash_words(t->identity, &t->compiler), options), WORDS(headers));
    autofree char *path = cache_path(t->cache, key, "gch");
    bool exists = !utimensat(AT_FDCWD, path, NULL, 0) || /* it is in use */
                  (is_due(t->cache, key) && precompile(t, options, headers, key, path));
    return exists ? format_text("#pragma GCC pch_preprocess \"%s\"\n%s%s", path, markers, s.rest)
                  : NULL;
}
