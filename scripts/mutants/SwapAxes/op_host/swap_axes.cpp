#include "host_helpers.h"
#include "swap_axes_tiling.h"

namespace optiling {
constexpr uint64_t SIDE = 32;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    size_t rank = shape.GetDimNum();
    if (rank < 2)
        return ge::GRAPH_FAILED;
    uint64_t batches = Leading(shape, 2);
    uint64_t rows = shape.GetDim(rank - 2), cols = shape.GetDim(rank - 1);
    if (rows >= 1 << 28 || cols >= 1 << 28)
        return ge::GRAPH_FAILED;
    uint64_t rowTiles = CeilDiv(rows, SIDE), colTiles = CeilDiv(cols, SIDE);

    SwapAxesTiling tiling;
    tiling.set_batches(batches);
    tiling.set_rows(rows);
    tiling.set_cols(cols);
    tiling.set_rowTiles(rowTiles);
    tiling.set_colTiles(colTiles);
    uint64_t tiles = std::max<uint64_t>(batches * rowTiles * colTiles, 1);
    return Finish(context, tiling, std::min(tiles, chip.cores));
}
} // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext *context) {
    const gert::Shape *x = context->GetInputShape(0);
    size_t dims = x->GetDimNum();
    if (dims < 2)
        return ge::GRAPH_FAILED;
    SameShape(context);
    context->GetOutputShape(0)->SetDim(dims - 2, x->GetDim(dims - 1));
    context->GetOutputShape(0)->SetDim(dims - 1, x->GetDim(dims - 2));
    return ge::GRAPH_SUCCESS;
}

class SwapAxes : public OpDef {
  public:
    explicit SwapAxes(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Output("y"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(SwapAxes);
} // namespace ops
