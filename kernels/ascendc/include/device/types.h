/* The language's keywords, element types and constants. */
#ifndef TILEBENCH_DEVICE_TYPES_H
#define TILEBENCH_DEVICE_TYPES_H

#include <cstdint>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>
#include <utility>

#include "runtime.h"

#ifndef __global__ /* tilebench keeps it through preprocessing, to find the entries */
#define __global__
#endif
#define __aicore__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __forceinline__ inline
#define __BLOCK_LOCAL__ __attribute__((tb_block_local)) /* for loosen.c */
#define GM_ADDR uint8_t *

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif

#include "kinds.h"

#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (tb_ac_self()->tiling_key == static_cast<uint64_t>(key))
#endif

namespace tilebench {

/* What tilebench makes of --cce-auto-sync=off. */
#ifndef TILEBENCH_MANUAL_SYNC
#define TILEBENCH_MANUAL_SYNC 0
#endif

/* It has no default constructor, so that a user's `{}` is never taken for one. */
class Site {
  public:
    explicit Site(const char *file, int line) : file_(file), line_(line) {
    }
    /* As a default argument, the line of the call. */
    static Site here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line);
    }
    tb_ac_site operator()(tb_ac_call call) const {
        return {file_, line_, call, 0, TILEBENCH_MANUAL_SYNC};
    }

  private:
    const char *file_;
    int line_;
};
#define TB_AC_HERE ::tilebench::Site at = ::tilebench::Site::here()

template <bool condition> using If = std::enable_if_t<condition, int>;

template <typename To, typename From> To same_bits(const From &from) {
    To to{};
    memcpy(static_cast<void *>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

/* A 16-bit float with this many bits of fraction. */
template <int FRACTION> class Float16 {
  public:
    Float16() = default;
    template <typename T, If<std::is_arithmetic<T>::value || std::is_enum<T>::value> = 0>
    constexpr Float16(T value) : bits_(encode(static_cast<double>(value))) {
    }
    template <int OTHER> explicit Float16(Float16<OTHER> other) : Float16(float(other)) {
    }

    constexpr operator float() const {
        uint32_t size = bits_ & 0x7fff, wide = size << (23 - FRACTION);
        float value = __builtin_is_constant_evaluated() ? decode(size)
                      : size >= INFINITE
                          ? same_bits<float>(wide | 0x7f800000)
                          : same_bits<float>(wide) * same_bits<float>((254 - BIAS) << 23);
        return bits_ >> 15 ? -value : value;
    }

    Float16 &operator++() {
        return *this += 1;
    }
    Float16 &operator--() {
        return *this -= 1;
    }
    Float16 operator++(int) {
        return std::exchange(*this, *this + 1);
    }
    Float16 operator--(int) {
        return std::exchange(*this, *this - 1);
    }
    constexpr Float16 operator-() const {
        return -float(*this);
    }
#define TB_AC_OPERATOR(op)                                                                         \
    template <typename T, If<std::is_same<T, Float16>::value || std::is_integral<T>::value> = 0>   \
    constexpr Float16 operator op(T other) const {                                                 \
        float right = other;                                                                       \
        return float(*this) op right;                                                              \
    }                                                                                              \
    Float16 &operator op##=(float other) {                                                         \
        return *this = float(*this) op other;                                                      \
    }
    TB_AC_OPERATOR(+)
    TB_AC_OPERATOR(-)
    TB_AC_OPERATOR(*)
    TB_AC_OPERATOR(/)
#undef TB_AC_OPERATOR

  private:
    static constexpr int BIAS = (1 << (14 - FRACTION)) - 1;
    static constexpr uint32_t INFINITE = 0x7fff >> FRACTION << FRACTION;

    static constexpr float decode(uint32_t size) {
        if (size >= INFINITE)
            return size > INFINITE ? __builtin_nanf("") : __builtin_inff();
        int exponent = size >> FRACTION;
        double value = size - (exponent ? (exponent - 1) << FRACTION : 0);
        for (int step = exponent ? exponent : 1; step != BIAS + FRACTION;)
            step > BIAS + FRACTION ? (value *= 2, step--) : (value /= 2, step++);
        return static_cast<float>(value);
    }

    /* By arithmetic, since C++17 cannot see a constant's bits. Ties go to even. */
    static constexpr uint16_t encode(double value) {
        if (__builtin_isnan(value))
            return __builtin_is_constant_evaluated()
                       ? INFINITE | 1 << (FRACTION - 1)
                       : INFINITE | (same_bits<uint64_t>(value) >> (52 - FRACTION) & 0x7fff);
        uint32_t sign = __builtin_copysign(1, value) < 0 ? 0x8000 : 0;
        double size = sign ? -value : value;
        const double powers[] = {0x1p1, 0x1p2, 0x1p4, 0x1p8, 0x1p16, 0x1p32, 0x1p64, 0x1p128};
        size *= powers[14 - FRACTION] / 4; /* the least normal number becomes 1 */
        uint32_t exponent = 0;
        for (int i = 14 - FRACTION; i >= 0; i--)
            if (size >= powers[i]) {
                size /= powers[i];
                exponent += 1U << i;
            }
        if (size >= 2)
            return sign | INFINITE;
        size *= 1 << FRACTION;
        auto whole = static_cast<uint32_t>(size);
        whole += size - whole > 0.5 || (size - whole == 0.5 && whole % 2);
        uint32_t bits = (exponent << FRACTION) + whole;
        return sign | (bits < INFINITE ? bits : INFINITE);
    }

    uint16_t bits_;
};

} // namespace tilebench

