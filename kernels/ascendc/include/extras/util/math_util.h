/* Division and alignment for host code. A divisor of 0 gives the dividend, and aligns to 0. */
#ifndef TILEBENCH_ASCENDC_MATH_UTIL_H
#define TILEBENCH_ASCENDC_MATH_UTIL_H

namespace Ops::Base {

template <class T> constexpr T FloorDiv(T a, T b) {
    return b ? a / b : a;
}
template <class T> constexpr T CeilDiv(T a, T b) {
    return b ? a / b + (a % b && (a < 0) == (b < 0)) : a;
}
template <class T> constexpr T FloorAlign(T a, T b) {
    return FloorDiv(a, b) * b;
}
template <class T> constexpr T CeilAlign(T a, T b) {
    return CeilDiv(a, b) * b;
}

} // namespace Ops::Base

#endif
