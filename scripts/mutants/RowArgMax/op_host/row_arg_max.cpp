#include "host_helpers.h"
#include "row_arg_max_tiling.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    uint64_t rows = Leading(shape, 1), cols = LastDim(shape);
    if (rows == 0 || cols == 0 || cols > INT32_MAX)
        return ge::GRAPH_FAILED;
    uint64_t rowsPerCore = CeilDiv(rows, chip.cores);

    RowArgMaxTiling tiling;
    tiling.set_rows(rows);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_cols(cols);
    tiling.set_sign(*context->GetAttrs()->GetBool(0) ? 1.0f : -1.0f);
    return Finish(context, tiling, CeilDiv(rows, rowsPerCore));
}
} // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext *context) {
    gert::Shape shape = *context->GetInputShape(0);
    shape.SetDim(shape.GetDimNum() - 1, 1);
    *context->GetOutputShape(0) = shape;
    *context->GetOutputShape(1) = shape;
    return ge::GRAPH_SUCCESS;
}

class RowArgMax : public OpDef {
  public:
    explicit RowArgMax(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Output("values"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Output("indices"), {ge::DT_INT32, ge::DT_INT32});
        Attr("largest").AttrType(OPTIONAL).Bool(true);
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(RowArgMax);
} // namespace ops
