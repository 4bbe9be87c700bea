// Each row's largest or smallest value, and the index where it first stands.
#include "kernel_helpers.h"

constexpr uint32_t TILE = 2048;
constexpr uint32_t BATCH = 32;

template <typename T> class KernelRowArgMax {
  public:
    template <typename Tiling>
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR values, GM_ADDR indices, const Tiling &t) {
        uint64_t first = GetBlockIdx() * t.rowsPerCore;
        uint64_t end = Least(first + t.rowsPerCore, t.rows);
        cols = t.cols;
        sign = t.sign;
        pipe.InitBuffer(xQueue, 2, TILE * sizeof(T));
        pipe.InitBuffer(valueBuf, BATCH * sizeof(T));
        pipe.InitBuffer(indexBuf, BATCH * sizeof(int32_t));
        pipe.InitBuffer(floatBuf, TILE * sizeof(float));
        pipe.InitBuffer(workBuf, TILE * sizeof(float));
        pipe.InitBuffer(pairBuf, 32);
        LocalTensor<T> bests = valueBuf.Get<T>();
        LocalTensor<int32_t> places = indexBuf.Get<int32_t>();

        for (uint64_t row = first; row < end; row += BATCH) {
            uint32_t batch = Least(BATCH, end - row);
            for (uint32_t i = 0; i < batch; i++) {
                Scan(Global<T>(x)[(row + i) * cols]);
                bests.SetValue(i, T(best * sign));
                places.SetValue(i, place);
            }
            Order<HardEvent::S_MTE3>();
            Write(Global<T>(values)[row], bests, batch);
            Write(Global<int32_t>(indices)[row], places, batch);
            Order<HardEvent::MTE3_S>();
        }
    }

  private:
    __aicore__ inline void Scan(const GlobalTensor<T> &line) {
        LocalTensor<float> floats = floatBuf.Get<float>(), pair = pairBuf.Get<float>();
        best = -3.4e38f;
        place = 0;
        for (uint32_t col = 0; col < cols; col += TILE) {
            uint32_t count = Least(TILE, cols - col);
            LocalTensor<T> in = Load(xQueue, line[col], count);
            Widen(floats, in, count);
            xQueue.FreeTensor(in);
            Muls(floats, floats, sign, count);
            ReduceMax(pair, floats, workBuf.Get<float>(), count, true);
            float value = pair.GetValue(0);
            if (value > best) {
                best = value;
                place = col + pair.ReinterpretCast<uint32_t>().GetValue(1);
            }
        }
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TBuf<TPosition::VECCALC> valueBuf, indexBuf, floatBuf, workBuf, pairBuf;
    uint32_t cols;
    float sign, best;
    int32_t place;
};

extern "C" __global__ __aicore__ void row_arg_max(GM_ADDR x, GM_ADDR values, GM_ADDR indices,
                                                  GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelRowArgMax<DTYPE_X> op;
    op.Run(x, values, indices, t);
}
