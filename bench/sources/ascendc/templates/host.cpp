// The host's half of @CLASS@: its tiling function, shape inference and prototype.
#include "@NAME@_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr uint64_t TILE_NUM = 8;    // tiles on each core, unless the UB asks for more
constexpr uint64_t BLOCK = 32;      // bytes; copies and buffers come in whole blocks
constexpr uint64_t UB_BUFFERS = 6;  // three queues, of at most two buffers

static uint64_t CeilDiv(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static ge::graphStatus TilingFunc(gert::TilingContext *context)
{
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    uint64_t total = shape.GetShapeSize();
    uint64_t mostBlocks = ubBytes / UB_BUFFERS / BLOCK;
    if (shape != context->GetInputShape(1)->GetStorageShape() || total == 0 || mostBlocks == 0) {
        return ge::GRAPH_FAILED;
    }
    uint64_t perBlock = BLOCK / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    uint64_t coreBlocks = CeilDiv(CeilDiv(total, perBlock), platform.GetCoreNumAiv());
    uint64_t tileBlocks = std::min(CeilDiv(coreBlocks, TILE_NUM), mostBlocks);

    @CLASS@TilingData tiling;
    tiling.set_totalLength(total);
    tiling.set_coreLength(coreBlocks * perBlock);
    tiling.set_tileLength(tileBlocks * perBlock);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                        context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(CeilDiv(total, coreBlocks * perBlock));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext *context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}
} // namespace ge

namespace ops {
class @CLASS@ : public OpDef {
public:
    explicit @CLASS@(const char *name) : OpDef(name)
    {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Input("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("z")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(@CLASS@);
} // namespace ops
