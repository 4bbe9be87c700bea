// y = x + alpha * bias. Cores share the rows, and a tile holds several of them.
#include "kernel_helpers.h"

template <typename T> class KernelBiasAdd {
  public:
    template <typename Tiling>
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR bias, GM_ADDR y, const Tiling &t) {
        uint64_t core = GetBlockIdx();
        uint64_t first = core * t.rowsPerCore + Least(core, t.extraRows);
        uint64_t rows = t.rowsPerCore + (core < t.extraRows ? 1 : 0);
        cols = t.cols;
        xGm = Global<T>(x);
        yGm = Global<T>(y);
        pipe.InitBuffer(biasQueue, 1, t.tileCols * sizeof(T));
        pipe.InitBuffer(xQueue, 2, t.tileRows * t.tileCols * sizeof(T));
        pipe.InitBuffer(yQueue, 2, t.tileRows * t.tileCols * sizeof(T));

        for (uint32_t col = 0; col < cols; col += t.tileCols) {
            uint32_t width = Least(t.tileCols, cols - col);
            LocalTensor<T> b = Load(biasQueue, Global<T>(bias)[col], width);
            Muls(b, b, T(t.alpha), width);
            for (uint64_t row = 0; row < rows; row += t.tileRows) {
                uint16_t height = Least(t.tileRows, rows - row);
                uint64_t offset = (first + row) * cols + col;
                CopyIn(offset, height, width);
                Compute(b, height, width);
                CopyOut(offset, height, width);
            }
            biasQueue.FreeTensor(b);
        }
    }

  private:
    __aicore__ inline void CopyIn(uint64_t offset, uint16_t height, uint32_t width) {
        LocalTensor<T> x = xQueue.AllocTensor<T>();
        uint32_t length = width * sizeof(T), srcGap = (cols - width) * sizeof(T);
        DataCopyPad(x, xGm[offset], DataCopyExtParams{height, length, srcGap, 0, 0},
                    DataCopyPadExtParams<T>{false, 0, 0, 0});
        xQueue.EnQue(x);
    }

    __aicore__ inline void Compute(const LocalTensor<T> &b, uint16_t height, uint32_t width) {
        LocalTensor<T> x = xQueue.DeQue<T>();
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        uint32_t pitch = Padded<T>(width);
        if (width <= 256 / sizeof(T)) {
            uint8_t blocks = pitch * sizeof(T) / 32;
            Add(y, x, b, uint64_t(width), height, BinaryRepeatParams(1, 1, 1, blocks, blocks, 0));
        } else {
            for (uint32_t i = 0; i < height; i++)
                Add(y[i * pitch], x[i * pitch], b, width);
        }
        yQueue.EnQue(y);
        xQueue.FreeTensor(x);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint16_t height, uint32_t width) {
        LocalTensor<T> y = yQueue.DeQue<T>();
        uint32_t length = width * sizeof(T), dstGap = (cols - width) * sizeof(T);
        DataCopyPad(yGm[offset], y, DataCopyExtParams{height, length, 0, dstGap, 0});
        yQueue.FreeTensor(y);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, biasQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    GlobalTensor<T> xGm, yGm;
    uint32_t cols;
};

extern "C" __global__ __aicore__ void bias_add(GM_ADDR x, GM_ADDR bias, GM_ADDR y,
                                               GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    KernelBiasAdd<DTYPE_X> op;
    op.Run(x, bias, y, t);
}
