#include "../variant.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

using namespace matmul_tiling;

namespace optiling {
BEGIN_TILING_DATA_DEF(ProductTiling)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Product, ProductTiling)

static ge::graphStatus Tile(gert::TilingContext *context)
{
    const gert::Shape &a = context->GetInputShape(0)->GetStorageShape();
    int64_t m = a.GetDim(0), k = a.GetDim(1);
    int64_t n = context->GetInputShape(1)->GetStorageShape().GetDim(1);
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    MultiCoreMatmulTiling planner(platform);
#ifdef ASCENDC_CUBE_ONLY
    planner.SetDim(platform.GetCoreNumAic());
#else
    planner.SetDim(platform.GetCoreNumAiv());
#endif
    planner.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    planner.SetBType(TPosition::GM, CubeFormat::B_FORMAT, DataType::DT_FLOAT16);
    planner.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    planner.SetShape(m, n, k);
    planner.SetFixSplit(BASE);
    ProductTiling tiling;
    if (planner.GetTiling(tiling.cube) == -1) {
        return ge::GRAPH_FAILED;
    }
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                        context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(platform.GetCoreNumAic());
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
#ifdef CONVERTS_B
    context->GetWorkspaceSizes(1)[0] += 2 * k * (n + 255);
#endif
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Infer(gert::InferShapeContext *context)
{
    *context->GetOutputShape(0) = {context->GetInputShape(0)->GetDim(0),
                                   context->GetInputShape(1)->GetDim(1)};
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ops {
struct Product : OpDef {
    explicit Product(const char *name) : OpDef(name)
    {
        Input("a").DataType({ge::DT_FLOAT16});
        Input("b").DataType({ge::DT_FLOAT16});
        Output("c").DataType({ge::DT_FLOAT16});
        SetInferShape(optiling::Infer);
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Product);
} // namespace ops
