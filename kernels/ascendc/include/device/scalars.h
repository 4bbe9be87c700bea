/* What a kernel does on the scalar unit alone. */
#ifndef TILEBENCH_DEVICE_SCALARS_H
#define TILEBENCH_DEVICE_SCALARS_H

#include <float.h>

#include "types.h"

namespace tilebench {

/* The runtime returns only to host code. */
inline void fail_assertion(const char *file, int line, const char *condition) {
    tb_ac_trap(Site(file, line)(TB_AC_NO_CALL), condition);
    fprintf(stderr, "%s:%d: error[assertion]: the host asserts %s\n", file, line, condition);
    exit(1);
}
constexpr void tb_assertion(bool holds, const char *file, int line, const char *condition) {
    if (!holds)
        fail_assertion(file, line, condition);
}

/* loosen.c lists each __BLOCK_LOCAL__ variable, and passes whatever has its name through
 * of_this_core(). */
struct BlockLocal {
    explicit BlockLocal(const volatile void *address) : variable(address), next(first) {
        first = this;
    }
    static inline const BlockLocal *first;
    const volatile void *variable;
    const BlockLocal *next;
};
template <typename T> T &of_this_core(T &named) {
    for (const BlockLocal *listed = BlockLocal::first; listed; listed = listed->next)
        if (listed->variable == &named)
            return *static_cast<T *>(tb_ac_block_local((const void *)&named, sizeof named));
    return named;
}

} // namespace tilebench

/* tilebench finds each of them by the function's name: see loosen.c. */
#define ASSERT(condition, ...)                                                                     \
    ::tilebench::tb_assertion((condition) ? true : false, __FILE__, __LINE__, #condition)
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
#define ascendc_assert(condition, ...) ASSERT(condition)
#define KERNEL_LOG(...) ((void)0)
#ifndef assert
#define assert(condition, ...) ASSERT(condition)
#endif
#ifndef INFINITY
#define INFINITY (__builtin_inff())
#endif
#ifndef NAN
#define NAN (__builtin_nanf(""))
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* The compiler's built-ins. Each ends in a pack, so that a kernel's own, or the standard library's,
 * is the better match. */
template <typename A, typename B, typename... None> constexpr auto min(A a, B b, None...) {
    return b < a ? b : a;
}
template <typename A, typename B, typename... None> constexpr auto max(A a, B b, None...) {
    return a < b ? b : a;
}
template <typename T, typename... None, tilebench::If<!std::is_same<T, double>::value> = 0>
auto sqrt(T value, None...) {
    using Result = std::conditional_t<sizeof(T) <= 4 && !std::is_integral<T>::value, float, double>;
    return static_cast<Result>(__builtin_sqrt(value));
}
inline uint64_t sbitset0(uint64_t bits, int64_t index) {
    return bits & ~(UINT64_C(1) << (index & 63));
}
inline uint64_t sbitset1(uint64_t bits, int64_t index) {
    return bits | UINT64_C(1) << (index & 63);
}
inline int64_t get_block_idx() {
    return tb_ac_self()->block / tb_ac_self()->sub_blocks;
}
inline int64_t get_block_num() {
    return tb_ac_self()->cores;
}

static const struct {
    operator int64_t() const {
        return get_block_idx();
    }
} block_idx;
static const struct {
    operator int64_t() const {
        return get_block_num();
    }
} block_num;

namespace AscendC {

namespace Std {
using namespace ::std;
using ::max;
using ::min;
} // namespace Std

inline int64_t GetBlockIdx() {
    return tb_ac_self()->block;
}
inline int64_t GetBlockNum() {
    return get_block_num();
}
inline int64_t GetSubBlockIdx() {
    return tb_ac_self()->sub_block;
}
inline int64_t GetSubBlockNum() {
    return tb_ac_self()->sub_blocks;
}
inline int64_t GetTaskRatio() {
    return GetSubBlockNum();
}
inline int64_t GetTaskRation() {
    return GetSubBlockNum();
}
constexpr int16_t GetDataBlockSizeInBytes() {
    return ONE_BLK_SIZE;
}

/* A kernel is given the user's part of the workspace. */
inline uint8_t *GetUserWorkspace(uint8_t *workspace) {
    return workspace;
}
inline uint8_t *GetSysWorkSpacePtr() {
    return tb_ac_self()->workspace;
}
inline void SetSysWorkspace(uint8_t *) {
}
inline void SetSysWorkspaceForce(uint8_t *) {
}
inline void InitSocState() {
}
inline int64_t GetSystemCycle(TB_AC_HERE) {
    return tb_ac_system_cycle(at(TB_AC_GetSystemCycle));
}
/* Marks for the chip's profiler. */
inline void PrintTimeStamp(uint32_t) {
}
inline void MetricsProfStart() {
}
inline void MetricsProfStop() {
}
inline void Trap(TB_AC_HERE) {
    tb_ac_trap(at(TB_AC_NO_CALL), nullptr);
}

using ::printf;
template <typename... Values> void PRINTF(const char *format, Values... values) {
    printf(format, values...);
}

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) {
    return (a + b - 1) / b;
}
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) {
    return DivCeil(a, b) * b;
}
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) {
    return DivCeil(a, b);
}
constexpr int32_t CeilDivision(int32_t a, int32_t b) {
    return b ? (a + b - 1) / b : 0;
}
constexpr uint32_t Ceil(uint32_t a, uint32_t b) {
    return DivCeil(a, b);
}

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) {
        return bytes * ONE_BYTE_BIT_SIZE;
    }
};

template <typename T> float ToFloat(const T &value) {
    return static_cast<float>(value);
}
inline bfloat16_t ToBfloat16(float value) {
    return value;
}
template <typename From, typename To, RoundMode mode> To ScalarCast(From value) {
    using namespace tilebench;
    return same_bits<To>(
        tb_ac_cast_scalar(type_of<To>(), type_of<From>(), int(mode), scalar_of<From>(value)));
}

template <int bit> int64_t ScalarGetCountOfValue(uint64_t bits) {
    return __builtin_popcountll(bit ? bits : ~bits);
}
template <int bit> int64_t ScalarGetSFFValue(uint64_t bits) {
    return __builtin_ffsll(static_cast<long long>(bit ? bits : ~bits)) - 1;
}
inline int64_t CountBitsCntSameAsSignBit(int64_t bits) {
    return bits == 0 || bits == -1 ? -1 : __builtin_clrsbll(bits);
}
inline int64_t ScalarCountLeadingZero(uint64_t bits) {
    return bits ? __builtin_clzll(bits) : 64;
}

} // namespace AscendC

#endif
