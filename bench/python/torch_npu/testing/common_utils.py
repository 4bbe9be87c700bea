"""Test data, on the CPU and on the device."""
from typing import Any, Optional, Sequence

import numpy as np
import torch

import torch_npu


def get_npu_device() -> str:
    return "npu:0"


def create_common_tensor(item: Sequence[Any], minValue: float, maxValue: float,
                         device: Optional[str] = None) -> tuple[torch.Tensor, torch.Tensor]:
    """`item` is a NumPy dtype, a format (-1 for any) and a shape."""
    dtype, acl_format, shape = item[:3]
    on_cpu = torch.from_numpy(np.random.uniform(minValue, maxValue, shape).astype(dtype))
    on_npu = on_cpu.to(device or get_npu_device())
    return on_cpu, on_npu if acl_format == -1 else torch_npu.npu_format_cast(on_npu, acl_format)
