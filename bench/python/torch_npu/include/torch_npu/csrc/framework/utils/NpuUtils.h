#include "torch_npu/csrc/framework/OpCommand.h"
