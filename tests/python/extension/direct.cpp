// Launches a kernel itself, from a file that also has the kernel.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include "kernel_operator.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

extern "C" __global__ __aicore__ void copy_floats(GM_ADDR from, GM_ADDR to, uint32_t count) {
    AscendC::GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float *)from);
    y.SetGlobalBuffer((__gm__ float *)to);
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 1024);
    AscendC::DataCopy(buffer.Get<float>(), x, count);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(y, buffer.Get<float>(), count); // OVERRUNS
}

// The input's copy is freed before the launch.
static void copy(const at::Tensor &x, const at::Tensor &y, int64_t count) {
    auto from = static_cast<uint8_t *>(x.clone().data_ptr());
    copy_floats<<<1, nullptr, c10_npu::getCurrentNPUStream().stream()>>>(
        from, static_cast<uint8_t *>(y.data_ptr()), count);
}

TORCH_LIBRARY(direct, m) {
    m.def("copy", copy);
}
