#include <ctype.h>
#include <stddef.h>
#include <strings.h>

#include "tiling/footprint.h"
#include "tiling/target.h"
#include "tiling/timing.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

#define CUBE_RATES(calibrated_)                                                                    \
    {                                                                                              \
        .terms = {8192, 4096, 1024}, .step_cycles = 112, .to_l1 = 154, .to_l0a = 256,              \
        .to_l0b = 128, .from_l0c = 128, .off_burst = 1.5, .off_block = 11.7, .miss_ns = 420,       \
        .launch_us = 2, .calibrated = (calibrated_),                                               \
    }
static const tb_cube_rates rates_910b = CUBE_RATES(true), borrowed_rates = CUBE_RATES(false);

/* clang-format off */
static const tb_cube
    /*           L1               L0A       L0B       L0C        bias     f32 */
    cube_910b = {512 * KIB - 256, 64 * KIB, 64 * KIB, 128 * KIB, KIB,     true,  &rates_910b},
    cube_950  = {512 * KIB,       64 * KIB, 64 * KIB, 256 * KIB, 4 * KIB, true,  &borrowed_rates},
    cube_310b = {MIB,             64 * KIB, 64 * KIB, 128 * KIB, KIB,     true,  &borrowed_rates},
    cube_910  = {MIB,             64 * KIB, 64 * KIB, 256 * KIB, 0,       false, &borrowed_rates};

const tb_generation tb_generations[TB_GEN_COUNT] = {
    /*              usual chip      in AddConfig()
     *   macros  SocVersion  ids  workspace  split  only by name  saturates
     *   holds flags  whole repeats  sums in turn  any cast
     *   forms  Cube */
    {TB_GEN_910B, TB_USUAL_CHIP, {"ascend910b", "ascend910_93"},
         220, 2201,   1,        8,  16 * MIB,  true,  false,        false,
         false,       true,          true,         false,
         TB_SELECTS_TENSORS | TB_HARD_SYNC, &cube_910b},
    {TB_GEN_310P, "ascend310p3", {"ascend310p"},
         200, 2002,   2,        8,   2 * MIB,  false, false,        true,
         false,       true,          false,        false,
         TB_SELECTS_TENSORS, &cube_910},
    {TB_GEN_950,  "ascend950pr", {"ascend950", "ascend910_95"},
         310, 3510,   5,        8,  16 * MIB,  true,  false,        false,
         false,       false,         false,        true,
         TB_ALL_FORMS, &cube_950},
    {TB_GEN_910A, "ascend910a",  {"ascend910"},
         100, 1001,   0,        4,   2 * MIB,  false, false,        true,
         true,        true,          false,        false,
         0, &cube_910},
    {TB_GEN_310B, "ascend310b1", {"ascend310b"},
         300, 3002,   3,        8,   2 * MIB,  false, true,         true,
         false,       false,         false,        false,
         TB_SELECTS_TENSORS | TB_HARD_SYNC, &cube_310b},
    /* A kernel that is built for the host sees a 910B. */
    {TB_GEN_HOST, NULL,          {NULL},
         220, 2201,   1,        8,  16 * MIB,  true,  false,        false,
         false,       false,         true,         true,
         TB_ALL_FORMS, &cube_910b},
};
/* clang-format on */

/* What each generation's vector unit lacks. */
enum {
    OF_950 = TB_F64_UNIT | TB_COMPLEX_UNIT,
    OF_910B = OF_950 | TB_INT64_ARITHMETIC,
    OF_910 = OF_910B | TB_INT64_CASTS,
};

static const tb_dma in_910 = {125, 165, 84}, out_910 = {78, 165, 118};
static const tb_dma in_950 = {130, 2000, 100}, out_950 = {168, 400, 78};

#define TIMING(gbps, unaligned, in_, out_, published)                                              \
    &(const tb_timing) {                                                                           \
        .memory_gbps = (gbps), .unaligned_cost = (unaligned), .in = (in_), .out = (out_),          \
        .calibrated = (published) ? TB_ON_PUBLISHED_TIMINGS : TB_UNCALIBRATED,                     \
        .sustained_gbps = 0.83 * (gbps), .launch_us = 1.1, .core_launch_us = 0.12,                 \
    }

#define CHIP(name_, gen, cores_, ub_kib, l2_mib, mhz_, burst, partial, bf16_, buffers, lacks_,     \
             ...)                                                                                  \
    {                                                                                              \
        .name = (name_), .base_chip = (name_), .cores = (cores_), .ub_bytes = KIB * (ub_kib),      \
        .block_bytes = 32, .burst_bytes = (burst), .partial_blocks = (partial), .bf16 = (bf16_),   \
        .max_buffers = (buffers), .shared_cache_bytes = MIB * (l2_mib), .mhz = (mhz_),             \
        .generation = &tb_generations[TB_GEN_##gen], .lacks = (lacks_),                            \
        .timing = TIMING(__VA_ARGS__),                                                             \
    }

/* clang-format off */
static const tb_target chips[] = {
    /*   name    generation cores   UB   L2   MHz burst partial bf16 buffers lacks
     *      GB/s unaligned  copies in, out  calibrated */
    CHIP("ascend910a",  910A, 32, 256,  32, 1000, 512, false, false, 4, OF_910,
            1000, 0.28, &in_910, &out_910, false),
    CHIP("ascend910b1", 910B, 48, 192, 192, 1850, 512, true,  true,  8, OF_910B,
            1600, 0.28, &in_910, &out_910, true),
    CHIP("ascend910b2", 910B, 48, 192, 192, 1800, 512, true,  true,  8, OF_910B,
            1600, 0.28, &in_910, &out_910, false),
    CHIP("ascend910b3", 910B, 40, 192, 192, 1800, 512, true,  true,  8, OF_910B,
            1600, 0.28, &in_910, &out_910, false),
    CHIP("ascend910b4", 910B, 40, 192,  96, 1500, 512, true,  true,  8, OF_910B,
             800, 0.28, &in_910, &out_910, false),
    CHIP("ascend310p3", 310P,  8, 256,  16, 1060, 512, false, false, 8, OF_910,
             200, 0.28, &in_910, &out_910, false),
    CHIP("ascend950pr", 950,  56, 248, 128, 1650, 128, true,  true,  0, OF_950,
            1500, 0.02, &in_950, &out_950, false),
    CHIP("ascend310b1", 310B,  1, 248,   4, 1224, 512, true,  false, 8, OF_910,
              51, 0.28, &in_910, &out_910, false),
};
/* clang-format on */

const tb_target *tb_chip_at(int index) {
    return (size_t)index < sizeof chips / sizeof *chips ? &chips[index] : NULL;
}

const tb_target *tb_chip_find(const char *name) {
    const tb_target *chip = NULL;
    for (int i = 0; (chip = tb_chip_at(i)); i++)
        if (!strcasecmp(chip->name, name))
            break;
    return chip;
}

const tb_target *tb_chip_for_config(const char *config) {
    for (const tb_generation *g = tb_generations; g < tb_generations + TB_GEN_COUNT; g++)
        for (const char *const *name = g->configs; *name; name++)
            if (!strcasecmp(*name, config))
                return tb_chip_find(g->usual_chip);
    return tb_chip_find(config);
}

tb_soc_name tb_soc_name_of(const tb_target *chip) {
    tb_soc_name name = {""};
    for (size_t i = 0; chip->name[i] && i + 1 < sizeof name.text; i++)
        name.text[i] =
            (char)(i && i < sizeof "ascend" - 1 ? chip->name[i] : toupper(chip->name[i]));
    return name;
}
