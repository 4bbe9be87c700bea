/* Keeps what a step of a build gave, for as long as the paths that it looked at stay as they were:
 * those where it found nothing too. Everything arrives by a rename, so a lock only saves work. */
#ifndef BENCH_SOURCES_ASCENDC_CACHE_H
#define BENCH_SOURCES_ASCENDC_CACHE_H

#include "bench/sources/ascendc/toolchain.h"

/* The cache's folder, from the environment. The caller frees this, and each text below. */
char *cache_folder(void);

uint64_t hash_words(uint64_t seed, const word_list *words);

/* The name for something to be kept. Nothing of another name is ever removed from the cache. */
char *cache_path(const char *cache, uint64_t key, const char *suffix);

/* What the step with this key gave, or NULL. Its files are noted as inputs. */
char *cache_recall(const char *cache, uint64_t key);

/* Waits while another process holds this key. Where the cache has no locks, it does nothing. */
int cache_lock(const char *cache, uint64_t key);
void cache_unlock(int lock);

/* A step that is being carried out. */
typedef struct {
    const char *cache;
    uint64_t key;
    char *scratch;     /* a folder of its own */
    int64_t began;     /* by the clock that stamps files */
    word_list watched; /* the paths that its result depends on */
} cache_step;

bool cache_begin(cache_step *step, const char *cache, uint64_t key, tb_error *error);

/* Keeps the result, unless that is NULL or a path has changed meanwhile. */
void cache_end(cache_step *step, const char *result);

void make_folders_above(char *path);
void remove_tree(const char *path);

#endif
