"""tilebench's stand-in for torch_npu: PyTorch's spare device, as `npu`. See docs/python.md."""
import sys
from typing import Any, Sequence


def _autoload() -> None:
    """`import torch` calls this, perhaps from the next line. Importing has done the work."""


import torch  # noqa: E402

from . import _device, npu  # noqa: E402

__version__ = str(torch.__version__)

_PLAIN_FORMATS = {0: "NCHW", 2: "ND", 30: "NCDHW"}


def npu_format_cast(tensor: torch.Tensor, acl_format: int) -> torch.Tensor:
    if acl_format not in _PLAIN_FORMATS:
        raise NotImplementedError(f"tilebench has only the formats {_PLAIN_FORMATS}, "
                                  f"and not {acl_format}")
    return tensor


def empty_with_format(size: Sequence[int], *, acl_format: int = 2, **options: Any) -> torch.Tensor:
    return npu_format_cast(torch.empty(size, **{"device": "npu", **options}), acl_format)


def get_npu_format(tensor: torch.Tensor) -> int:
    return 2


def __getattr__(name: str) -> object:
    raise AttributeError(f"tilebench's stand-in for torch_npu has no '{name}'")


torch.utils.rename_privateuse1_backend("npu")
torch._register_device_module("npu", npu)
sys.modules["torch.npu.amp"] = npu.amp
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_device.load()
