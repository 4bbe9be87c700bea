/* What shape inference and the tiling function are given. */
#ifndef TILEBENCH_ASCENDC_HOST_CONTEXTS_H
#define TILEBENCH_ASCENDC_HOST_CONTEXTS_H

#include "platform.h"

namespace gert {

struct StorageFormat {
    ge::Format GetOriginFormat() const {
        return ge::FORMAT_ND;
    }
    ge::Format GetStorageFormat() const {
        return ge::FORMAT_ND;
    }
};

class Tensor : public StorageFormat {
  public:
    Tensor() = default;
    explicit Tensor(const tb_host_tensor &t) : dtype_(ge::DataType(t.dtype)), data_(t.data) {
        if (t.rank >= 0)
            MutableStorageShape().SetDimNum(t.rank);
        for (int d = 0; d < t.rank; d++)
            MutableStorageShape()[d] = t.shape[d];
    }
    const StorageShape &GetShape() const {
        return shape_;
    }
    const Shape &GetOriginShape() const {
        return shape_.GetOriginShape();
    }
    const Shape &GetStorageShape() const {
        return shape_.GetStorageShape();
    }
    Shape &MutableStorageShape() {
        return shape_.MutableStorageShape();
    }
    int64_t GetShapeSize() const {
        return GetStorageShape().GetShapeSize();
    }
    size_t GetSize() const {
        return ge::GetSizeInBytes(GetShapeSize(), dtype_);
    }
    ge::DataType GetDataType() const {
        return dtype_;
    }
    const StorageFormat &GetFormat() const {
        return *this;
    }
    const void *GetAddr() const {
        return data_;
    }
    template <class T> const T *GetData() const {
        return static_cast<const T *>(data_);
    }

  private:
    StorageShape shape_;
    ge::DataType dtype_ = ge::DT_UNDEFINED;
    void *data_ = nullptr;
};

using CompileTimeTensorDesc = Tensor;

struct ContinuousVector {
    size_t GetSize() const {
        return tb_size;
    }
    size_t GetCapacity() const {
        return tb_size;
    }
    const void *GetData() const {
        return tb_data;
    }
    size_t tb_size;
    const void *tb_data;
};

template <class T> struct TypedContinuousVector : ContinuousVector {
    const T *GetData() const {
        return static_cast<const T *>(tb_data);
    }
};

class RuntimeAttrs {
  public:
    explicit RuntimeAttrs(const tb_host_call &call) : count_(call.attr_count) {
        for (size_t i = 0; i < count_; i++) {
            const tb_host_value &v = call.attrs[i];
            bool is_real = v.type == TB_HOST_FLOAT || v.type == TB_HOST_FLOATS;
            lists_[i] = {size_t(v.count), is_real ? (const void *)v.floats : v.ints};
            values_[i] = v.type == TB_HOST_STRING ? v.text
                         : v.type >= TB_HOST_INTS ? &lists_[i]
                                                  : lists_[i].tb_data;
        }
    }
    size_t GetAttrNum() const {
        return count_;
    }
    template <class T> const T *GetAttrPointer(size_t i) const {
        return i < count_ ? static_cast<const T *>(values_[i]) : nullptr;
    }
#define TB_HOST_GETTER(name, type)                                                                 \
    const type *name(size_t i) const {                                                             \
        return GetAttrPointer<type>(i);                                                            \
    }
    TB_HOST_GETTER(GetInt, int64_t)
    TB_HOST_GETTER(GetFloat, float)
    TB_HOST_GETTER(GetBool, bool)
    TB_HOST_GETTER(GetStr, char)
    TB_HOST_GETTER(GetListInt, TypedContinuousVector<int64_t>)
    TB_HOST_GETTER(GetListFloat, TypedContinuousVector<float>)
#undef TB_HOST_GETTER

  private:
    size_t count_;
    const void *values_[TB_HOST_ATTRS];
    ContinuousVector lists_[TB_HOST_ATTRS];
};

/* The ways to name an input: by its place among those present, or among those declared. `type` is
 * what the getters return, and `from` makes that from the tensor `t`, which may be null. */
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
        return GetOptionalInput##What(item ? SIZE_MAX : i);                                        \
    }

class ExtendedKernelContext {
  public:
    ExtendedKernelContext(const char *op, const tb_host_call &call)
        : op_(op), call_(call), attrs_(call) {
        for (int i = 0; i < call.input_count + call.output_count; i++)
            tensors_[i] = Tensor(call.tensors[i]);
    }
    TB_HOST_INPUTS(Desc, const Tensor *, t)
    TB_HOST_INPUTS(Tensor, const Tensor *, t)
    const Tensor *GetOutputDesc(size_t i) const {
        return i < GetComputeNodeOutputNum() ? &tensors_[call_.input_count + i] : nullptr;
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
        size_t count = 0;
        while (present(count))
            count++;
        return count;
    }
    size_t GetComputeNodeOutputNum() const {
        return call_.output_count;
    }

  protected:
    const Tensor *declared(size_t i) const {
        return i < size_t(call_.input_count) && !call_.tensors[i].is_absent ? &tensors_[i]
                                                                            : nullptr;
    }
    const Tensor *present(size_t i) const {
        for (int at = 0; at < call_.input_count; at++)
            if (declared(at) && !i--)
                return declared(at);
        return nullptr;
    }

    const char *op_;
    const tb_host_call &call_;
    Tensor tensors_[TB_HOST_TENSORS];
    RuntimeAttrs attrs_;
};

struct InferShapeContext : ExtendedKernelContext {
    using ExtendedKernelContext::ExtendedKernelContext;
    TB_HOST_INPUTS(Shape, const Shape *, t ? &t->GetStorageShape() : nullptr)
    Shape *GetOutputShape(size_t i) {
        return GetOutputDesc(i) ? &tensors_[call_.input_count + i].MutableStorageShape() : nullptr;
    }
};

/* The prototype's lists settle every dtype, so this is only ever compiled against. */
struct InferDataTypeContext : ExtendedKernelContext {
    TB_HOST_INPUTS(DataType, ge::DataType, t ? t->GetDataType() : ge::DT_UNDEFINED)
    ge::DataType GetOutputDataType(size_t i) const {
        return GetOutputDesc(i) ? GetOutputDesc(i)->GetDataType() : ge::DT_UNDEFINED;
    }
    ge::graphStatus SetOutputDataType(size_t i, ge::DataType) {
        return GetOutputDesc(i) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
};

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
    TilingContext(const char *op, const tb_host_call &call, tb_host_tiling &tiling)
        : ExtendedKernelContext(op, call), tiling_(tiling), data_(tiling), platform_{call.chip} {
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
    ge::graphStatus SetScheduleMode(uint32_t) {
        return ge::GRAPH_SUCCESS;
    }
    TilingData *GetRawTilingData() {
        return &data_;
    }
    template <class T> T *GetTilingData() {
        tiling_.size = sizeof(T);
        return sizeof(T) <= sizeof tiling_.data ? reinterpret_cast<T *>(tiling_.data) : nullptr;
    }
    size_t *GetWorkspaceSizes(size_t count) {
        return count <= sizeof workspaces_ / sizeof *workspaces_ ? workspaces_ : nullptr;
    }
    int32_t GetDeterministic() const {
        return 0;
    }

  private:
    tb_host_tiling &tiling_;
    TilingData data_;
    mutable fe::PlatFormInfos platform_;
    size_t workspaces_[16] = {};
};

#undef TB_HOST_INPUTS

} // namespace gert

#endif
