/* Storage that is freed all at once, in which equal strings are kept once. */
#ifndef BENCH_BASE_POOL_H
#define BENCH_BASE_POOL_H

#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    void **blocks;
    size_t count;
    void *texts; /* a tsearch tree */
} pool;

/* Zeroed. */
void *pool_allocate(pool *storage, size_t count, size_t size) __attribute__((returns_nonnull));

void *pool_copy(pool *storage, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* The pool's copy of this text. */
const char *pool_text(pool *storage, const char *text) __attribute__((returns_nonnull));

/* The same, but it frees the argument. NULL becomes "". */
const char *pool_take(pool *storage, char *text) __attribute__((returns_nonnull));

void pool_free(pool *storage);

/* For tdestroy(), on a tree whose items a pool holds. */
static inline void keep_pooled(void *item) {
    (void)item;
}

#endif
