/* The kinds of core, and the kernel types that start them. tilebench reads a source once for each
 * kind, and finds the declared types by the names here that start with tb_. */
#ifndef TILEBENCH_DEVICE_KINDS_H
#define TILEBENCH_DEVICE_KINDS_H

#include "runtime.h"

#if __CCE_AICORE__ == 100
#define __DAV_C100__ 1
#elif __CCE_AICORE__ == 200
#define __DAV_M200__ 1
#elif __CCE_AICORE__ == 300
#define __DAV_M300__ 1
#elif defined(TILEBENCH_ON_CUBE)
#define __DAV_CUBE__ 1
#else
#define __DAV_VEC__ 1
#endif

#if __CCE_AICORE__ == 220 && defined(__DAV_CUBE__)
#define __DAV_C220_CUBE__ 1
#elif __CCE_AICORE__ == 220
#define __DAV_C220_VEC__ 1
#endif

#ifdef __DAV_CUBE__
#define g_coreType tb_cube_core
#define ASCEND_IS_AIV constexpr(false)
#define ASCEND_IS_AIC constexpr(true)
#else
#define g_coreType tb_vector_core
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#endif
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert(sizeof ::tilebench::tb_default_type(type), "");
#define KERNEL_TASK_TYPE(key, type) static_assert(sizeof ::tilebench::tb_keyed_type(key, type), "");
#define __mix__(cubes, vectors) __attribute__((tb_cores(cubes, vectors)))
#define __cube__ __mix__(1, 0)
#define __aic__ __cube__
#define __vector__
#define __aiv__

#define TB_AC_KERNEL_TYPE(name, ...) KERNEL_TYPE_##name,
enum KernelMetaType {
    TB_KERNEL_TYPES(TB_AC_KERNEL_TYPE) /* The rest are for chips whose cores are of both kinds. */
    KERNEL_TYPE_AICORE = TB_MIX_AIC_1_2,
    KERNEL_TYPE_MIX_AICORE = KERNEL_TYPE_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE = KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE = TB_AIV_ONLY
};

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2, tb_cube_core = AIC, tb_vector_core = AIV;
} // namespace AscendC
using AscendC::tb_cube_core;
using AscendC::tb_vector_core;

namespace tilebench {

char tb_default_type(KernelMetaType);
char tb_keyed_type(uint64_t key, KernelMetaType);

constexpr tb_kernel_type type_with(int cubes, int vectors) {
    return !cubes         ? TB_MIX_AIV_1_0
           : !vectors     ? TB_MIX_AIC_1_0
           : vectors == 1 ? TB_MIX_AIC_1_1
                          : TB_MIX_AIC_1_2;
}
inline bool has_key(uint64_t key) {
    return tb_ac_self()->tiling_key == key;
}

/* For the way from an entry to its twin in the Cube's half, which has its own copy of each type. */
template <typename T> struct Type { using type = T; };
template <auto given> struct Value { static constexpr auto value = given; };
template <typename T> struct Recast {
    template <typename U> operator U() const {
        return *(const U *)&value;
    }
    T &value;
};

namespace {
template <int id> struct CubeEntry;
template <int id, typename... Arguments> bool on_cube(Arguments... arguments) {
    if (tb_ac_self()->kind != TB_CUBE_CORE)
        return false;
    CubeEntry<id>::enter(arguments...);
    return true;
}
} // namespace

} // namespace tilebench

#endif
