#include "../variant.h"
#include "lib/matmul_intf.h"
using namespace AscendC;

using Plain = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using BType = MatmulType<TPosition::GM, CubeFormat::B_FORMAT, half>;

#ifdef CONSTANT // singleCoreM, singleCoreN and singleCoreK
constexpr auto SETTINGS = GetMatmulApiTiling<Plain, BType, Plain, Plain>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{CONSTANT, BASE}));
#else
constexpr auto SETTINGS = CONFIG;
#endif

__aicore__ inline int64_t Smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

#ifdef CONVERTS_B
// In tiles of 64 rows and 256 columns. K must be a multiple of 64.
__aicore__ inline void ToNz(TPipe &pipe, GlobalTensor<half> to, GlobalTensor<half> from, int k, int n)
{
    constexpr int ROWS = 64, BANDS = 16, COLUMNS = 16 * BANDS;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, 2, ROWS * COLUMNS * sizeof(half));
    pipe.InitBuffer(out, 2, ROWS * COLUMNS * sizeof(half));
    int down = k / ROWS, tiles = down * ((n - 1) / COLUMNS + 1);
    for (int tile = GetBlockIdx(); tile < tiles; tile += 2 * GetBlockNum()) {
        int row = tile % down * ROWS, column = tile / down * COLUMNS;
        uint32_t width = Smaller(COLUMNS, n - column);
        LocalTensor<half> rows = in.AllocTensor<half>(), bands = out.AllocTensor<half>();
        DataCopyPad(rows, from[row * n + column],
                    {ROWS, 2 * width, 2 * (n - width), (COLUMNS - width) / 16, 0}, {});
        in.EnQue(rows);
        rows = in.DeQue<half>();
        for (int band = 0; band < BANDS; band++) {
            DataCopy(bands[band * ROWS * 16], rows[band * 16], {ROWS, 1, BANDS - 1, 0});
        }
        in.FreeTensor(rows);
        out.EnQue(bands);
        bands = out.DeQue<half>();
        DataCopy(to[column * k + row * 16], bands, {BANDS, ROWS, 0, uint16_t(k - ROWS)});
        out.FreeTensor(bands);
    }
    SyncAll();
}
#endif

extern "C" __global__ __aicore__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                              GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    const TCubeTiling &t = data.cube;
    TPipe pipe;
    Matmul<Plain, BType, Plain, Plain, SETTINGS> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    int64_t coresAlongM = (t.M - 1) / t.singleCoreM + 1;
    int64_t row = GetBlockIdx() % coresAlongM * t.singleCoreM;
    int64_t column = GetBlockIdx() / coresAlongM * t.singleCoreN;
    GlobalTensor<half> aGm, bGm, cGm;
    aGm.SetGlobalBuffer((__gm__ half *)a);
    bGm.SetGlobalBuffer((__gm__ half *)b);
    cGm.SetGlobalBuffer((__gm__ half *)c);
#ifdef CONVERTS_B
    GlobalTensor<half> converted;
    converted.SetGlobalBuffer((__gm__ half *)GetUserWorkspace(workspace));
    ToNz(pipe, converted, bGm, t.Kb, t.N);
    bGm = converted[column * t.Kb];
#else
    bGm = bGm[column];
#endif
    if (GetBlockIdx() >= t.usedCoreNum) {
        return;
    }
    mm.SetTensorA(aGm[row * t.Ka]);
    mm.SetTensorB(bGm);
    mm.SetTail(Smaller(t.singleCoreM, t.M - row), Smaller(t.singleCoreN, t.N - column));
    mm.IterateAll(cGm[row * t.N + column]);
    mm.End();
}
