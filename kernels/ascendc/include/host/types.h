/* Data types, formats, statuses and shapes on the host. */
#ifndef TILEBENCH_ASCENDC_HOST_TYPES_H
#define TILEBENCH_ASCENDC_HOST_TYPES_H

/* Operator sources count on getting these from the toolkit's headers. */
#include <algorithm>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "../securec.h"
#include "abi.h"

namespace ge {

using graphStatus = uint32_t;
using Status = uint32_t;
using char_t = char;
using float32_t = float;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;

enum DataType {
#define TB_HOST_ROW(name, number, bytes, type) DT_##name = (number),
    TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW
        DT_STRING = 13,
    DT_UNDEFINED = 28,
    DT_INT4,
    DT_UINT1,
    DT_COMPLEX32 = 33,
    DT_MAX = 64
};

enum Format {
    FORMAT_NCHW,
    FORMAT_NHWC,
    FORMAT_ND,
    FORMAT_NC1HWC0,
    FORMAT_FRACTAL_Z,
    FORMAT_HWCN = 16,
    FORMAT_NDHWC = 27,
    FORMAT_FRACTAL_NZ = 29,
    FORMAT_NCDHW,
    FORMAT_NDC1HWC0 = 32,
    FORMAT_RESERVED = 40,
    FORMAT_NCL = 47
};

inline int GetSizeByDataType(DataType dtype) {
    switch (dtype) {
#define TB_HOST_ROW(name, number, bytes, type)                                                     \
    case DT_##name: return bytes;
        TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW
    default: return -1;
    }
}

inline int64_t GetSizeInBytes(int64_t count, DataType dtype) {
    return count * GetSizeByDataType(dtype);
}

inline int32_t GetPrimaryFormat(int32_t format) {
    return format & 0xff;
}

struct TypeUtils {
    static bool GetDataTypeLength(DataType dtype, uint32_t &length) {
        length = GetSizeByDataType(dtype);
        return GetSizeByDataType(dtype) > 0;
    }
    static std::string DataTypeToSerialString(DataType dtype) {
        switch (dtype) {
#define TB_HOST_ROW(name, number, bytes, type)                                                     \
    case DT_##name: return "DT_" #name;
            TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW
        default: return "UNDEFINED";
        }
    }
};

} // namespace ge

namespace tb_host {
inline int *missing_dimension;
}

namespace gert {

class Shape {
  public:
    static constexpr size_t kMaxDimNum = TB_HOST_RANK;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(const std::initializer_list<int64_t> &sizes) {
        for (int64_t size : sizes)
            AppendDim(size);
    }
    size_t GetDimNum() const {
        return rank_;
    }
    void SetDimNum(size_t rank) {
        rank_ = rank, is_set_ = true;
    }
    int64_t GetDim(size_t i) const {
        if (i >= rank_ && i < kMaxDimNum && tb_host::missing_dimension)
            *tb_host::missing_dimension = int(i) + 1;
        return i < kMaxDimNum ? sizes_[i] : kInvalidDimValue;
    }
    void SetDim(size_t i, int64_t size) {
        if (i < kMaxDimNum)
            sizes_[i] = size, SetDimNum(i < rank_ ? rank_ : i + 1);
    }
    Shape &AppendDim(int64_t size) {
        SetDim(rank_, size);
        return *this;
    }
    int64_t GetShapeSize() const {
        int64_t count = 1;
        for (size_t i = 0; i < rank_; i++)
            if (__builtin_mul_overflow(count, GetDim(i), &count))
                return kInvalidDimValue;
        return count;
    }
    bool IsScalar() const {
        return !rank_;
    }
    void SetScalar() {
        SetDimNum(0);
    }
    const int64_t &operator[](size_t i) const {
        return sizes_[i];
    }
    int64_t &operator[](size_t i) {
        return sizes_[i];
    }
    bool operator==(const Shape &other) const {
        return rank_ == other.rank_ && !memcmp(sizes_, other.sizes_, rank_ * sizeof *sizes_);
    }
    bool operator!=(const Shape &other) const {
        return !(*this == other);
    }
    bool tb_is_set() const {
        return is_set_;
    }

  private:
    size_t rank_ = 0;
    int64_t sizes_[kMaxDimNum] = {};
    bool is_set_ = false;
};

/* Every tensor is in the ND format, so its two shapes are one. */
class StorageShape {
  public:
    const Shape &GetOriginShape() const {
        return shape_;
    }
    const Shape &GetStorageShape() const {
        return shape_;
    }
    const Shape &GetShape() const {
        return shape_;
    }
    Shape &MutableOriginShape() {
        return shape_;
    }
    Shape &MutableStorageShape() {
        return shape_;
    }

  private:
    Shape shape_;
};

} // namespace gert

namespace ge {

class Shape {
  public:
    Shape() = default;
    template <class Sizes = std::initializer_list<int64_t>> explicit Shape(const Sizes &sizes) {
        for (int64_t size : sizes)
            shape_.AppendDim(size);
    }
    size_t GetDimNum() const {
        return shape_.GetDimNum();
    }
    int64_t GetDim(size_t i) const {
        return shape_.GetDim(i);
    }
    int64_t GetShapeSize() const {
        return shape_.GetShapeSize();
    }

  private:
    gert::Shape shape_;
};

} // namespace ge

#endif
