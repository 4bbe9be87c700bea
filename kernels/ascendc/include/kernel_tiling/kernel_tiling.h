/* The tiling data of high-level calls, as a kernel sees them. */
#ifndef TILEBENCH_ASCENDC_KERNEL_TILING_H
#define TILEBENCH_ASCENDC_KERNEL_TILING_H

#include <stdint.h>

#include "../device/matmul_tiling.h"
#include "../host/library_tilings.h"

#define TB_TILING_FIELD(name) uint32_t name = 0;
/* NOLINTBEGIN(bugprone-macro-parentheses): a name of a structure takes none */
#define TB_TILING(name, fields)                                                                    \
    struct alignas(8) name {                                                                       \
        fields                                                                                     \
    };
/* NOLINTEND(bugprone-macro-parentheses) */
TB_LIBRARY_TILINGS(TB_TILING, TB_TILING_FIELD)
#undef TB_TILING
#undef TB_TILING_FIELD

namespace AscendC::tiling {
#define TB_TILING_FIELD(name) int32_t name = 0;
struct alignas(8) TCubeTiling {
    TB_CUBE_TILING_FIELDS(TB_TILING_FIELD)
};
#undef TB_TILING_FIELD
} // namespace AscendC::tiling
using AscendC::tiling::TCubeTiling;

#endif
