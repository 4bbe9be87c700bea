#include "bench/base/pool.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"

void *pool_allocate(pool *storage, size_t count, size_t size) {
    storage->blocks = grow(storage->blocks, storage->count, sizeof *storage->blocks);
    return storage->blocks[storage->count++] = allocate(count, size);
}

void *pool_copy(pool *storage, const void *items, size_t count, size_t size) {
    void *copy = pool_allocate(storage, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static int order_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

const char *pool_text(pool *storage, const char *text) {
    char **node = tfind(text, &storage->texts, order_texts);
    if (!node)
        node = or_die(tsearch(format_text("%s", text), &storage->texts, order_texts));
    return *node;
}

const char *pool_take(pool *storage, char *text) {
    const char *kept = pool_text(storage, text ? text : "");
    free(text);
    return kept;
}

void pool_free(pool *storage) {
    for (size_t i = 0; i < storage->count; i++)
        free(storage->blocks[i]);
    free(storage->blocks);
    tdestroy(storage->texts, free);
    *storage = (pool){0};
}
