#include "host_helpers.h"
#include "row_softmax_tiling.h"

namespace optiling {
constexpr uint64_t TILE = 4096;
constexpr uint64_t KEY_SHORT_ROWS = 1, KEY_LONG_ROWS = 2;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    uint64_t rows = Leading(shape, 1), cols = LastDim(shape);
    if (rows == 0 || cols == 0 || cols > INT32_MAX || chip.ub < TILE * 16 + 32)
        return ge::GRAPH_FAILED;

    RowSoftmaxTiling tiling;
    tiling.set_rows(rows);
    tiling.set_cols(cols);
    tiling.set_tile(std::min(cols, TILE));
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    context->SetTilingKey(cols <= TILE ? KEY_SHORT_ROWS : KEY_LONG_ROWS);
    return Finish(context, tiling, std::min(rows, chip.cores));
}
} // namespace optiling

namespace ops {
class RowSoftmax : public OpDef {
  public:
    explicit RowSoftmax(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Output("y"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Attr("scale").AttrType(OPTIONAL).Float(1.0);
        SetInferShape(SameShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(RowSoftmax);
} // namespace ops
