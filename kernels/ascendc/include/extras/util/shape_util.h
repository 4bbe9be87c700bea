/* Shapes as text, and shapes that a graph leaves unknown. */
#ifndef TILEBENCH_ASCENDC_SHAPE_UTIL_H
#define TILEBENCH_ASCENDC_SHAPE_UTIL_H

#include "../../host/op_def.h"

namespace Ops::Base {

inline std::string ToString(ge::DataType dtype) {
    return ge::TypeUtils::DataTypeToSerialString(dtype);
}
inline std::string ToString(ge::Format format) {
    return ge::TypeUtils::FormatToSerialString(format);
}
inline std::string ToString(const gert::Shape &shape) {
    std::string text = "[";
    for (size_t d = 0; d < shape.GetDimNum(); d++)
        text += (d ? ", " : "") + std::to_string(shape[d]);
    return text + "]";
}

inline bool IsUnknownRank(const gert::Shape &shape) {
    return shape.GetDimNum() == 1 && shape[0] == ge::UNKNOWN_DIM_NUM;
}
inline bool IsUnknownShape(const gert::Shape &shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM);
}
inline void SetUnknownRank(gert::Shape &shape) {
    shape = {ge::UNKNOWN_DIM_NUM};
}
inline void SetUnknownShape(int64_t rank, gert::Shape &shape) {
    shape.SetDimNum(rank);
    std::fill_n(&shape[0], rank, ge::UNKNOWN_DIM);
}

} // namespace Ops::Base

#endif
