/* What shape inference and the tiling function are given. */
#ifndef TILEBENCH_ASCENDC_HOST_CONTEXTS_H
#define TILEBENCH_ASCENDC_HOST_CONTEXTS_H

#include "operands.h"
#include "platform.h"
#include "tiling_data.h"

namespace gert {

/* The ways to name an input: by its place among the call's tensors, or among those declared. `type`
 * is what the getters return, and `from` makes that from the tensor `t`, which may be null. */
#define TB_HOST_INPUTS(What, type, from)                                                           \
    type GetInput##What(size_t i) const {                                                          \
        const Tensor *t = present(i);                                                              \
        return from;                                                                               \
    }                                                                                              \
    type GetOptionalInput##What(size_t i) const {                                                  \
        const Tensor *t = declared(i);                                                             \
        return from;                                                                               \
    }                                                                                              \
    type GetRequiredInput##What(size_t i) const {                                                  \
        return GetOptionalInput##What(i);                                                          \
    }                                                                                              \
    type GetDynamicInput##What(size_t i, size_t item) const {                                      \
        const Tensor *t = declared(i, item);                                                       \
        return from;                                                                               \
    }

/* Where the tensors of a declared input or output lie among all of the call's. */
struct AnchorInstanceInfo {
    size_t GetInstanceStart() const {
        return tb_start;
    }
    size_t GetInstanceNum() const {
        return tb_count;
    }
    size_t tb_start, tb_count;
};

class ExtendedKernelContext {
  public:
    ExtendedKernelContext(const char *op, const tb_host_call &call) : op_(op), attrs_(call) {
        const tb_host_prototype &p = tb_host::described;
        for (int i = 0; i < call.input_count + call.output_count; i++) {
            side &own = i < call.input_count ? inputs_ : outputs_;
            tensors_[i] = Tensor(call.tensors[i], tb_host_format(&p, &call, i));
            if (p.params[i].is_implied)
                continue;
            if (!p.params[i].list_place)
                own.declared[own.declared_count++] = {own.count + own.gaps, 0};
            if (call.tensors[i].is_absent) {
                own.gaps += i < call.input_count && !p.params[i].is_list;
            } else {
                for (; own.gaps; own.gaps--)
                    own.present[own.count++] = nullptr;
                own.declared[own.declared_count - 1].tb_count++;
                own.present[own.count++] = &tensors_[i];
            }
        }
    }
    ExtendedKernelContext(const ExtendedKernelContext &) = delete;
    TB_HOST_INPUTS(Desc, const Tensor *, t)
    TB_HOST_INPUTS(Tensor, const Tensor *, t)
    const Tensor *GetOutputDesc(size_t i) const {
        return output(i);
    }
    const AnchorInstanceInfo *GetIrInputInstanceInfo(size_t i) const {
        return i < inputs_.declared_count ? &inputs_.declared[i] : nullptr;
    }
    const AnchorInstanceInfo *GetIrOutputInstanceInfo(size_t i) const {
        return i < outputs_.declared_count ? &outputs_.declared[i] : nullptr;
    }
    const RuntimeAttrs *GetAttrs() const {
        return &attrs_;
    }
    const char *GetNodeName() const {
        return op_;
    }
    const char *GetNodeType() const {
        return op_;
    }
    size_t GetComputeNodeInputNum() const {
        return inputs_.count;
    }
    size_t GetComputeNodeOutputNum() const {
        return outputs_.count;
    }

    /* The node's description has the same facts, some under other names. */
    const ExtendedKernelContext *GetComputeNodeInfo() const {
        return this;
    }
#define TB_HOST_ALIAS(alias, name)                                                                 \
    template <class... Index> auto alias(Index... i) const {                                       \
        return name(i...);                                                                         \
    }
    TB_HOST_ALIAS(GetInputsNum, GetComputeNodeInputNum)
    TB_HOST_ALIAS(GetOutputsNum, GetComputeNodeOutputNum)
    TB_HOST_ALIAS(GetInputInstanceInfo, GetIrInputInstanceInfo)
    TB_HOST_ALIAS(GetOutputInstanceInfo, GetIrOutputInstanceInfo)
    TB_HOST_ALIAS(GetInputTdInfo, GetInputDesc)
    TB_HOST_ALIAS(GetOutputTdInfo, GetOutputDesc)
#undef TB_HOST_ALIAS
    size_t GetIrInputsNum() const {
        return inputs_.declared_count;
    }

