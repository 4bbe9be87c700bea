#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(RowArgMaxTiling)
TILING_DATA_FIELD_DEF(uint64_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, rowsPerCore);
TILING_DATA_FIELD_DEF(uint32_t, cols);
TILING_DATA_FIELD_DEF(float, sign);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(RowArgMax, RowArgMaxTiling)
} // namespace optiling
