// y = round(scale * x) + zero_point, saturated to int8. The first cores take one unit more.
#include "kernel_helpers.h"

constexpr uint32_t UNIT = 32;

template <typename T, typename Tiling>
__aicore__ inline void QuantizeShare(GM_ADDR x, GM_ADDR y, const Tiling &t) {
    uint64_t core = GetBlockIdx();
    uint64_t first = core * t.smallShare + Least(core, t.bigCores) * UNIT;
    uint64_t share = t.smallShare + (core < t.bigCores ? UNIT : 0);
    uint64_t length = Least(share, t.total - first);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> floatBuf, halfBuf;
    pipe.InitBuffer(xQueue, 2, t.tile * sizeof(T));
    pipe.InitBuffer(yQueue, 2, t.tile);
    pipe.InitBuffer(floatBuf, t.tile * sizeof(float));
    pipe.InitBuffer(halfBuf, t.tile * sizeof(half));
    LocalTensor<float> values = floatBuf.Get<float>();
    LocalTensor<half> halves = halfBuf.Get<half>();

    uint64_t tiles = (length + t.tile - 1) / t.tile;
    for (uint64_t i = 0; i < tiles; i++) {
        uint64_t offset = first + i * t.tile;
        uint32_t count = i + 1 < tiles ? t.tile : length - i * t.tile;
        LocalTensor<T> in = Load(xQueue, Global<T>(x)[offset], count);
        Widen(values, in, count);
        xQueue.FreeTensor(in);
        Muls(values, values, t.scale, count);
        if (t.roundDown)
            Cast(values, values, RoundMode::CAST_FLOOR, count);
        else
            Cast(values, values, RoundMode::CAST_RINT, count);
        Adds(values, values, float(t.zeroPoint), count);
        Maxs(values, values, -128.0f, count);
        Mins(values, values, 127.0f, count);
        Cast(halves, values, RoundMode::CAST_NONE, count);
        LocalTensor<int8_t> out = yQueue.AllocTensor<int8_t>();
        Cast(out, halves, RoundMode::CAST_NONE, count);
        Store(yQueue, Global<int8_t>(y)[offset], out, count);
    }
}

extern "C" __global__ __aicore__ void quantize(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                               GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    if (TILING_KEY_IS(1)) {
        QuantizeShare<float>(x, y, t);
    } else if (TILING_KEY_IS(2)) {
        QuantizeShare<half>(x, y, t);
    } else if (TILING_KEY_IS(3)) {
        QuantizeShare<bfloat16_t>(x, y, t);
    }
}
