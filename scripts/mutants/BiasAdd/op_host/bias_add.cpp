#include "bias_add_tiling.h"
#include "host_helpers.h"

namespace optiling {
constexpr uint64_t MAX_TILE_COLS = 2048;
constexpr uint64_t MAX_REPEATS = 255;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    uint64_t rows = Leading(shape, 1), cols = LastDim(shape);
    if (cols == 0 || cols >= 1 << 28)
        return ge::GRAPH_FAILED;
    uint32_t bytes = ElementBytes(context);
    uint64_t cores = std::max<uint64_t>(std::min(chip.cores, rows), 1);
    uint64_t tileCols = std::min(AlignUp(cols, 32 / bytes), MAX_TILE_COLS);
    // One row of the bias, and two tiles each of x and y.
    uint64_t tileRows = (chip.ub / (tileCols * bytes) - 1) / 4;
    if (tileRows == 0)
        return ge::GRAPH_FAILED;

    BiasAddTiling tiling;
    tiling.set_rowsPerCore(rows / cores);
    tiling.set_extraRows(rows % cores);
    tiling.set_cols(cols);
    tiling.set_tileRows(std::min(tileRows, MAX_REPEATS));
    tiling.set_tileCols(tileCols);
    tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
    return Finish(context, tiling, cores);
}
} // namespace optiling

namespace ops {
class BiasAdd : public OpDef {
  public:
    explicit BiasAdd(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Input("bias"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Output("y"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Attr("alpha").AttrType(OPTIONAL).Float(1.0);
        SetInferShape(SameShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(BiasAdd);
} // namespace ops
