/* The tensors and attributes of a call, as host code sees them. */
#ifndef TILEBENCH_ASCENDC_HOST_OPERANDS_H
#define TILEBENCH_ASCENDC_HOST_OPERANDS_H

#include "types.h"

namespace gert {

struct StorageFormat {
    ge::Format GetOriginFormat() const {
        return tb_format;
    }
    ge::Format GetStorageFormat() const {
        return tb_format;
    }
    ge::Format tb_format = ge::FORMAT_ND;
};

class Tensor : public StorageFormat {
  public:
    Tensor() = default;
    Tensor(const tb_host_tensor &t, int format)
        : StorageFormat{ge::Format(format)}, dtype_(ge::DataType(t.dtype)), data_(t.data) {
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
    void SetDataType(ge::DataType dtype) {
        dtype_ = dtype;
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
            for (int k = 0; k < v.count; k++)
                bools_[i][k] = v.ints[k];
            if (v.are_bools)
                lists_[i].tb_data = bools_[i];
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
    bool bools_[TB_HOST_ATTRS][TB_HOST_LIST];
    ContinuousVector lists_[TB_HOST_ATTRS];
};

} // namespace gert

#endif
