#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(SwapAxesTiling)
TILING_DATA_FIELD_DEF(uint64_t, batches);
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, cols);
TILING_DATA_FIELD_DEF(uint32_t, rowTiles);
TILING_DATA_FIELD_DEF(uint32_t, colTiles);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(SwapAxes, SwapAxesTiling)
} // namespace optiling
