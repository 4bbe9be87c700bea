#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(QuantizeTiling)
TILING_DATA_FIELD_DEF(uint64_t, total);
TILING_DATA_FIELD_DEF(uint64_t, smallShare);
TILING_DATA_FIELD_DEF(uint32_t, bigCores);
TILING_DATA_FIELD_DEF(uint32_t, tile);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF(int32_t, zeroPoint);
TILING_DATA_FIELD_DEF(uint32_t, roundDown);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Quantize, QuantizeTiling)
} // namespace optiling
