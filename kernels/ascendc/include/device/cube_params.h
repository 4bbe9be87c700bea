/* The parameters of the Cube's basic calls. */
#ifndef TILEBENCH_DEVICE_CUBE_PARAMS_H
#define TILEBENCH_DEVICE_CUBE_PARAMS_H

#include "cube_runtime.h"
#include "types.h"

#define TB_AC_QUANT_MODE(name, ...) name,
enum QuantMode_t { TB_AC_QUANT_MODES(TB_AC_QUANT_MODE) };

namespace AscendC {

using ::QuantMode_t;

constexpr int32_t CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10;
constexpr uint32_t TOTAL_L1_SIZE = __CCE_AICORE__ == 220 ? (512 << 10) - 256 : 1 << 20;
constexpr uint32_t TOTAL_L0C_SIZE = __CCE_AICORE__ == 220 ? 128 << 10 : 256 << 10;

/* Kernels write these with braces and with parentheses, and leave none out. */
#define TB_AC_IN_ORDER(Name, count)                                                                \
    Name() = default;                                                                              \
    template <typename... Values, tilebench::If<sizeof...(Values) == (count)> = 0>                 \
    constexpr Name(Values... values) : Name##Fields{tilebench::Field<Values>{values}...} {         \
    }

} // namespace AscendC

namespace tilebench {

/* A value on its way to a field, which may be narrower. */
template <typename T> struct Field {
    template <typename To> constexpr operator To() const {
        return static_cast<To>(value);
    }
    T value;
};

} // namespace tilebench

namespace AscendC {

struct Nd2NzParamsFields {
    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};
struct Nd2NzParams : Nd2NzParamsFields {
    TB_AC_IN_ORDER(Nd2NzParams, 8)
};

struct Nz2NdParamsFullFields {
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0;
    uint16_t dstDStride = 0, dstNdMatrixStride = 1;
};
struct Nz2NdParamsFull : Nz2NdParamsFullFields {
    TB_AC_IN_ORDER(Nz2NdParamsFull, 7)
};

struct LoadData2DParamsFields {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};
struct LoadData2DParams : LoadData2DParamsFields {
    TB_AC_IN_ORDER(LoadData2DParams, 7)
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride,
                                        uint16_t gap, uint16_t fractalGap, uint8_t mode = 0)
        : startIndex(start), repeatTimes(repeats), srcStride(stride), dstGap(gap),
          dstFracGap(fractalGap), addrMode(mode) {
    }
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <typename T> struct LoadData3DParamsV2 {
    LoadData3DParamsV2() = default;
    LoadData3DParamsV2(const uint8_t *pads, uint16_t height, uint16_t width, uint16_t channels,
                       uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow,
                       uint8_t stepW, uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t apartW,
                       uint8_t apartH, bool transposes, bool smallK, T pad, bool wide = false,
                       bool high = false, bool second = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(height), l1W(width),
          channelSize(channels), kExtension(columns), mExtension(rows), kStartPt(firstColumn),
          mStartPt(firstRow), strideW(stepW), strideH(stepH), filterW(tapsW), filterH(tapsH),
          dilationFilterW(apartW), dilationFilterH(apartH), enTranspose(transposes),
          enSmallK(smallK), padValue(pad), filterSizeW(wide), filterSizeH(high),
          fMatrixCtrl(second) {
    }
    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0;
    uint16_t kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1;
    uint8_t dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = {};
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

/* The same, packed: four extents of 16 bits, and the filter's six figures of 8. */
struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool image = true, bool padding = true)
        : isSetFMatrix(image), isSetPadding(padding) {
    }
    bool isSetFMatrix, isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

template <typename T> struct InitConstValueParams {
    InitConstValueParams() = default;
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {
    }
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = {};
};

struct MmadParams {
    MmadParams() = default;
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, bool adds, int32_t offset,
                         bool sparse, bool winogradA, bool winogradB)
        : m(rows), n(columns), k(terms), isBias(adds), fmOffset(offset), enSsparse(sparse),
          enWinogradA(winogradA), enWinogradB(winogradB) {
    }
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, uint8_t flag,
                         bool fromBias, bool fromZero)
        : m(rows), n(columns), k(terms), unitFlag(flag), cmatrixSource(fromBias),
          cmatrixInitVal(fromZero) {
    }
    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, kDirectionAlign = false, disableGemv = false;
};

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ}, CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() = default;
    constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t source,
                                uint32_t destination, bool relu, QuantMode_t mode = NoQuant,
                                uint64_t scale = 0, uint16_t matrices = 1, uint16_t sourceNd = 0,
                                uint16_t destinationNd = 0, uint8_t flag = 0)
        : nSize(columns), mSize(rows), srcStride(source), dstStride(destination), quantPre(mode),
          deqScalar(scale), ndNum(matrices), srcNdStride(sourceNd), dstNdStride(destinationNd),
          reluEn(relu), unitFlag(flag) {
    }
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

/* The earlier form: a burst is a band, its length counts blocks, and the strides are gaps. */
template <typename T = int32_t> struct FixpipeParams {
    FixpipeParams() = default;
    FixpipeParams(uint16_t count, uint16_t length, uint16_t srcGap, uint32_t dstGap)
        : cburstNum(count), burstLen(length), srcStride(srcGap), dstStride(dstGap) {
    }
    uint16_t cburstNum = 0, burstLen = 1, srcStride = 0;
    uint32_t dstStride = 0;
    struct {
        QuantMode_t quantPre = NoQuant;
        uint64_t deqScalar = 0;
    } quantParams;
    bool reluEn = false;
    struct {
        bool nz2ndEn = false;
        uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
    } nz2ndParams;
    uint8_t unitFlag = 0;
};

struct DataCopyCO12DstParamsFields {
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
    uint8_t sid = 0, unitFlag = 0;
};
struct DataCopyCO12DstParams : DataCopyCO12DstParamsFields {
    TB_AC_IN_ORDER(DataCopyCO12DstParams, 8)
};

enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };
enum DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
};

} // namespace AscendC

#endif
