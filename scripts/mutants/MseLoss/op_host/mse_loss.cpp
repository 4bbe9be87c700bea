#include "host_helpers.h"
#include "mse_loss_tiling.h"

#include <cstring>

namespace optiling {
constexpr uint64_t MIN_PER_CORE = 1024;
constexpr uint64_t SLOT_BYTES = 32;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    uint64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (total == 0)
        return ge::GRAPH_FAILED;
    bool mean = std::strcmp(context->GetAttrs()->GetStr(0), "mean") == 0;
    uint64_t perCore = std::max(AlignUp(CeilDiv(total, chip.cores), 16), MIN_PER_CORE);
    uint64_t cores = CeilDiv(total, perCore);

    MseLossTiling tiling;
    tiling.set_total(total);
    tiling.set_perCore(perCore);
    tiling.set_factor(mean ? 1.0f / total : 1.0f);
    return Finish(context, tiling, cores, chip.systemWorkspace + cores * SLOT_BYTES);
}
} // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext *context) {
    *context->GetOutputShape(0) = gert::Shape({1});
    return ge::GRAPH_SUCCESS;
}

class MseLoss : public OpDef {
  public:
    explicit MseLoss(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Input("target"), {ge::DT_FLOAT16, ge::DT_FLOAT});
        Declare(Output("loss"), {ge::DT_FLOAT, ge::DT_FLOAT});
        Attr("reduction").AttrType(OPTIONAL).String("mean");
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(MseLoss);
} // namespace ops
