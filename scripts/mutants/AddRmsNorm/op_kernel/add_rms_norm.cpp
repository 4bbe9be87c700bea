// The RMS norm of x + residual, a row at a time. The rows' rstd leave in batches.
#include "kernel_helpers.h"

constexpr uint32_t BATCH = 64;

template <typename T> class KernelAddRmsNorm {
  public:
    template <typename Tiling>
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR residual, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                               const Tiling &t) {
        uint64_t first = GetBlockIdx() * t.rowsPerCore;
        uint64_t end = Least(first + t.rowsPerCore, t.rows);
        cols = t.cols;
        pipe.InitBuffer(inQueue, 2, cols * sizeof(T));
        pipe.InitBuffer(yQueue, 1, cols * sizeof(T));
        pipe.InitBuffer(rstdQueue, 1, BATCH * sizeof(float));
        pipe.InitBuffer(gammaBuf, cols * sizeof(float));
        pipe.InitBuffer(sumBuf, cols * sizeof(float));
        pipe.InitBuffer(squareBuf, cols * sizeof(float));
        pipe.InitBuffer(workBuf, cols * sizeof(float));
        pipe.InitBuffer(meanBuf, 32);
        LocalTensor<float> weights = gammaBuf.Get<float>(), sum = sumBuf.Get<float>();
        LocalTensor<float> square = squareBuf.Get<float>(), mean = meanBuf.Get<float>();

        Fetch(weights, Global<T>(gamma));
        for (uint64_t row = first; row < end; row += BATCH) {
            uint32_t batch = Least(BATCH, end - row);
            LocalTensor<float> scales = rstdQueue.AllocTensor<float>();
            for (uint32_t i = 0; i < batch; i++) {
                uint64_t offset = (row + i) * cols;
                Fetch(sum, Global<T>(x)[offset]);
                Fetch(square, Global<T>(residual)[offset]);
                Add(sum, sum, square, cols);
                Mul(square, sum, sum, cols);
                ReduceSum(mean, square, workBuf.Get<float>(), cols);
                Muls(mean, mean, t.inverseCols, 1);
                Adds(mean, mean, t.epsilon, 1);
                Sqrt(mean, mean, 1);
                float scale = 1.0f / mean.GetValue(0);
                scales.SetValue(i, scale);
                Muls(sum, sum, scale, cols);
                Mul(sum, sum, weights, cols);
                LocalTensor<T> out = yQueue.AllocTensor<T>();
                Narrow(out, sum, cols);
                Store(yQueue, Global<T>(y)[offset], out, cols);
            }
            Order<HardEvent::S_MTE3>();
            Store(rstdQueue, Global<float>(rstd)[row], scales, batch);
            Order<HardEvent::MTE3_S>();
        }
    }

  private:
    __aicore__ inline void Fetch(const LocalTensor<float> &to, const GlobalTensor<T> &from) {
        LocalTensor<T> in = Load(inQueue, from, cols);
        Widen(to, in, cols);
        inQueue.FreeTensor(in);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> yQueue, rstdQueue;
    TBuf<TPosition::VECCALC> gammaBuf, sumBuf, squareBuf, workBuf, meanBuf;
    uint32_t cols;
};

extern "C" __global__ __aicore__ void add_rms_norm(GM_ADDR x, GM_ADDR residual, GM_ADDR gamma,
                                                   GM_ADDR y, GM_ADDR rstd, GM_ADDR workspace,
                                                   GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelAddRmsNorm<DTYPE_X> op;
    op.Run(x, residual, gamma, y, rstd, t);
}
