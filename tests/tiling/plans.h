/* Footprints and plans for the tests of tiling/. */
#ifndef TESTS_TILING_PLANS_H
#define TESTS_TILING_PLANS_H

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "tests/support/unit.h"
#include "tiling/check.h"
#include "tiling/plan.h"
#include "tiling/policies.h"
#include "tiling/target.h"

enum { I8 = 1, F16 = 2, F32 = 4 };

#define MEGA (INT64_C(1) << 20)

static const tb_target test_host = {
    .name = "host",
    .is_host = true,
    .generation = &tb_generations[TB_GEN_HOST],
    .cores = 4,
    .ub_bytes = 1 << 20,
    .block_bytes = 32,
    .burst_bytes = 64,
    .partial_blocks = true,
    .bf16 = true,
    .l1_bytes = 32 << 10,
    .shared_cache_bytes = 8 << 20,
};

/* An elementwise operator with this many inputs of `size` bytes, and an output of `out_size`. */
static inline tb_footprint elementwise(int64_t n, int inputs, int size, int out_size) {
    tb_footprint f = {
        .elements = n,
        .widest = size,
        .narrowest = out_size,
        .bytes_read = n * size * inputs,
        .bytes_written = n * out_size,
        .sources = 1,
        .source_run = n,
        .vector_steps = 1,
    };
    while (f.slot_count < inputs)
        f.slots[f.slot_count++] = (tb_slot){TB_SLOT_IN, .bits = 8 * size};
    f.slots[f.slot_count++] = (tb_slot){TB_SLOT_OUT, .bits = 8 * out_size};
    return f;
}

static inline tb_footprint add_of(int64_t n, int size) {
    return elementwise(n, 2, size, size);
}

/* One product, whose output has the inputs' size, or 4 bytes for i8. */
static inline tb_footprint matmul_of(int64_t m, int64_t n, int64_t k, int size) {
    int out_size = size == I8 ? 4 : size;
    return (tb_footprint){
        .elements = m * n,
        .widest = out_size,
        .narrowest = size,
        .bytes_read = (m + n) * k * size,
        .bytes_written = m * n * out_size,
        .matmul = {1, {m, n, k}, {6, 64, 2}, size, out_size},
    };
}

static inline tb_tiling tiling_of(const char *target, const char *policy, int cores,
                                  int64_t tile_bytes, int buffers) {
    return (tb_tiling){strcmp(target, "host") ? tb_chip_find(target) : &test_host,
                       tb_policy_find(policy),
                       tile_bytes,
                       cores,
                       buffers,
                       .path = TB_PATH_STAGED};
}

/* An empty plan with room for any number of cores. It lasts until the next call. */
static inline tb_plan empty_plan(void) {
    static tb_share shares[TB_MAX_SHARES];
    return (tb_plan){.shares = shares};
}

/* The plan must exist and be sound. */
static inline tb_plan sound_plan(const tb_footprint *footprint, const tb_tiling *tiling) {
    tb_plan plan = empty_plan();
    tb_fault fault;
    if (!tb_plan_make(footprint, tiling, &plan, &fault.detail) ||
        !tb_plan_check(footprint, tiling->target, tiling->buffers, &plan, &fault))
        fail_msg("%s: %s", tiling->policy->name, fault.detail.message);
    return plan;
}

#endif
