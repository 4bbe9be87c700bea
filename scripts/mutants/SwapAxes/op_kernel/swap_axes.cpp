// Swaps the last two axes. Cores take square tiles in turn, and transpose each with Gather.
#include "kernel_helpers.h"

constexpr uint32_t SIDE = 32;

template <typename T> class KernelSwapAxes {
  public:
    template <typename Tiling> __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const Tiling &t) {
        rows = t.rows;
        cols = t.cols;
        pipe.InitBuffer(xQueue, 2, SIDE * SIDE * sizeof(T));
        pipe.InitBuffer(yQueue, 2, SIDE * SIDE * sizeof(T));
        pipe.InitBuffer(tableBuf, SIDE * SIDE * sizeof(int32_t));
        LocalTensor<int32_t> table = tableBuf.Get<int32_t>();
        for (uint32_t i = 0; i < SIDE; i++)
            table.SetValue(i, i * SIDE * sizeof(T));
        for (uint32_t j = 1; j < SIDE; j++)
            Adds(table[j * SIDE], table, int32_t(j * sizeof(T)), SIDE);

        uint64_t perMatrix = uint64_t(t.rowTiles) * t.colTiles;
        for (uint64_t i = GetBlockIdx(); i < t.batches * perMatrix; i += GetBlockNum()) {
            uint64_t base = i / perMatrix * rows * cols;
            uint64_t row = i % perMatrix / t.colTiles * SIDE;
            uint64_t col = i % t.colTiles * SIDE;
            uint16_t height = Least(SIDE, rows - row), width = Least(SIDE, cols - col);
            CopyIn(Global<T>(x)[base + row * cols + col], height, width);
            LocalTensor<T> in = xQueue.DeQue<T>();
            LocalTensor<T> out = yQueue.AllocTensor<T>();
            Gather(out, in, tableBuf.Get<uint32_t>(), 0, width * SIDE);
            yQueue.EnQue(out);
            xQueue.FreeTensor(in);
            CopyOut(Global<T>(y)[base + col * rows + row], height, width);
        }
    }

  private:
    // The blocks that a line of `count` elements leaves free in a tile.
    __aicore__ inline uint32_t Spare(uint32_t count) {
        return (SIDE - Padded<T>(count)) * sizeof(T) / 32;
    }

    __aicore__ inline void CopyIn(const GlobalTensor<T> &from, uint16_t height, uint16_t width) {
        LocalTensor<T> tile = xQueue.AllocTensor<T>();
        uint32_t srcGap = (cols - width) * sizeof(T);
        DataCopyExtParams copy{height, uint32_t(width * sizeof(T)), srcGap, Spare(width), 0};
        DataCopyPad(tile, from, copy, DataCopyPadExtParams<T>{false, 0, 0, 0});
        xQueue.EnQue(tile);
    }

    __aicore__ inline void CopyOut(const GlobalTensor<T> &to, uint16_t height, uint16_t width) {
        LocalTensor<T> tile = yQueue.DeQue<T>();
        uint32_t dstGap = (rows - height) * sizeof(T);
        DataCopyExtParams copy{width, uint32_t(height * sizeof(T)), Spare(height), dstGap, 0};
        DataCopyPad(to, tile, copy);
        yQueue.FreeTensor(tile);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> tableBuf;
    uint32_t rows, cols;
};

extern "C" __global__ __aicore__ void swap_axes(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                                GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelSwapAxes<DTYPE_X> op;
    op.Run(x, y, t);
}
