"""Importing this sends a script's `cuda` to the `npu`."""
from typing import Any, Callable, Optional

import torch
from torch.overrides import TorchFunctionMode

from .. import npu


def _renamed(value: Any) -> Any:
    if isinstance(value, (str, torch.device)) and str(value).partition(":")[0] == "cuda":
        return "npu" + str(value)[len("cuda"):]
    return value


class _Renaming(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Callable[..., Any], types: object,
                           arguments: tuple[Any, ...] = (),
                           keywords: Optional[dict[str, Any]] = None) -> Any:
        return function(*map(_renamed, arguments),
                        **{name: _renamed(value) for name, value in (keywords or {}).items()})


_Renaming().__enter__()
for _owner in torch.Tensor, torch.nn.Module:
    setattr(_owner, "cuda", getattr(_owner, "npu"))
for _name in dir(npu):
    if callable(getattr(npu, _name)) and not _name.startswith("_") and hasattr(torch.cuda, _name):
        setattr(torch.cuda, _name, getattr(npu, _name))
