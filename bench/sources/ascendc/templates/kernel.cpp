// The kernel of @CLASS@: z = x + y.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2; // for each queue; with two, copies overlap the vector work

template <typename T> class Kernel@CLASS@ {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, const @CLASS@TilingData &tiling)
    {
        uint64_t start = tiling.coreLength * GetBlockIdx();
        uint64_t rest = tiling.totalLength - start;
        length = rest < tiling.coreLength ? rest : tiling.coreLength;
        tileLength = tiling.tileLength;
        xGm.SetGlobalBuffer((__gm__ T *)x + start, length);
        yGm.SetGlobalBuffer((__gm__ T *)y + start, length);
        zGm.SetGlobalBuffer((__gm__ T *)z + start, length);
        pipe.InitBuffer(xQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe.InitBuffer(yQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe.InitBuffer(zQueue, BUFFER_NUM, tileLength * sizeof(T));
    }

    __aicore__ inline void Process()
    {
        for (uint64_t offset = 0; offset < length; offset += tileLength) {
            uint32_t count = length - offset < tileLength ? length - offset : tileLength;
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint64_t offset, uint32_t count)
    {
        LocalTensor<T> x = xQueue.AllocTensor<T>();
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        DataCopyPad(x, xGm[offset], Bytes(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
        DataCopyPad(y, yGm[offset], Bytes(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
        xQueue.EnQue(x);
        yQueue.EnQue(y);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> x = xQueue.DeQue<T>();
        LocalTensor<T> y = yQueue.DeQue<T>();
        LocalTensor<T> z = zQueue.AllocTensor<T>();
        Add(z, x, y, count);
        zQueue.EnQue(z);
        xQueue.FreeTensor(x);
        yQueue.FreeTensor(y);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t count)
    {
        LocalTensor<T> z = zQueue.DeQue<T>();
        DataCopyPad(zGm[offset], z, Bytes(count));
        zQueue.FreeTensor(z);
    }

    // DataCopyPad counts bytes, so a last tile need not fill its last block.
    __aicore__ inline DataCopyExtParams Bytes(uint32_t count)
    {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> xQueue, yQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> zQueue;
    GlobalTensor<T> xGm, yGm, zGm;
    uint64_t length;
    uint32_t tileLength;
};

extern "C" __global__ __aicore__ void @NAME@(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
    GM_ADDR tiling)
{
    GET_TILING_DATA(tilingData, tiling);
    Kernel@CLASS@<DTYPE_X> op;
    op.Init(x, y, z, tilingData);
    op.Process();
}
