/* Data types, formats, statuses and shapes on the host. */
#ifndef TILEBENCH_ASCENDC_HOST_TYPES_H
#define TILEBENCH_ASCENDC_HOST_TYPES_H

/* Operator sources count on getting these from the toolkit's headers. */
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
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
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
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
    DT_QINT8 = 18,
    DT_QINT16,
    DT_QINT32,
    DT_QUINT8,
    DT_QUINT16,
    DT_UNDEFINED = 28,
    DT_UINT1 = 30,
    DT_INT2,
    DT_UINT2,
    DT_COMPLEX32,
    DT_HIFLOAT8,
    DT_FLOAT8_E5M2,
    DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E8M0,
    DT_FLOAT6_E3M2,
    DT_FLOAT6_E2M3,
    DT_FLOAT4_E2M1,
    DT_FLOAT4_E1M2,
    DT_MAX = 64
};

enum Format {
#define TB_HOST_ROW(name, number) FORMAT_##name = (number),
    TB_HOST_FORMATS(TB_HOST_ROW)
#undef TB_HOST_ROW
        FORMAT_NC1HWC0 = 3,
    FORMAT_FRACTAL_Z,
    FORMAT_CHWN = 20,
    FORMAT_DHWCN = 31,
    FORMAT_FRACTAL_NZ = 29,
    FORMAT_NDC1HWC0 = 32,
    FORMAT_FRACTAL_Z_3D,
    FORMAT_RESERVED = 40,
    FORMAT_ALL,
    FORMAT_NULL,
    FORMAT_MAX = 0xff
};

/* The size of a type that is narrower than a byte is this, plus its bits. */
constexpr int kDataTypeSizeBitOffset = 1000;

class AscendString {
  public:
    AscendString(const char *text = "") : text_(text) {
    }
    const char *GetString() const {
        return text_.c_str();
    }
    size_t GetLength() const {
        return text_.size();
    }

  private:
    std::string text_;
};

inline int GetSizeByDataType(DataType dtype) {
    switch (dtype) {
#define TB_HOST_ROW(name, number, bytes, type)                                                     \
    case DT_##name: return bytes;
        TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW
    case DT_UINT1: return kDataTypeSizeBitOffset + 1;
    default: return -1;
    }
}

inline int64_t GetSizeInBytes(int64_t count, DataType dtype) {
    int size = GetSizeByDataType(dtype);
    return size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8
                                         : count * size;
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
    static std::string FormatToSerialString(Format format) {
        switch (format) {
#define TB_HOST_ROW(name, number)                                                                  \
    case FORMAT_##name: return #name;
            TB_HOST_FORMATS(TB_HOST_ROW)
#undef TB_HOST_ROW
        default: return "RESERVED";
        }
    }
    static AscendString DataTypeToAscendString(DataType dtype) {
        return DataTypeToSerialString(dtype).c_str();
    }
    static AscendString FormatToAscendString(Format format) {
        return FormatToSerialString(format).c_str();
    }
};

} // namespace ge

namespace tb_host {
inline int *missing_dimension;
inline char *complaint; /* takes the first error that is logged */
} // namespace tb_host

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

/* Every tensor is dense, so its two shapes are one. */
class StorageShape {
  public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t> &,
                 const std::initializer_list<int64_t> &sizes)
        : shape_(sizes) {
    }
    bool operator==(const StorageShape &other) const {
        return shape_ == other.shape_;
    }
    bool operator!=(const StorageShape &other) const {
        return shape_ != other.shape_;
    }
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
    graphStatus SetDim(size_t i, int64_t size) {
        return i < GetDimNum() ? (shape_.SetDim(i, size), GRAPH_SUCCESS) : GRAPH_FAILED;
    }
    template <class Sizes = std::vector<int64_t>> Sizes GetDims() const {
        return Sizes(&shape_[0], &shape_[0] + GetDimNum());
    }

  private:
    gert::Shape shape_;
};

} // namespace ge

#endif
