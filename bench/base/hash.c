#include "bench/base/hash.h"

#include <stdio.h>
#include <string.h>

#include "bench/base/random.h"

/* Independent lanes hide the latency of the multiplication. */
enum { LANES = 8, STRIDE = LANES * sizeof(uint64_t) };

/* Each step can be undone, so a change within one word always changes the hash. */
static inline void absorb(uint64_t *lanes, const char *bytes) {
#pragma GCC unroll 8
    for (int i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, bytes + i * sizeof word, sizeof word);
        word = (lanes[i] ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        lanes[i] = word ^ word >> 32;
    }
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size) {
    uint64_t lanes[LANES] = {0}, hash = random_at(seed, size);
    const char *at = bytes;
    for (; size >= STRIDE; size -= STRIDE, at += STRIDE)
        absorb(lanes, at);
    char tail[STRIDE] = {0};
    absorb(lanes, memcpy(tail, at, size));
    for (int i = 0; i < LANES; i++)
        hash = random_at(hash, lanes[i]);
    return hash;
}

uint64_t hash_contents(uint64_t hash, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return hash;
    char block[65536];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        hash = hash_bytes(hash, block, size);
    fclose(file);
    return hash;
}
