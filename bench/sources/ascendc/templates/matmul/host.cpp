// The host's half of @CLASS@: its tiling function, shape inference and prototype.
#include "@NAME@_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr int32_t MOST_BASE_M = 128;   // a tile of C must fit in the UB twice
constexpr int32_t MOST_BASE_N = 128;
constexpr int64_t LONGEST_ROW = 65535; // that one copy of the Matmul object takes

static ge::graphStatus TilingFunc(gert::TilingContext *context)
{
    const gert::Shape &a = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape &b = context->GetInputShape(1)->GetStorageShape();
    if (a.GetDimNum() != 2 || b.GetDimNum() != 2) {
        return ge::GRAPH_FAILED;
    }
    int64_t m = a.GetDim(0), k = a.GetDim(1), n = b.GetDim(1);
    if (b.GetDim(0) != k || context->GetInputShape(2)->GetStorageShape().GetShapeSize() != n ||
        m > INT32_MAX || k > LONGEST_ROW || n > LONGEST_ROW) {
        return ge::GRAPH_FAILED;
    }

    // The types must be those of the kernel's MatmulTypes.
    using matmul_tiling::CubeFormat;
    using matmul_tiling::DataType;
    using matmul_tiling::TPosition;
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    matmul_tiling::MultiCoreMatmulTiling planner(platform);
    planner.SetDim(platform.GetCoreNumAiv());
    planner.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    planner.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    planner.SetCType(TPosition::VECIN, CubeFormat::ND_ALIGN, DataType::DT_FLOAT);
    planner.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    planner.EnableBias(true);
    planner.SetOrgShape(m, n, k);
    planner.SetShape(m, n, k);
    planner.SetSplitRange(MOST_BASE_M, MOST_BASE_N);
    planner.SetTraverse(matmul_tiling::MatrixTraverse::FIRSTM); // the kernel counts on this order

    @CLASS@TilingData tiling;
    if (planner.GetTiling(tiling.cube) == -1) {
        return ge::GRAPH_FAILED;
    }
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                        context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    // usedCoreNum counts vector cores, and the block dim counts Cube cores.
    context->SetBlockDim((tiling.cube.get_usedCoreNum() + 1) / 2);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = {context->GetInputShape(0)->GetDim(0),
                                   context->GetInputShape(1)->GetDim(1)};
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext *context)
{
    return context->SetOutputDataType(0, DT_FLOAT);
}
} // namespace ge

namespace ops {
class @CLASS@ : public OpDef {
public:
    explicit @CLASS@(const char *name) : OpDef(name)
    {
        this->Input("a").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Input("b").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Input("bias").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("c").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(@CLASS@);
} // namespace ops
