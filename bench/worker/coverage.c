#include "bench/worker/coverage.h"

#include <stddef.h>
#include <string.h>

#include "bench/base/memory.h"

enum { SMALLEST_BOUND = 3 };

static coverage *followed;
static uintptr_t library_origin;
static int64_t last_block;
static void (*stop_task)(void);

void coverage_reset(coverage *c, int64_t most_blocks) {
    memset(c, 0, sizeof *c);
    c->most_blocks = most_blocks;
}

void coverage_follow(coverage *c, const void *origin, void (*stop)(void)) {
    followed = c;
    library_origin = (uintptr_t)origin;
    last_block = c && c->most_blocks ? c->seen.blocks[c->is_in_kernel] + c->most_blocks : INT64_MAX;
    stop_task = stop;
}

/* True the first time. */
static inline bool hit(coverage *c, const void *address, unsigned kind, unsigned outcome) {
    if (c->is_paused)
        return false;
    uint32_t place = (uint32_t)((uintptr_t)address - library_origin) * 8 + outcome;
    unsigned feature = place * 2654435761U >> 18 | kind | c->is_in_kernel * FEATURE_OF_KERNEL;
    uint8_t before = c->hits[feature];
    c->hits[feature] += before < UINT8_MAX;
    if (!before && c->seen.feature_count < MOST_FEATURES)
        c->seen.features[c->seen.feature_count++] = feature;
    return !before;
}

/* Where memory lies changes from run to run, and a search must not. */
static inline bool is_address(uint64_t value) {
    return value >> 40 && !(value >> 57);
}

/* Being off by one is an outcome of its own, but not from 0: the size of memcmp()'s result depends
 * on where its operands lie. */
static inline void compare(const void *address, uint64_t bound, uint64_t value, bool is_constant) {
    coverage *c = followed;
    unsigned outcome = (value > bound) + (value >= bound) + 3 * (bound && value - bound + 1 <= 2);
    if (!c || is_address(value) || is_address(bound) ||
        !hit(c, address, FEATURE_OF_COMPARISON, outcome))
        return;
    int *count = &c->seen.comparison_counts[c->is_in_kernel];
    if (value != bound && bound >= SMALLEST_BOUND && !((value | bound) >> 36) &&
        *count < MOST_COMPARISONS)
        c->seen.comparisons[c->is_in_kernel][(*count)++] =
            (comparison){(int64_t)value, (int64_t)bound, is_constant};
}

/* The compilers choose these names. */
#define HOOK(name, ...)                                                                            \
    __attribute__((visibility("default"))) void name(__VA_ARGS__);                                 \
    void name(__VA_ARGS__)
#define CALLER __builtin_return_address(0)
#define COMPARISON_HOOKS(bytes, type)                                                              \
    HOOK(__sanitizer_cov_trace_cmp##bytes, type value, type bound) {                               \
        compare(CALLER, bound, value, false);                                                      \
    }                                                                                              \
    HOOK(__sanitizer_cov_trace_const_cmp##bytes, type bound, type value) {                         \
        compare(CALLER, bound, value, true);                                                       \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
COMPARISON_HOOKS(1, uint8_t)
COMPARISON_HOOKS(2, uint16_t)
COMPARISON_HOOKS(4, uint32_t)
COMPARISON_HOOKS(8, uint64_t)

/* `table` holds the count of cases, their width, and then the values. */
HOOK(__sanitizer_cov_trace_switch, uint64_t value, void *table) {
    const uint64_t *cases = table;
    for (uint64_t i = 0; i < cases[0]; i++)
        compare((const char *)CALLER + i, cases[2 + i], value, true);
}

/* Real numbers say nothing of sizes. */
HOOK(__sanitizer_cov_trace_cmpf, float a, float b) {
    (void)a, (void)b;
}
HOOK(__sanitizer_cov_trace_cmpd, double a, double b) {
    (void)a, (void)b;
}

HOOK(__sanitizer_cov_trace_pc, void) {
    if (!followed)
        return;
    hit(followed, CALLER, 0, 0);
    if (++followed->seen.blocks[followed->is_in_kernel] > last_block)
        stop_task();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

HOOK(tb_trace_line, uint64_t id) {
    coverage *c = followed;
    if (!c)
        return;
    size_t slot = (id ^ id >> 32) % COUNT_OF(c->line_table);
    while (c->line_table[slot] && c->line_table[slot] != id)
        slot = (slot + 1) % COUNT_OF(c->line_table);
    if (!c->line_table[slot] && c->seen.line_count < MOST_LINES)
        c->seen.lines[c->seen.line_count++] = c->line_table[slot] = id;
}