  protected:
    const Tensor *declared(size_t i, size_t item = 0) const {
        const AnchorInstanceInfo *place = GetIrInputInstanceInfo(i);
        return place && item < place->tb_count ? present(place->tb_start + item) : nullptr;
    }
    const Tensor *present(size_t i) const {
        return i < inputs_.count ? inputs_.present[i] : nullptr;
    }
    Tensor *output(size_t i) const {
        return i < outputs_.count ? outputs_.present[i] : nullptr;
    }

  private:
    struct side {
        Tensor *present[TB_HOST_TENSORS];
        AnchorInstanceInfo declared[TB_HOST_TENSORS];
        size_t count = 0, declared_count = 0;
        size_t gaps = 0; /* absent inputs, which keep their places if another follows */
    } inputs_, outputs_;
    const char *op_;
    Tensor tensors_[TB_HOST_TENSORS];
    RuntimeAttrs attrs_;
};

struct InferShapeContext : ExtendedKernelContext {
    using ExtendedKernelContext::ExtendedKernelContext;
    TB_HOST_INPUTS(Shape, const Shape *, t ? &t->GetStorageShape() : nullptr)
    Shape *GetOutputShape(size_t i) {
        tb_misses_an_output |= !output(i);
        return output(i) ? &output(i)->MutableStorageShape() : nullptr;
    }
    bool tb_misses_an_output = false;
};

struct InferDataTypeContext : ExtendedKernelContext {
    using ExtendedKernelContext::ExtendedKernelContext;
    TB_HOST_INPUTS(DataType, ge::DataType, t ? t->GetDataType() : ge::DT_UNDEFINED)
    ge::DataType GetOutputDataType(size_t i) const {
        return GetOutputDesc(i) ? GetOutputDesc(i)->GetDataType() : ge::DT_UNDEFINED;
    }
    ge::graphStatus SetOutputDataType(size_t i, ge::DataType dtype) {
        return output(i) ? (output(i)->SetDataType(dtype), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
    }
};

/* The compile info is what the function of TilingParse() leaves for the tiling function. */
class TilingParseContext : public ExtendedKernelContext {
  public:
    TilingParseContext(const char *op, const tb_host_call &call, void *compile_info)
        : ExtendedKernelContext(op, call), platform_{call.chip}, compile_info_(compile_info) {
    }
    template <class T> T *GetCompiledInfo() {
        return static_cast<T *>(compile_info_);
    }
    const char *GetCompiledJson() const {
        return "{}";
    }
    fe::PlatFormInfos *GetPlatformInfo() const {
        return &platform_;
    }

  private:
    mutable fe::PlatFormInfos platform_;
    void *compile_info_;
};
using KernelContext = TilingParseContext;

class TilingData {
  public:
    explicit TilingData(tb_host_tiling &tiling) : tiling_(tiling) {
    }
    void *GetData() const {
        return tiling_.data;
    }
    size_t GetCapacity() const {
        return sizeof tiling_.data;
    }
    size_t GetDataSize() const {
        return tiling_.size;
    }
    void SetDataSize(size_t size) {
        tiling_.size = size;
    }
    template <class T> ge::graphStatus Append(const T *values, size_t count) {
        tiling_.size += count * sizeof(T);
        if (tiling_.size > GetCapacity())
            return ge::GRAPH_FAILED;
        memcpy(tiling_.data + tiling_.size - count * sizeof(T), values, count * sizeof(T));
        return ge::GRAPH_SUCCESS;
    }
    template <class T> ge::graphStatus Append(const T &value) {
        return Append(&value, 1);
    }

