/* The calls by which a program runs a kernel in CPU debug mode. */
#ifndef TILEBENCH_TIKICPULIB_H
#define TILEBENCH_TIKICPULIB_H

#include "acl/acl.h"
#include "kernel_operator.h"

#define ICPU_RUN_KF(name, cores, ...) TB_AC_KERNEL(name).on(cores)(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) (::tilebench::tiling_key = (key))

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

using ::KernelMode;

inline void SetKernelMode(KernelMode) {
}
inline void *GmAlloc(size_t bytes) {
    void *memory = nullptr;
    aclrtMalloc(&memory, bytes ? bytes : 1, ACL_MEM_MALLOC_NORMAL_ONLY);
    return memory;
}
inline void GmFree(void *memory) {
    aclrtFree(memory);
}

} // namespace AscendC

#endif
