/* The tutorial's Add, for speed.c. */
#include "kernel_operator.h"

using namespace AscendC;

/* `sizes` has the number of elements, and then a tile's. */
extern "C" void add_halves(uint8_t *const *addresses, void *sizes) {
    int64_t share = static_cast<int64_t *>(sizes)[0] / GetBlockNum();
    auto tile = static_cast<int32_t>(static_cast<int64_t *>(sizes)[1]);
    GlobalTensor<half> x, y, z;
    x.SetGlobalBuffer(reinterpret_cast<half *>(addresses[0]) + share * GetBlockIdx());
    y.SetGlobalBuffer(reinterpret_cast<half *>(addresses[1]) + share * GetBlockIdx());
    z.SetGlobalBuffer(reinterpret_cast<half *>(addresses[2]) + share * GetBlockIdx());
    TPipe pipe;
    TQue<TPosition::VECIN, 2> xs, ys;
    TQue<TPosition::VECOUT, 2> zs;
    pipe.InitBuffer(xs, 2, tile * sizeof(half));
    pipe.InitBuffer(ys, 2, tile * sizeof(half));
    pipe.InitBuffer(zs, 2, tile * sizeof(half));
    for (int64_t at = 0; at < share; at += tile) {
        LocalTensor<half> a = xs.AllocTensor<half>(), b = ys.AllocTensor<half>();
        DataCopy(a, x[at], tile);
        DataCopy(b, y[at], tile);
        xs.EnQue(a);
        ys.EnQue(b);
        a = xs.DeQue<half>();
        b = ys.DeQue<half>();
        LocalTensor<half> sum = zs.AllocTensor<half>();
        Add(sum, a, b, tile);
        zs.EnQue(sum);
        xs.FreeTensor(a);
        ys.FreeTensor(b);
        sum = zs.DeQue<half>();
        DataCopy(z[at], sum, tile);
        zs.FreeTensor(sum);
    }
}
