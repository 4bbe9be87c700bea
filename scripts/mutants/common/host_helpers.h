// What the tiling functions and prototypes of the benchmark's operators share.
#pragma once
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include <algorithm>
#include <vector>

inline uint64_t CeilDiv(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

inline uint64_t AlignUp(uint64_t a, uint64_t b) {
    return CeilDiv(a, b) * b;
}

// The product of all dimensions but the last few.
inline uint64_t Leading(const gert::Shape &shape, size_t last) {
    uint64_t product = 1;
    for (size_t i = 0; i + last < shape.GetDimNum(); i++)
        product *= shape.GetDim(i);
    return product;
}

inline uint64_t LastDim(const gert::Shape &shape) {
    return shape.GetDim(shape.GetDimNum() - 1);
}

inline uint32_t ElementBytes(gert::TilingContext *context) {
    return context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 4 : 2;
}

struct Chip {
    uint64_t cores, ub, systemWorkspace;
    explicit Chip(gert::TilingContext *context) {
        platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
        cores = platform.GetCoreNumAiv();
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
        systemWorkspace = platform.GetLibApiWorkSpaceSize();
    }
};

template <typename Tiling>
ge::graphStatus Finish(gert::TilingContext *context, Tiling &tiling, uint32_t blockDim,
                       size_t workspace = 0) {
    context->SetBlockDim(blockDim);
    context->GetWorkspaceSizes(1)[0] = workspace;
    auto *raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

inline void Declare(ops::OpParamDef &tensor, const std::vector<ge::DataType> &types,
                    ops::Option option = ops::REQUIRED) {
    std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);
    tensor.ParamType(option).DataType(types).Format(formats).UnknownShapeFormat(formats);
}

inline ge::graphStatus SameShape(gert::InferShapeContext *context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}
