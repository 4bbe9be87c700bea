/* The device and its streams, by the names that extensions know from torch_npu. */
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include "torch_npu/csrc/core/npu/NPUMacros.h"

namespace c10_npu {

inline c10::impl::VirtualGuardImpl npu() {
    return {c10::DeviceType::PrivateUse1};
}

class NPUStream {
  public:
    explicit NPUStream(c10::Stream stream) : inner(stream) {
    }

    /* A stream holds nothing, so its handle only tells it from the others. */
    aclrtStream stream(bool /* wait for queued work */ = true) const {
        return reinterpret_cast<aclrtStream>(id() + 1);
    }
    operator aclrtStream() const {
        return stream();
    }
    c10::Stream unwrap() const {
        return inner;
    }
    operator c10::Stream() const {
        return inner;
    }
    c10::StreamId id() const {
        return inner.id();
    }
    c10::DeviceIndex device_index() const {
        return inner.device_index();
    }
    void synchronize() const {
        aclrtSynchronizeStream(stream());
    }

  private:
    c10::Stream inner;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex = -1) {
    return NPUStream(npu().getStream(npu().getDevice()));
}

inline NPUStream getDefaultNPUStream(c10::DeviceIndex = -1) {
    return NPUStream(npu().getDefaultStream(npu().getDevice()));
}

inline NPUStream getNPUStreamFromPool(c10::DeviceIndex = -1) {
    return NPUStream(npu().getNewStream(npu().getDevice()));
}

inline NPUStream getStreamFromPool(bool /* of high priority */ = false, c10::DeviceIndex = -1) {
    return getNPUStreamFromPool();
}

inline bool npuSynchronizeDevice(bool /* check for errors */ = true) {
    return aclrtSynchronizeDevice() == ACL_SUCCESS;
}

inline aclError SetDevice(c10::DeviceIndex index) {
    npu().setDevice(c10::Device(c10::DeviceType::PrivateUse1, index));
    return ACL_SUCCESS;
}

inline void setCurrentNPUStream(NPUStream stream) {
    npu().exchangeStream(stream);
}

inline c10::DeviceIndex device_count() {
    return npu().deviceCount();
}

inline c10::DeviceIndex current_device() {
    return npu().getDevice().index();
}

inline aclError GetDevice(int32_t *device) {
    *device = current_device();
    return ACL_SUCCESS;
}

struct NPUGuard : c10::DeviceGuard {
    using DeviceGuard::DeviceGuard;
    explicit NPUGuard(c10::DeviceIndex index)
        : DeviceGuard(c10::Device(c10::DeviceType::PrivateUse1, index)) {
    }
};

using OptionalNPUGuard = c10::OptionalDeviceGuard;
using NPUStreamGuard = c10::StreamGuard;

} // namespace c10_npu
