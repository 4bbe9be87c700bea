/* Launching an operator and making its tensors, by the names that extensions know from torch_npu.
 */
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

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

/* Runs its handler at once. Without one, it runs the deployed operator of its name. */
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
    template <class... Any> OpCommand &Input(const at::Tensor &tensor = {}, const Any &...) {
        inputs.push_back(tensor);
        return *this;
    }
    template <class... Any>
    OpCommand &Input(c10::IntArrayRef values, at::ScalarType type = at::kLong, const Any &...) {
        return Input(at::tensor(values, at::kLong).to(type));
    }
    template <class... Any>
    OpCommand &Input(const c10::Scalar &value, at::ScalarType type, const Any &...) {
        return Input(at::scalar_tensor(value, type));
    }
    template <class... Any> OpCommand &InputWithoutContiguous(const Any &...any) {
        return Input(any...);
    }
    template <class... Any> OpCommand &Output(const at::Tensor &tensor, const Any &...) {
        outputs.push_back(tensor);
        return *this;
    }
    template <class T> OpCommand &Attr(const string &attr_name, const T &value) {
        if (!attrs)
            attrs.reset(aclopCreateAttr(), aclopDestroyAttr);
        NPU_CHECK_ERROR(set_attr(attrs.get(), attr_name.c_str(), value));
        return *this;
    }
    template <class... Any> OpCommand &Sync(const Any &...) {
        waits = true;
        c10_npu::getCurrentNPUStream().synchronize();
        return *this;
    }
    void Run() {
        RunOpApi(name, handler ? handler : PROC_FUNC([this] { return run_deployed(); }), waits);
    }
    static void RunOpApi(const string &op_name, const PROC_FUNC &function, bool sync = false) {
        int status = function();
        if (sync)
            c10_npu::getCurrentNPUStream().synchronize();
        const char *reason = status ? aclGetRecentErrMsg() : nullptr;
        TORCH_CHECK(!status, op_name, " failed with ", status, ": ", reason ? reason : "");
    }
    static void RunOpApiV2(const string &op_name, const PROC_FUNC &function, bool sync = false) {
        RunOpApi(op_name, function, sync);
    }

  private:
    template <class T> static aclError set_attr(aclopAttr *to, const char *key, const T &value) {
        if constexpr (std::is_same_v<T, bool>) {
            return aclopSetAttrBool(to, key, value);
        } else if constexpr (std::is_same_v<T, at::ScalarType>) {
            return aclopSetAttrInt(to, key, acl_type(value));
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            return aclopSetAttrInt(to, key, static_cast<int64_t>(value));
        } else if constexpr (std::is_convertible_v<T, c10::Scalar>) {
            return aclopSetAttrFloat(to, key, c10::Scalar(value).toFloat());
        } else if constexpr (std::is_convertible_v<T, string>) {
            return aclopSetAttrString(to, key, string(value).c_str());
        } else if constexpr (std::is_floating_point_v<typename T::value_type>) {
            std::vector<float> list(value.begin(), value.end());
            return aclopSetAttrListFloat(to, key, static_cast<int>(list.size()), list.data());
        } else {
            std::vector<int64_t> list(value.begin(), value.end());
            return aclopSetAttrListInt(to, key, static_cast<int>(list.size()), list.data());
        }
    }

    static aclDataType acl_type(at::ScalarType type) {
        static const std::pair<at::ScalarType, aclDataType> types[] = {
            {at::kFloat, ACL_FLOAT},   {at::kHalf, ACL_FLOAT16},
            {at::kBFloat16, ACL_BF16}, {at::kDouble, ACL_DOUBLE},
            {at::kChar, ACL_INT8},     {at::kShort, ACL_INT16},
            {at::kInt, ACL_INT32},     {at::kLong, ACL_INT64},
            {at::kByte, ACL_UINT8},    {at::kUInt16, ACL_UINT16},
            {at::kUInt32, ACL_UINT32}, {at::kUInt64, ACL_UINT64},
            {at::kBool, ACL_BOOL},     {at::kComplexFloat, ACL_COMPLEX64}};
        for (auto [ours, theirs] : types)
            if (ours == type)
                return theirs;
        TORCH_CHECK_NOT_IMPLEMENTED(false, "tilebench's OpCommand takes no ", type);
    }

    /* Dense copies on the device, as aclopExecuteV2 takes them. An absent tensor is null. */
    struct Operands {
        explicit Operands(const std::vector<at::Tensor> &given) {
            for (const at::Tensor &t : given) {
                at::Tensor d = t.defined() ? t.to(key::NativeDeviceType).contiguous() : t;
                dense.push_back(d);
                descs.push_back(d.defined()
                                    ? aclCreateTensorDesc(acl_type(d.scalar_type()), d.dim(),
                                                          d.sizes().data(), ACL_FORMAT_ND)
                                    : nullptr);
                buffers.push_back(d.defined() ? aclCreateDataBuffer(d.data_ptr(), d.nbytes())
                                              : nullptr);
            }
        }
        ~Operands() {
            std::for_each(descs.begin(), descs.end(), aclDestroyTensorDesc);
            std::for_each(buffers.begin(), buffers.end(), aclDestroyDataBuffer);
        }
        std::vector<at::Tensor> dense;
        std::vector<aclTensorDesc *> descs;
        std::vector<aclDataBuffer *> buffers;
    };

    int run_deployed() {
        Operands in(inputs);
        std::vector<at::Tensor> targets; /* not by contiguous(), which reads what is unwritten */
        for (const at::Tensor &t : outputs) {
            targets.push_back(t.is_contiguous() ? t : at::empty(t.sizes(), t.options()));
            for (size_t i = 0; i < inputs.size(); i++)
                if (t.is_same(inputs[i]))
                    targets.back() = in.dense[i];
        }
        Operands out(targets);
        aclError status = aclopExecuteV2(
            name.c_str(), static_cast<int>(inputs.size()), in.descs.data(), in.buffers.data(),
            static_cast<int>(outputs.size()), out.descs.data(), out.buffers.data(), attrs.get(),
            c10_npu::getCurrentNPUStream().stream());
        TORCH_CHECK_NOT_IMPLEMENTED(status != ACL_ERROR_OP_TYPE_NOT_MATCH, "tilebench has no ",
                                    name, ": if it is your own, name its project with --ascendc");
        for (size_t i = 0; !status && i < outputs.size(); i++)
            if (!outputs[i].is_same(out.dense[i]))
                outputs[i].copy_(out.dense[i]);
        return status;
    }

    string name;
    PROC_FUNC handler;
    std::vector<at::Tensor> inputs, outputs;
    std::shared_ptr<aclopAttr> attrs;
    bool waits = false;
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
