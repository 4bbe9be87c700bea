// Calls operators as extensions do: found by name, and launched through OpCommand.
#include <dlfcn.h>
#include <torch/library.h>

#include "third_party/acl/inc/acl/acl_base.h"
#include "torch_npu/csrc/aten/common/from_blob.h"
#include "torch_npu/csrc/core/npu/NPUCachingAllocator.h"
#include "torch_npu/csrc/core/npu/NPUEvent.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"

using at_npu::native::OpCommand;
using at_npu::native::OpPreparation;

template <class... Arguments> static int call(string name, Arguments... arguments) {
    static void *library = dlopen("libcust_opapi.so", RTLD_LAZY);
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name.c_str()))(arguments...);
}

static aclTensor *describe(const at::Tensor &t) {
    int64_t stored = t.storage().nbytes() / t.itemsize();
    aclDataType type = t.itemsize() == 4 ? ACL_FLOAT : t.itemsize() == 2 ? ACL_FLOAT16 : ACL_BOOL;
    return aclCreateTensor(t.sizes().data(), t.dim(), type, t.strides().data(), t.storage_offset(),
                           ACL_FORMAT_ND, &stored, 1, t.storage().mutable_data());
}

template <class... Arguments> static void launch(string name, Arguments... arguments) {
    uint64_t bytes;
    aclOpExecutor *executor;
    NPU_CHECK_ERROR(call(name + "GetWorkspaceSize", arguments..., &bytes, &executor));
    void *workspace = OpPreparation::unsafe_empty_workspace(bytes).data_ptr();
    aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
    OpCommand::RunOpApiV2(name, [=] { return call(name, workspace, bytes, executor, stream); });
}

static at::Tensor twice(const at::Tensor &x, int64_t fault) {
    c10_npu::OptionalNPUGuard guard(x.device());
    at::Tensor y = OpPreparation::apply_tensor_without_format(x);
    launch("aclnnTwice", describe(x), fault, describe(y));
    return y;
}

static at::Tensor less_equal(const at::Tensor &x1, const at::Tensor &x2) {
    at::Tensor y = OpPreparation::apply_tensor_without_format(x1.sizes(), at::kBool);
    launch("aclnnLessEqual", describe(x1), describe(x2), int64_t(0), describe(y));
    return y;
}

static void by_command(string name, const at::Tensor &x, const at::Tensor &y) {
    OpCommand command;
    command.Name(name).Input(x).Output(y).Output(x).Attr("fault", 0);
    command.Attr("k", 3.).Attr("shifts", std::vector<int>{1, 2}).Attr("negate", true);
    command.Attr("then", "relu").Sync().Run();
}

static int64_t stream_handle() {
    return reinterpret_cast<int64_t>(c10_npu::getCurrentNPUStream().stream());
}

// Doubles on a stream of its own, and gives a copy of the result's first row.
static at::Tensor twice_aside(const at::Tensor &x) {
    torch_npu::utils::torch_check_npu(x.options());
    c10_npu::SetDevice(0);
    c10_npu::NPUStream side = c10_npu::getStreamFromPool();
    c10_npu::NPUEvent done;
    at::Tensor y;
    {
        c10_npu::NPUStreamGuard on(side);
        y = twice(x, 0);
        done.record();
    }
    done.block(c10_npu::getCurrentNPUStream());
    c10_npu::NPUCachingAllocator::recordStream(x.storage().data_ptr(), side);
    int64_t length = at_npu::native::get_npu_storage_sizes(y).back();
    return at_npu::native::empty_with_format(length, y.options(), at_npu::native::get_npu_format(y))
        .copy_(at_npu::native::from_blob(y.data_ptr(), length, y.options()));
}

TORCH_LIBRARY(by_name, m) {
    m.def("twice_aside", twice_aside);
    m.def("twice", twice);
    m.def("less_equal", ::less_equal);
    m.def("by_command", by_command);
    m.def("stream_handle", stream_handle);
}
