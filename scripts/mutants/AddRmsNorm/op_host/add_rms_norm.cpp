#include "add_rms_norm_tiling.h"
#include "host_helpers.h"

namespace optiling {
constexpr uint64_t RESERVED_UB = 1024;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    uint64_t rows = Leading(shape, 1), cols = LastDim(shape);
    if (rows == 0 || cols == 0)
        return ge::GRAPH_FAILED;
    // A whole row must fit: three in the input's type, and four of floats.
    uint64_t bytesPerColumn = 3 * ElementBytes(context) + 4 * sizeof(float);
    if (AlignUp(cols, 16) * bytesPerColumn + RESERVED_UB > chip.ub)
        return ge::GRAPH_FAILED;
    uint64_t rowsPerCore = CeilDiv(rows, chip.cores);

    AddRmsNormTiling tiling;
    tiling.set_rows(rows);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_cols(cols);
    tiling.set_inverseCols(1.0f / cols);
    tiling.set_epsilon(*context->GetAttrs()->GetFloat(0));
    return Finish(context, tiling, CeilDiv(rows, rowsPerCore));
}
} // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext *context) {
    gert::Shape *rstd = context->GetOutputShape(1);
    *rstd = *context->GetInputShape(0);
    rstd->SetDim(rstd->GetDimNum() - 1, 1);
    return SameShape(context);
}

class AddRmsNorm : public OpDef {
  public:
    explicit AddRmsNorm(const char *name) : OpDef(name) {
        std::vector<ge::DataType> types{ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT};
        Declare(Input("x"), types);
        Declare(Input("residual"), types);
        Declare(Input("gamma"), types);
        Declare(Output("y"), types);
        Declare(Output("rstd"), {ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT});
        Attr("epsilon").AttrType(OPTIONAL).Float(1e-6);
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(AddRmsNorm);
} // namespace ops
