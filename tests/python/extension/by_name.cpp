// Calls aclnnTwice as extensions do: found by its name, and launched through OpCommand.
#include <dlfcn.h>
#include <torch/library.h>

#include "third_party/acl/inc/acl/acl_base.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"

using at_npu::native::OpCommand;
using at_npu::native::OpPreparation;

template <class... Arguments> static int call(const char *name, Arguments... arguments) {
    static void *library = dlopen("libcust_opapi.so", RTLD_LAZY);
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

static aclTensor *describe(const at::Tensor &t) {
    int64_t stored = t.storage().nbytes() / t.itemsize();
    return aclCreateTensor(t.sizes().data(), t.dim(), ACL_FLOAT, t.strides().data(),
                           t.storage_offset(), ACL_FORMAT_ND, &stored, 1,
                           t.storage().mutable_data());
}

static at::Tensor twice(const at::Tensor &x, int64_t fault) {
    c10_npu::OptionalNPUGuard guard(x.device());
    at::Tensor y = OpPreparation::apply_tensor_without_format(x);
    uint64_t bytes;
    aclOpExecutor *executor;
    NPU_CHECK_ERROR(
        call("aclnnTwiceGetWorkspaceSize", describe(x), fault, describe(y), &bytes, &executor));
    void *workspace = OpPreparation::unsafe_empty_workspace(bytes).data_ptr();
    aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
    OpCommand::RunOpApiV2("Twice",
                          [=] { return call("aclnnTwice", workspace, bytes, executor, stream); });
    return y;
}

static void by_graph_engine(const at::Tensor &x) {
    OpCommand().Name("Relu").Input(x).Attr("alpha", 1.f).Output(x).Sync().Run();
}

static int64_t stream_handle() {
    return reinterpret_cast<int64_t>(c10_npu::getCurrentNPUStream().stream());
}

TORCH_LIBRARY(by_name, m) {
    m.def("twice", twice);
    m.def("by_graph_engine", by_graph_engine);
    m.def("stream_handle", stream_handle);
}