  private:
    tb_host_tiling &tiling_;
};

class TilingContext : public ExtendedKernelContext {
  public:
    TilingContext(const char *op, const tb_host_call &call, tb_host_tiling &tiling,
                  const void *compile_info)
        : ExtendedKernelContext(op, call), tiling_(tiling), data_(tiling), platform_{call.chip},
          compile_info_(compile_info) {
    }
    template <class T = void> const T *GetCompileInfo() const {
        return static_cast<const T *>(compile_info_);
    }
    TB_HOST_INPUTS(Shape, const StorageShape *, t ? &t->GetShape() : nullptr)
    const StorageShape *GetOutputShape(size_t i) const {
        return GetOutputDesc(i) ? &GetOutputDesc(i)->GetShape() : nullptr;
    }
    fe::PlatFormInfos *GetPlatformInfo() const {
        return &platform_;
    }
    ge::graphStatus SetBlockDim(uint32_t cores) {
        return tiling_.cores = cores, ge::GRAPH_SUCCESS;
    }
    uint32_t GetBlockDim() const {
        return tiling_.cores;
    }
    ge::graphStatus SetTilingKey(uint64_t key) {
        return tiling_.key = key, ge::GRAPH_SUCCESS;
    }
    uint64_t GetTilingKey() const {
        return tiling_.key;
    }
    ge::graphStatus SetNeedAtomic(bool clears_outputs) {
        return tiling_.clears_outputs = clears_outputs, ge::GRAPH_SUCCESS;
    }
    bool NeedAtomic() const {
        return tiling_.clears_outputs;
    }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) {
        return tiling_.ub_bytes = bytes, ge::GRAPH_SUCCESS;
    }
    uint32_t GetLocalMemorySize() const {
        return tiling_.ub_bytes;
    }
    /* Settings that change nothing of what a vector kernel computes. */
#define TB_HOST_SETTING(Name, type)                                                                \
    ge::graphStatus Set##Name(type value) {                                                        \
        return tb_##Name = value, ge::GRAPH_SUCCESS;                                               \
    }                                                                                              \
    type Get##Name() const {                                                                       \
        return tb_##Name;                                                                          \
    }                                                                                              \
    type tb_##Name = 0;
    TB_HOST_SETTING(ScheduleMode, uint32_t)
    TB_HOST_SETTING(TilingCond, int32_t)
    TB_HOST_SETTING(AicpuBlockDim, uint32_t)
#undef TB_HOST_SETTING
    TilingData *GetRawTilingData() {
        return &data_;
    }
    template <class T> T *GetTilingData() {
        tiling_.size = sizeof(T);
        return sizeof(T) <= sizeof tiling_.data ? reinterpret_cast<T *>(tiling_.data) : nullptr;
    }
    size_t *GetWorkspaceSizes(size_t count) {
        workspace_count_ = count;
        return count <= sizeof workspaces_ / sizeof *workspaces_ ? workspaces_ : nullptr;
    }
    size_t GetWorkspaceNum() const {
        return workspace_count_;
    }
    int32_t GetDeterministic() const {
        return 0;
    }

  private:
    tb_host_tiling &tiling_;
    TilingData data_;
    mutable fe::PlatFormInfos platform_;
    const void *compile_info_;
    size_t workspaces_[16] = {}, workspace_count_ = 0;
};

template <class T> class Range {
  public:
    explicit Range(T *both = nullptr) : least_(both), most_(both) {
    }
    Range(T *least, T *most) : least_(least), most_(most) {
    }
    T *GetMin() const {
        return least_;
    }
    T *GetMax() const {
        return most_;
    }
    void SetMin(T *least) {
        least_ = least;
    }
    void SetMax(T *most) {
        most_ = most;
    }

  private:
    T *least_, *most_;
};

/* Only a graph with unknown shapes asks for their ranges, so this is only compiled against. */
struct InferShapeRangeContext : ExtendedKernelContext {
    TB_HOST_INPUTS(ShapeRange, const Range<Shape> *, ((void)t, nullptr))
    Range<Shape> *GetOutputShapeRange(size_t) {
        return nullptr;
    }
};

#undef TB_HOST_INPUTS

} // namespace gert

#endif
