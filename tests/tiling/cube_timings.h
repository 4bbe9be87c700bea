/* Timings of matmuls on chips, from Huawei's manual and from the profiles in its msinsight.
 * docs/cost-model.md gives the model's errors on them. */
#ifndef TESTS_TILING_CUBE_TIMINGS_H
#define TESTS_TILING_CUBE_TIMINGS_H

#include "tests/tiling/plans.h"
#include "tiling/cost.h"

typedef enum { MANUAL, LANGUAGE_MODEL, ALEXNET, ALEXNET_910A, SOURCE_COUNT } timing_source;
enum { JUDGED, FITTED };

typedef struct {
    timing_source source;
    int use;
    double us;
    tb_mnk size;
    int64_t cores;
    const char *stored; /* for A and B: N as written, or T transposed */
    tb_mnk block;       /* where it is known; otherwise auto's stands in */
    bool one_step;      /* each copy to L1 is of one block */
} timing;

static const timing timings[] = {
    {MANUAL, FITTED, 2532, {4096, 5120, 4096}, 20, "NN", {64, 64, 256}, true},
    {MANUAL, FITTED, 12045, {4096, 5120, 4096}, 4, "NN", {64, 64, 256}, true},
    {MANUAL, FITTED, 808, {4096, 5120, 4096}, 20, "NN", {128, 256, 64}, true},
    {MANUAL, JUDGED, 591, {4096, 5120, 4096}, 20, "NN", {128, 256, 64}},
    {MANUAL, FITTED, 11.21, {128, 30720, 64}, 24, "NN"},
    {MANUAL, FITTED, 83.68, {128, 30720, 1024}, 24, "NN", {128, 256, 64}, true},
    {MANUAL, JUDGED, 53.4, {128, 30720, 1024}, 24, "NN", {128, 256, 64}},
    {MANUAL, FITTED, 149.82, {1024, 4095, 1024}, 24, "NN"},
    {MANUAL, JUDGED, 867, {30720, 4096, 1024}, 24, "NN"},

    {LANGUAGE_MODEL, FITTED, 166.2, {4096, 4096, 1024}, 20, "NT"},
    {LANGUAGE_MODEL, JUDGED, 95.3, {4096, 1024, 2048}, 20, "NT"},
    {LANGUAGE_MODEL, FITTED, 238.8, {4096, 6144, 1024}, 20, "NT"},
    {LANGUAGE_MODEL, JUDGED, 130.6, {4096, 1024, 3072}, 20, "NT"},
    {LANGUAGE_MODEL, FITTED, 127.3, {4096, 3072, 1024}, 20, "NN"},
    {LANGUAGE_MODEL, JUDGED, 187.5, {1024, 3072, 4096}, 20, "TN"},
    {LANGUAGE_MODEL, FITTED, 277.9, {4096, 1024, 6144}, 20, "NN"},
    {LANGUAGE_MODEL, JUDGED, 286.3, {6144, 1024, 4096}, 20, "TN"},
    {LANGUAGE_MODEL, FITTED, 79.1, {4096, 2048, 1024}, 20, "NN"},
    {LANGUAGE_MODEL, JUDGED, 125.8, {1024, 2048, 4096}, 20, "TN"},
    {LANGUAGE_MODEL, FITTED, 178.3, {4096, 1024, 4096}, 20, "NN"},

    {ALEXNET, JUDGED, 346.6, {32, 4096, 9216}, 16, "NT"},
    {ALEXNET, FITTED, 114.9, {32, 4096, 4096}, 16, "NT"},
    {ALEXNET, JUDGED, 57.2, {32, 1000, 4096}, 21, "NT"},
    {ALEXNET, FITTED, 22.0, {32, 4096, 1000}, 16, "NN"},
    {ALEXNET, JUDGED, 16.5, {1000, 4096, 32}, 24, "TN"},
    {ALEXNET, FITTED, 45.9, {32, 4096, 4096}, 16, "NN"},
    {ALEXNET, JUDGED, 30.7, {4096, 4096, 32}, 22, "TN"},
    {ALEXNET, FITTED, 287.7, {32, 9216, 4096}, 24, "NN"},
    {ALEXNET, JUDGED, 75.9, {4096, 9216, 32}, 24, "TN"},

    {ALEXNET_910A, JUDGED, 35.6, {32, 4096, 9216}, 32, "NT"},
    {ALEXNET_910A, JUDGED, 20.1, {32, 4096, 4096}, 32, "NT"},
    {ALEXNET_910A, JUDGED, 8.3, {32, 1008, 4096}, 30, "NT"},
    {ALEXNET_910A, JUDGED, 9.7, {32, 4096, 1008}, 32, "NN"},
    {ALEXNET_910A, JUDGED, 13.7, {1008, 4096, 32}, 32, "TN"},
    {ALEXNET_910A, JUDGED, 41.4, {4096, 4096, 32}, 32, "TN"},
    {ALEXNET_910A, JUDGED, 63.7, {32, 9216, 4096}, 32, "NN"},
    {ALEXNET_910A, JUDGED, 111.0, {4096, 9216, 32}, 32, "TN"},
};

/* The manual does not say which 910B it timed. The language model's ran at 1650 MHz. */
static inline tb_target chip_of(const timing *t) {
    static const char *const names[] = {"ascend910b2", "ascend910b4", "ascend910b2", "ascend910a"};
    tb_target chip = *tb_chip_find(names[t->source]);
    chip.mhz = t->source == LANGUAGE_MODEL ? 1650 : chip.mhz;
    return chip;
}

static inline tb_estimate estimate_of(const timing *t, const tb_target *chip) {
    tb_footprint f = matmul_of(t->size.m, t->size.n, t->size.k, t->source == ALEXNET ? F32 : F16);
    f.matmul.a_transposed = t->stored[0] == 'T';
    f.matmul.b_transposed = t->stored[1] == 'T';
    tb_tiling tiling = {chip, &tb_policy_auto, 0, t->cores, 2, .split = 1, .block = t->block};
    tb_plan plan = sound_plan(&f, &tiling);
    if (t->one_step)
        plan.l1_blocks[0] = plan.l1_blocks[1] = 2;
    return tb_plan_estimate(&f, &tiling, &plan);
}

#endif
