#include "host_helpers.h"
#include "quantize_tiling.h"

#include <cstring>

namespace optiling {
constexpr uint64_t UNIT = 32; // the elements in a block of the output

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    Chip chip(context);
    uint64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    uint64_t units = CeilDiv(total, UNIT);
    uint64_t cores = std::max<uint64_t>(std::min(chip.cores, units), 1);
    // Two tiles each of x and y, one of floats and one of halves.
    uint64_t bytesPerElement = 2 * ElementBytes(context) + 2 + 4 + 2;
    const gert::RuntimeAttrs *attrs = context->GetAttrs();

    QuantizeTiling tiling;
    tiling.set_total(total);
    tiling.set_smallShare(units / cores * UNIT);
    tiling.set_bigCores(units % cores);
    tiling.set_tile(chip.ub / bytesPerElement / UNIT * UNIT);
    tiling.set_scale(*attrs->GetFloat(0));
    tiling.set_zeroPoint(*attrs->GetInt(1));
    tiling.set_roundDown(std::strcmp(attrs->GetStr(2), "floor") == 0);
    ge::DataType type = context->GetInputDesc(0)->GetDataType();
    context->SetTilingKey(type == ge::DT_FLOAT ? 1 : type == ge::DT_FLOAT16 ? 2 : 3);
    return Finish(context, tiling, cores);
}
} // namespace optiling

namespace ops {
class Quantize : public OpDef {
  public:
    explicit Quantize(const char *name) : OpDef(name) {
        Declare(Input("x"), {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT});
        Declare(Output("y"), {ge::DT_INT8, ge::DT_INT8, ge::DT_INT8});
        Attr("scale").AttrType(OPTIONAL).Float(1.0);
        Attr("zero_point").AttrType(OPTIONAL).Int(0);
        Attr("rounding").AttrType(OPTIONAL).String("nearest");
        SetInferShape(SameShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(Quantize);
} // namespace ops
