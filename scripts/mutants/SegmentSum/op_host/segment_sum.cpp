#include "host_helpers.h"
#include "segment_sum_tiling.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    int64_t segments = *context->GetAttrs()->GetInt(0);
    if (shape.GetDimNum() != 2 || segments < 0)
        return ge::GRAPH_FAILED;
    uint64_t rows = shape.GetDim(0);

    SegmentSumTiling tiling;
    tiling.set_rows(rows);
    tiling.set_cols(shape.GetDim(1));
    tiling.set_segments(segments);
    tiling.set_weighted(context->GetOptionalInputShape(2) != nullptr);
    uint64_t cores = std::min(chip.cores, std::max<uint64_t>(rows, 1));
    return Finish(context, tiling, cores, chip.systemWorkspace);
}
} // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext *context) {
    SameShape(context);
    context->GetOutputShape(0)->SetDim(0, *context->GetAttrs()->GetInt(0));
    return ge::GRAPH_SUCCESS;
}

class SegmentSum : public OpDef {
  public:
    explicit SegmentSum(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT, ge::DT_FLOAT});
        Declare(Input("ids"), {ge::DT_INT32, ge::DT_INT64});
        Declare(Input("weights"), {ge::DT_FLOAT, ge::DT_FLOAT}, OPTIONAL);
        Declare(Output("y"), {ge::DT_FLOAT, ge::DT_FLOAT});
        Attr("segments").AttrType(REQUIRED).Int();
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(SegmentSum);
} // namespace ops
