/* Seeded random numbers that can be drawn at any position, in any order. */
#ifndef BENCH_BASE_RANDOM_H
#define BENCH_BASE_RANDOM_H

#include <stdint.h>

/* Number `position` of the sequence `seed`, by the SplitMix64 generator. */
static inline uint64_t random_at(uint64_t seed, uint64_t position) {
    uint64_t z =
        seed * UINT64_C(0xd1342543de82ef95) + (position + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Starts as {.seed = N}. */
typedef struct {
    uint64_t seed, position;
} generator;

static inline uint64_t random_next(generator *g) {
    return random_at(g->seed, g->position++);
}

/* From low to high, both included. */
static inline int64_t random_between(generator *g, int64_t low, int64_t high) {
    return low + (int64_t)(random_next(g) % ((uint64_t)(high - low) + 1));
}

/* In [0, 1). */
static inline double random_unit(generator *g) {
    return (double)(random_next(g) >> 11) * 0x1p-53;
}

#endif
