/* A tensor on device memory that the caller keeps. */
#pragma once

#include "torch_npu/csrc/framework/OpCommand.h"

namespace at_npu::native {
using at::from_blob;
}
