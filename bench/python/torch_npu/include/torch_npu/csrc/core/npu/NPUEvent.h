/* An event, by the names that extensions know from torch_npu. */
#pragma once

#include <c10/core/Event.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

class NPUEvent {
  public:
    explicit NPUEvent(unsigned /* flags */ = 0) {
    }
    void record(const NPUStream &stream = getCurrentNPUStream()) {
        inner.record(stream);
    }
    void block(const NPUStream &stream) {
        inner.block(stream);
    }
    bool query() const {
        return inner.query();
    }
    void synchronize() const {
        inner.synchronize();
    }
    float elapsed_time(const NPUEvent &end) const {
        return static_cast<float>(inner.elapsedTime(end.inner));
    }

  private:
    c10::Event inner{c10::DeviceType::PrivateUse1, c10::EventFlag::BACKEND_DEFAULT};
};

} // namespace c10_npu
