// The sum or mean of (x - target)^2. Each core leaves its part in the workspace for core 0.
#include "kernel_helpers.h"

constexpr uint32_t TILE = 2048;
constexpr uint32_t SLOT = 8;

template <typename T> class KernelMseLoss {
  public:
    template <typename Tiling>
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR target, GM_ADDR loss, GM_ADDR workspace,
                               const Tiling &t) {
        uint64_t first = GetBlockIdx() * t.perCore;
        uint64_t length = Least(t.perCore, t.total - first);
        GlobalTensor<float> slots = Global<float>(GetUserWorkspace(workspace));
        pipe.InitBuffer(inQueue, 2, TILE * sizeof(float));
        pipe.InitBuffer(partBuf, SLOT * sizeof(float));
        pipe.InitBuffer(floatBuf, 3 * TILE * sizeof(float));
        LocalTensor<float> sums = floatBuf.Get<float>(), a = sums[TILE], b = sums[2 * TILE];
        LocalTensor<float> part = partBuf.Get<float>();

        Duplicate(sums, 0.0f, TILE);
        for (uint64_t done = 0; done < length; done += TILE) {
            uint32_t count = Least(TILE, length - done);
            uint32_t padded = Padded<T>(count);
            Fetch(a, Global<T>(x)[first + done], count, padded);
            Fetch(b, Global<T>(target)[first + done], count, padded);
            Sub(a, a, b, padded);
            Mul(a, a, a, padded);
            Add(sums, sums, a, padded);
        }
        Duplicate(part, 0.0f, SLOT);
        ReduceSum(part, sums, a, TILE);
        Order<HardEvent::V_MTE3>(); // the part is ready
        DataCopy(slots[GetBlockIdx() * SLOT], part, SLOT);
        PipeBarrier<PIPE_ALL>();
        SyncAll();
        if (GetBlockIdx() != 0)
            return;

        uint32_t filled = GetBlockNum() * SLOT;
        LocalTensor<float> parts = Load(inQueue, slots, filled);
        ReduceSum(part, parts, a, filled);
        inQueue.FreeTensor(parts);
        Muls(part, part, t.factor, 1);
        Order<HardEvent::V_MTE3>(); // the loss is ready
        Write(Global<float>(loss), part, 1);
    }

  private:
    __aicore__ inline void Fetch(const LocalTensor<float> &to, const GlobalTensor<T> &from,
                                 uint32_t count, uint32_t padded) {
        LocalTensor<T> in = inQueue.AllocTensor<T>();
        DataCopyPadExtParams<T> zeros{true, 0, uint8_t(padded - count), 0};
        DataCopyPad(in, from, DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0}, zeros);
        inQueue.EnQue(in);
        in = inQueue.DeQue<T>();
        Widen(to, in, padded);
        inQueue.FreeTensor(in);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TBuf<TPosition::VECCALC> partBuf, floatBuf;
};

extern "C" __global__ __aicore__ void mse_loss(GM_ADDR x, GM_ADDR target, GM_ADDR loss,
                                               GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelMseLoss<DTYPE_X> op;
    op.Run(x, target, loss, workspace, t);
}
