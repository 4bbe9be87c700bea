/* Launching an operator and making its tensors, by the names that extensions know from torch_npu.
 */
#pragma once

#include <functional>

#include <ATen/ATen.h>
#include <ATen/ScalarOps.h>

#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() {
    return c10::DeviceType::PrivateUse1;
}

inline bool is_npu(const at::Tensor &tensor) {
    return tensor.is_privateuseone();
}

inline bool is_npu(const at::Device &device) {
    return device.is_privateuseone();
}

inline bool is_npu(const at::TensorOptions &options) {
    return is_npu(options.device());
}

template <class Any> void torch_check_npu(const Any &any) {
    TORCH_CHECK(is_npu(any), "this must be on the npu");
}

} // namespace torch_npu::utils

namespace at_npu::key {
constexpr c10::DeviceType NativeDeviceType = c10::DeviceType::PrivateUse1;
}

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

/* Runs its handler at once. Without one, it names an operator of the vendor's graph engine. */
class OpCommand {
  public:
    OpCommand &Name(const string &op_name) {
        name = op_name;
        return *this;
    }
    OpCommand &SetCustomHandler(PROC_FUNC function) {
        handler = std::move(function);
        return *this;
    }
    template <class... Any> OpCommand &Input(const Any &...) {
        return *this;
    }
    template <class... Any> OpCommand &Output(const Any &...) {
        return *this;
    }
    template <class... Any> OpCommand &Attr(const Any &...) {
        return *this;
    }
    template <class... Any> OpCommand &Sync(const Any &...) {
        return *this;
    }
    void Run() {
        TORCH_CHECK_NOT_IMPLEMENTED(handler, "tilebench cannot run ", name,
                                    " through OpCommand's Input() and Output(); call aclnn", name);
        RunOpApi(name, handler);
    }
    static void RunOpApi(const string &op_name, const PROC_FUNC &function,
                         bool /* sync */ = false) {
        int status = function();
        const char *reason = status ? aclGetRecentErrMsg() : nullptr;
        TORCH_CHECK(!status, op_name, " failed with ", status, ": ", reason ? reason : "");
    }
    static void RunOpApiV2(const string &op_name, const PROC_FUNC &function, bool sync = false) {
        RunOpApi(op_name, function, sync);
    }

  private:
    string name;
    PROC_FUNC handler;
};

struct OpPreparation {
    static at::Tensor apply_tensor(c10::IntArrayRef sizes, const c10::TensorOptions &options) {
        return at::empty(sizes, options.device(c10::DeviceType::PrivateUse1));
    }
    static at::Tensor apply_tensor(const at::Tensor &like, c10::IntArrayRef sizes) {
        return apply_tensor(sizes, like.options());
    }
    static at::Tensor apply_tensor(const at::Tensor &like) {
        return apply_tensor(like, like.sizes());
    }
    static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes,
                                                  const c10::TensorOptions &options) {
        return apply_tensor(sizes, options);
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor &like, c10::IntArrayRef sizes) {
        return apply_tensor(like, sizes);
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor &like) {
        return apply_tensor(like);
    }
    static at::Tensor unsafe_empty_workspace(uint64_t bytes, aclrtStream = nullptr) {
        return apply_tensor(static_cast<int64_t>(bytes), at::kByte);
    }
};

/* Extensions give it an alias. */
class CalcuOpUtil;

} // namespace at_npu::native
