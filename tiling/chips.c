#include <stddef.h>
#include <strings.h>

#include "tiling/target.h"
#include "tiling/timing.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

static const tb_dma in_910b1 = {125, 165, 84}, out_910b1 = {78, 165, 118};
static const tb_dma in_910b3 = {110, 225, 225};
static const tb_dma in_950 = {130, 2000, 100}, out_950 = {168, 400, 78};

#define CHIP(name_, cores_, ub_kib, l2_mib, burst, partial, bf16_, buffers, ...)                   \
    {                                                                                              \
        .name = (name_), .cores = (cores_), .ub_bytes = KIB * (ub_kib), .block_bytes = 32,         \
        .burst_bytes = (burst), .partial_blocks = (partial), .bf16 = (bf16_),                      \
        .max_buffers = (buffers), .shared_cache_bytes = MIB * (l2_mib),                            \
        .timing = &(const tb_timing){__VA_ARGS__},                                                 \
    }

/* clang-format off */
static const tb_target chips[] = {
    /*   name        cores   UB   L2 burst partial bf16 buffers
     *       MHz  GB/s unaligned  copies in and out  calibrated */
    CHIP("ascend910a",  32, 256,  32, 512, false, false, 4,
            1000,  900, 0.28, &in_910b1, &out_910b1, false),
    CHIP("ascend910b1", 48, 192, 192, 512, true,  true,  8,
            1850, 1600, 0.28, &in_910b1, &out_910b1, true),
    CHIP("ascend910b2", 48, 192, 192, 512, true,  true,  8,
            1800, 1530, 0.28, &in_910b1, &out_910b1, false),
    CHIP("ascend910b3", 40, 192, 192, 512, true,  true,  8,
            1800, 1440, 0.28, &in_910b3, &out_910b1, false),
    CHIP("ascend910b4", 40, 192,  96, 512, true,  true,  8,
            1500,  720, 0.28, &in_910b1, &out_910b1, false),
    CHIP("ascend310p3",  8, 256,  16, 512, false, false, 8,
            1060,  180, 0.28, &in_910b1, &out_910b1, false),
    CHIP("ascend950pr", 56, 248, 128, 128, true,  true,  0,
            1650, 1350, 0.02, &in_950,   &out_950,   false),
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
