#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(SegmentSumTiling)
TILING_DATA_FIELD_DEF(uint64_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, cols);
TILING_DATA_FIELD_DEF(uint64_t, segments);
TILING_DATA_FIELD_DEF(uint32_t, weighted);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(SegmentSum, SegmentSumTiling)
} // namespace optiling
