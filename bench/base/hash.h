/* A quick 64-bit hash that notices accidents. It is no defence against an adversary. */
#ifndef BENCH_BASE_HASH_H
#define BENCH_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

/* Gives the seed back if the file is empty or cannot be read. */
uint64_t hash_contents(uint64_t hash, const char *path);

#endif
