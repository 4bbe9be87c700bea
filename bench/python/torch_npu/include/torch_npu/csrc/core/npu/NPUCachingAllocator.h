/* The device's allocator, by the names that extensions know from torch_npu. */
#pragma once

#include <c10/core/Allocator.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu::NPUCachingAllocator {

inline c10::Allocator *get() {
    return c10::GetAllocator(c10::DeviceType::PrivateUse1);
}

/* No work is ever left that could need the memory, and no cache is kept. */
inline void recordStream(const c10::DataPtr &, NPUStream) {
}
inline void emptyCache(bool = true) {
}

} // namespace c10_npu::NPUCachingAllocator
