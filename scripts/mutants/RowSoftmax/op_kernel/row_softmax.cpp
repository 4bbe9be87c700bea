// softmax(scale * x) over rows. A row that exceeds a tile is read twice, with a running maximum.
#include "kernel_helpers.h"

constexpr float LOWEST = -3.0e38f;

template <typename T> class KernelRowSoftmax {
  public:
    template <typename Tiling> __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const Tiling &t) {
        cols = t.cols;
        tile = t.tile;
        scale = t.scale;
        xGm = Global<T>(x);
        yGm = Global<T>(y);
        pipe.InitBuffer(xQueue, 1, tile * sizeof(T));
        pipe.InitBuffer(yQueue, 1, tile * sizeof(T));
        pipe.InitBuffer(valueBuf, tile * sizeof(float));
        pipe.InitBuffer(workBuf, tile * sizeof(float));
        pipe.InitBuffer(oneBuf, 32);
        values = valueBuf.Get<float>();
        work = workBuf.Get<float>();
        one = oneBuf.Get<float>();
    }

    __aicore__ inline void ShortRow(uint64_t offset) {
        Fetch(offset, cols);
        Exponentiate(Largest(cols), cols);
        Emit(offset, Total(cols), cols);
    }

    __aicore__ inline void LongRow(uint64_t offset) {
        float top = LOWEST, total = 0;
        for (uint32_t col = 0; col < cols; col += tile) {
            uint32_t count = Least(tile, cols - col);
            Fetch(offset + col, count);
            float largest = Largest(count);
            if (largest > top) {
                total *= ScalarExp(top - largest);
                top = largest;
            }
            Exponentiate(top, count);
            total += Total(count);
        }
        for (uint32_t done = 0; done < cols; done += tile) {
            uint32_t length = Least(tile, cols - done);
            Fetch(offset + done, length);
            Exponentiate(top, length);
            Emit(offset + done, total, length);
        }
    }

  private:
    __aicore__ inline void Fetch(uint64_t offset, uint32_t count) {
        LocalTensor<T> x = Load(xQueue, xGm[offset], count);
        Widen(values, x, count);
        xQueue.FreeTensor(x);
        Muls(values, values, scale, count);
    }

    __aicore__ inline float Largest(uint32_t count) {
        ReduceMax(one, values, work, count);
        return one.GetValue(0);
    }

    __aicore__ inline float Total(uint32_t count) {
        ReduceSum(one, values, work, count);
        return one.GetValue(0);
    }

    __aicore__ inline float ScalarExp(float value) {
        Duplicate(one, value, 1);
        Exp(one, one, 1);
        return one.GetValue(0);
    }

    __aicore__ inline void Exponentiate(float top, uint32_t count) {
        Adds(values, values, -top, count);
        Exp(values, values, count);
    }

    __aicore__ inline void Emit(uint64_t offset, float total, uint32_t count) {
        Muls(values, values, 1.0f / total, count);
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        Narrow(y, values, count);
        Store(yQueue, yGm[offset], y, count);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> valueBuf, workBuf, oneBuf;
    LocalTensor<float> values, work, one;
    GlobalTensor<T> xGm, yGm;
    uint32_t cols, tile;
    float scale;
};

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelRowSoftmax<DTYPE_X> op;
    op.Init(x, y, t);
    for (uint64_t row = GetBlockIdx(); row < t.rows; row += GetBlockNum()) {
        if (TILING_KEY_IS(1)) {
            op.ShortRow(row * t.cols);
        } else if (TILING_KEY_IS(2)) {
            op.LongRow(row * t.cols);
        }
    }
}
