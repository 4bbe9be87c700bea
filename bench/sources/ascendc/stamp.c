#include "bench/sources/ascendc/stamp.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "bench/base/files.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"

static const int64_t FIRST_MARK = 0x5bd1e9957f4a7c00;
#define MARKED_START "[] { static const volatile long long tb_word = "

word_list marked_settings(const word_list *settings) {
    word_list marked = {0};
    for (size_t i = 0; i < settings->count; i += 2) {
        words_add(&marked, settings->items[i]);
        words_format(&marked, MARKED_START "%" PRId64 "; return tb_word; }()",
                     FIRST_MARK + (int64_t)i);
    }
    return marked;
}

bool is_marked_value(const char *value) {
    return !strncmp(value, MARKED_START, strlen(MARKED_START));
}

bool can_stamp(const word_list *marked, const word_list *settings) {
    bool can = marked->count && marked->count == settings->count;
    for (size_t i = 0; can && i < settings->count; i += 2) {
        const char *value = settings->items[i + 1];
        can = !strcmp(marked->items[i], settings->items[i]) && !value[strspn(value, "-0123456789")];
    }
    return can;
}

static bool write_copy(const char *from, const char *to, const word_list *settings,
                       tb_error *error) {
    size_t size;
    autofree char *bytes = read_text(from, &size);
    if (!bytes)
        return tb_fail(error, "cannot read '%s'", from);
    for (size_t i = 0; i < settings->count; i += 2) {
        int64_t mark = FIRST_MARK + (int64_t)i, value = strtoll(settings->items[i + 1], NULL, 10);
        for (char *at = bytes; (at = memmem(at, bytes + size - at, &mark, sizeof mark));)
            memcpy(at, &value, sizeof value);
    }
    return write_output("the cache", to, bytes, size, error);
}

char *stamp_library(const toolchain *t, const char *marked_library, const word_list *settings,
                    tb_error *error) {
    uint64_t key = hash_words(hash_bytes(0, marked_library, strlen(marked_library)), settings);
    char *path = cache_path(t->cache, key, "so");
    bool done = !utimensat(AT_FDCWD, path, NULL, 0); /* it exists, and is in use */
    cache_step step;
    if (!done && cache_begin(&step, t->cache, key, error)) {
        autofree char *made = format_text("%s/library", step.scratch);
        done = write_copy(marked_library, made, settings, error) &&
               (!rename(made, path) || tb_fail(error, "cannot write '%s'", path));
        cache_end(&step, NULL);
    }
    if (done)
        return path;
    free(path);
    return NULL;
}
