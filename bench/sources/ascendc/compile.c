#include "bench/sources/ascendc/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/precompile.h"

/* Starts the result of a step whose source has errors. The compiler's messages follow. */
#define FAILED "failed\n"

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

static bool run_compiler(const toolchain *t, const word_list *options, const word_list *texts,
                         char *made, char **trace, char **messages, tb_error *error) {
    autowords word_list command = {0};
    words_extend(&command, &t->compiler);
    words_extend(&command, WORDS("-shared", "-pipe", "-Wl,--verbose,--trace", "-o", made));
    /* Every task loads its library anew, and this halves the mappings. */
    words_add(&command, "-Wl,-z,noseparate-code,-z,norelro");
    for (size_t i = 0; i < texts->count; i++) {
        words_format(&command, "%s%zu.ii", made, i);
        if (!write_text(command.items[command.count - 1], texts->items[i], error))
            return false;
    }
    words_extend(&command, options);
    return run_program(&command, trace, messages);
}

/* A failure is left to the plain texts, since a precompiled header may be damaged or gone. */
static bool run_precompiled(const toolchain *t, const word_list *options, const word_list *texts,
                            char *made, char **trace) {
    autowords word_list shorter = {0};
    bool differs = false;
    for (size_t i = 0; i < texts->count; i++) {
        autofree char *text = with_precompiled_start(t, options, texts->items[i]);
        words_add(&shorter, text ? text : texts->items[i]);
        differs |= text != NULL;
    }
    if (differs && run_compiler(t, options, &shorter, made, trace, NULL, &(tb_error){""}))
        return true;
    free(*trace);
    *trace = NULL;
    return false;
}

/* Unlike a full disk or a missing library, such an error will come again. */
static bool is_in_source(const char *messages) {
    regex_t pattern;
    if (regcomp(&pattern, ":[0-9]+:[0-9]+: error: ", REG_EXTENDED | REG_NOSUB))
        return false;
    bool is = !regexec(&pattern, messages, 0, NULL, 0) && !strstr(messages, "fatal error: ");
    regfree(&pattern);
    return is;
}

static char *compile_anew(const toolchain *t, const word_list *given, const word_list *texts,
                          cache_step *step, uint64_t *linked, char **messages, tb_error *error) {
    autofree char *made = format_text("%s/library", step->scratch), *trace = NULL, *result = NULL;
    char *path = NULL;
    autowords word_list options = {0};
    words_add(&options, "-g1");
    words_extend(&options, given);
    if (run_precompiled(t, &options, texts, made, &trace) ||
        run_compiler(t, &options, texts, made, &trace, messages, error)) {
        path = library_path(t, step->key, *linked = watch_linked(&step->watched, trace));
        if (rename(made, path)) {
            tb_fail(error, "cannot write '%s': %s", path, strerror(errno));
            free(path);
            path = NULL;
        }
        result = path ? format_text("%" PRIx64, *linked) : NULL;
        free(*messages);
        *messages = NULL;
    } else if (*messages && is_in_source(*messages)) {
        result = format_text(FAILED "%s", *messages);
        words_add(&step->watched, t->headers);
    }
    cache_end(step, result);
    return path;
}

char *compile_library(const toolchain *t, const word_list *options, const word_list *texts,
                      uint64_t *linked, char **messages, tb_error *error) {
    uint64_t key = hash_words(hash_words(hash_words(t->identity, &t->compiler), options), texts);
    int lock = cache_lock(t->cache, key); /* a search's lanes all want the same kernel at once */
    autofree char *kept = cache_recall(t->cache, key);
    char *path = NULL;
    cache_step step;
    if (kept && !strncmp(kept, FAILED, strlen(FAILED))) {
        *messages = format_text("%s", kept + strlen(FAILED));
    } else if (!kept ||
               utimensat(AT_FDCWD, path = library_path(t, key, *linked = strtoull(kept, NULL, 16)),
                         NULL, 0)) { /* which marks it as in use, if it exists */
        free(path);
        path = cache_begin(&step, t->cache, key, error)
                   ? compile_anew(t, options, texts, &step, linked, messages, error)
                   : NULL;
    }
    cache_unlock(lock);
    return path;
}