using half = tilebench::Float16<10>;
using bfloat16_t = tilebench::Float16<7>;
using float32_t = float;

namespace AscendC {

using ::bfloat16_t;
using ::half;

/* Two to a byte, so it has no scalar access. */
struct int4b_t {
    int8_t storage;
};

enum class TPosition {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;

enum class RoundMode {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD
};

constexpr uint16_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_C0_SIZE = 32;
constexpr uint8_t ONE_BYTE_BIT_SIZE = 8, MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8, BLOCK_CUBE = 16;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64, BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t TWO = 2;
constexpr float PI = 3.14159265F;
constexpr uint64_t FULL_MASK = ~UINT64_C(0), MASK_PLACEHOLDER = 0;
constexpr uint32_t TOTAL_UB_SIZE = (__CCE_AICORE__ == 220 ? 192 : 256) * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - 8 * 1024;

template <typename A, typename B> using IsSameType = std::is_same<A, B>;
template <bool which, typename A, typename B> using Conditional = std::conditional<which, A, B>;
template <typename T> using PrimT = T;
template <typename T, typename... Listed> constexpr bool SupportType() {
    return (std::is_same<T, Listed>::value || ...);
}

} // namespace AscendC

using AscendC::int4b_t;

namespace tilebench {

template <typename Qualified> constexpr tb_ac_type type_of() {
    using T = std::remove_cv_t<Qualified>;
    constexpr int log_size = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return std::is_same<T, half>::value         ? TB_AC_F16
           : std::is_same<T, bfloat16_t>::value ? TB_AC_BF16
           : std::is_same<T, float>::value      ? TB_AC_F32
           : std::is_same<T, double>::value     ? TB_AC_F64
           : std::is_same<T, bool>::value       ? TB_AC_BOOL
           : std::is_same<T, int4b_t>::value
               ? TB_AC_I4
               : static_cast<tb_ac_type>(TB_AC_I8 + 2 * log_size + !std::is_signed<T>::value);
}

template <typename T> constexpr int64_t bytes_of(int64_t elements) {
    return type_of<T>() == TB_AC_I4 ? elements / 2
                                    : static_cast<int64_t>(uint64_t(elements) * sizeof(T));
}

template <typename T, typename S> tb_ac_scalar scalar_of(const S &value) {
    return same_bits<tb_ac_scalar>(static_cast<T>(value));
}

} // namespace tilebench

#endif
