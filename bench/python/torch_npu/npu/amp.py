"""torch.npu.amp: PyTorch's mixed precision, for this device."""
from functools import partial

import torch

autocast = partial(torch.amp.autocast, "npu")
custom_fwd = partial(torch.amp.custom_fwd, device_type="npu")
custom_bwd = partial(torch.amp.custom_bwd, device_type="npu")
