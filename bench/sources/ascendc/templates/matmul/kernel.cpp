// The kernel of @CLASS@: c = LeakyRelu(a b + bias). A Cube core multiplies, and hands each tile to
// a vector core for the activation.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2; // with two, a tile goes out while the next comes in
constexpr float SLOPE = 0.01f;
constexpr int32_t PER_BLOCK = 32 / sizeof(float);

__aicore__ inline int32_t Smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

class Kernel@CLASS@ {
public:
    __aicore__ inline void Init(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c,
                                const TCubeTiling &cube, TPipe &pipe)
    {
        tiling = cube;
        int64_t coresAlongM = (tiling.M - 1) / tiling.singleCoreM + 1;
        int64_t row = GetBlockIdx() % coresAlongM * tiling.singleCoreM;
        int64_t column = GetBlockIdx() / coresAlongM * tiling.singleCoreN;
        rows = Smaller(tiling.singleCoreM, tiling.M - row);
        columns = Smaller(tiling.singleCoreN, tiling.N - column);
        aGm.SetGlobalBuffer((__gm__ half *)a + row * tiling.Ka);
        bGm.SetGlobalBuffer((__gm__ half *)b + column);
        biasGm.SetGlobalBuffer((__gm__ float *)bias + column);
        cGm.SetGlobalBuffer((__gm__ float *)c + row * tiling.N + column);
        pipe.InitBuffer(outQueue, BUFFER_NUM, tiling.baseM * tiling.baseN * sizeof(float));
    }

    __aicore__ inline void Process()
    {
        mm.SetTensorA(aGm);
        mm.SetTensorB(bGm);
        mm.SetBias(biasGm);
        mm.SetTail(rows, columns); // the last cores have less
        int64_t tilesAlongM = (rows - 1) / tiling.baseM + 1;
        for (int64_t tile = 0; mm.Iterate(); tile++) {
            int64_t row = tile % tilesAlongM * tiling.baseM;
            int64_t column = tile / tilesAlongM * tiling.baseN;
            int32_t height = Smaller(tiling.baseM, rows - row);
            int32_t width = Smaller(tiling.baseN, columns - column);
            Activate(height, width);
            CopyOut(row * tiling.N + column, height, width);
        }
        mm.End();
    }

    // ND_ALIGN pads each row of a tile to whole blocks.
    Matmul<MatmulType<TPosition::GM, CubeFormat::ND, half>,
           MatmulType<TPosition::GM, CubeFormat::ND, half>,
           MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>,
           MatmulType<TPosition::GM, CubeFormat::ND, float>>
        mm;

private:
    __aicore__ inline void Activate(int32_t height, int32_t width)
    {
        LocalTensor<float> tile = outQueue.AllocTensor<float>();
        mm.GetTensorC(tile, 0, true);
        int32_t pitch = (width + PER_BLOCK - 1) / PER_BLOCK * PER_BLOCK;
        LeakyRelu(tile, tile, SLOPE, height * pitch);
        outQueue.EnQue(tile);
    }

    __aicore__ inline void CopyOut(int64_t offset, int32_t height, int32_t width)
    {
        LocalTensor<float> tile = outQueue.DeQue<float>();
        DataCopyExtParams copy = {uint16_t(height), uint32_t(width * sizeof(float)), 0,
                                  uint32_t((tiling.N - width) * sizeof(float)), 0};
        DataCopyPad(cGm[offset], tile, copy);
        outQueue.FreeTensor(tile);
    }

    TCubeTiling tiling;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    GlobalTensor<half> aGm, bGm;
    GlobalTensor<float> biasGm, cGm;
    int32_t rows, columns; // of this core's part of C
};

extern "C" __global__ __aicore__ void @NAME@(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c,
                                             GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    Kernel@CLASS@ kernel;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), kernel.mm, &data.cube);
    if (GetBlockIdx() >= data.cube.usedCoreNum) {
        return;
    }
    kernel.Init(a, b, bias, c, data.cube, pipe);
    kernel.Process();
}
