// y[ids[i]] += weights[i] * x[i], by atomic adds into a cleared y. A negative id drops its row.
#include "kernel_helpers.h"

constexpr uint32_t TILE = 1024;
constexpr uint32_t BATCH = 128;

template <typename Id> class KernelSegmentSum {
  public:
    template <typename Tiling>
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR ids, GM_ADDR weights, GM_ADDR y,
                               const Tiling &t) {
        cols = t.cols;
        xGm = Global<float>(x);
        yGm = Global<float>(y);
        pipe.InitBuffer(idQueue, 1, BATCH * sizeof(Id));
        pipe.InitBuffer(xQueue, 2, TILE * sizeof(float));
        pipe.InitBuffer(yQueue, 2, TILE * sizeof(float));
        Clear(t.segments * cols);
        PipeBarrier<PIPE_ALL>();
        SyncAll();

        uint64_t first = t.rows * GetBlockIdx() / GetBlockNum();
        uint64_t end = t.rows * (GetBlockIdx() + 1) / GetBlockNum();
        for (uint64_t row = first; row < end; row += BATCH) {
            uint32_t batch = Least(BATCH, end - row);
            LocalTensor<Id> targets = Load(idQueue, Global<Id>(ids)[row], batch);
            Order<HardEvent::MTE2_S>();
            for (uint32_t i = 0; i < batch; i++) {
                int64_t segment = targets.GetValue(i);
                if (segment < 0)
                    continue;
                float weight = t.weighted ? Global<float>(weights).GetValue(row + i) : 1.0f;
                AddRow((row + i) * cols, segment * cols, weight);
            }
            Order<HardEvent::S_MTE2>();
            idQueue.FreeTensor(targets);
        }
    }

  private:
    __aicore__ inline void Clear(uint64_t size) {
        for (uint64_t at = GetBlockIdx() * TILE; at < size; at += GetBlockNum() * TILE) {
            LocalTensor<float> zeros = yQueue.AllocTensor<float>();
            Duplicate(zeros, 0.0f, TILE);
            Store(yQueue, yGm[at], zeros, Least(TILE, size - at));
        }
    }

    __aicore__ inline void AddRow(uint64_t from, uint64_t to, float weight) {
        for (uint64_t col = 0; col < cols; col += TILE) {
            uint32_t count = Least(TILE, cols - col);
            LocalTensor<float> in = Load(xQueue, xGm[from + col], count);
            LocalTensor<float> out = yQueue.AllocTensor<float>();
            Muls(out, in, weight, count);
            xQueue.FreeTensor(in);
            SetAtomicAdd<float>();
            Store(yQueue, yGm[to + col], out, count);
            SetAtomicNone();
        }
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> idQueue, xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    GlobalTensor<float> xGm, yGm;
    uint64_t cols;
};

extern "C" __global__ __aicore__ void segment_sum(GM_ADDR x, GM_ADDR ids, GM_ADDR weights,
                                                  GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelSegmentSum<DTYPE_IDS> op;
    op.Run(x, ids, weights, y, t);
}
