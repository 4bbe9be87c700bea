#include "bench/sources/ascendc/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"

/* A linker lists the files that it read. GNU's also tells where it looked in vain. */
static uint64_t watch_linked(word_list *watched, char *trace) {
    static const char attempt[] = "attempt to open ";
    uint64_t digest = 0;
    for (char *line; (line = strsep(&trace, "\n"));) {
        bool is_attempt = !strncmp(line, attempt, strlen(attempt));
        if (is_attempt)
            *strrchr(line, ' ') = '\0', line += strlen(attempt);
        if ((is_attempt || !access(line, F_OK)) && !words_have(watched, line)) {
            words_add(watched, line);
            digest = hash_contents(digest, line);
        }
    }
    return digest;
}

static char *library_path(const toolchain *t, uint64_t key, uint64_t linked) {
    return cache_path(t->cache, hash_bytes(key, &linked, sizeof linked), "so");
}

static char *compile_anew(const toolchain *t, const word_list *options, const word_list *texts,
                          cache_step *step, uint64_t *linked, char **messages, tb_error *error) {
    autofree char *made = format_text("%s/library", step->scratch), *trace = NULL;
    char *path = NULL, result[20];
    autowords word_list command = {0};
    words_extend(&command, &t->compiler);
    words_extend(&command, WORDS("-shared", "-g1", "-pipe", "-Wl,--verbose,--trace", "-o", made));
    bool done = true;
    for (size_t i = 0; done && i < texts->count; i++) {
        words_format(&command, "%s/%zu.ii", step->scratch, i);
        done = write_text(command.items[command.count - 1], texts->items[i], error);
    }
    words_extend(&command, options);
    if (done && run_program(&command, &trace, messages)) {
        snprintf(result, sizeof result, "%" PRIx64, *linked = watch_linked(&step->watched, trace));
        path = library_path(t, step->key, *linked);
        if (rename(made, path)) {
            tb_fail(error, "cannot write '%s': %s", path, strerror(errno));
            free(path);
            path = NULL;
        }
        free(*messages);
        *messages = NULL;
    }
    cache_end(step, path ? result : NULL);

    return path;
}

char *compile_library(const toolchain *t, const word_list *options, const word_list *texts,
                      uint64_t *linked, char **messages, tb_error *error) {
    uint64_t key = hash_words(hash_words(hash_words(t->identity, &t->compiler), options), texts);
    autofree char *kept = cache_recall(t->cache, key);
    char *path = kept ? library_path(t, key, *linked = strtoull(kept, NULL, 16)) : NULL;
    if (path && !utimensat(AT_FDCWD, path, NULL, 0)) /* it exists, and is in use */
        return path;
    free(path);
    cache_step step;
    return cache_begin(&step, t->cache, key, error)
               ? compile_anew(t, options, texts, &step, linked, messages, error)
               : NULL;
}
