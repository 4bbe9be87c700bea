"""Arrays, tensors and attributes, to and from what `tilebench serve` reads and writes.

NumPy is imported only by a call, and PyTorch only by the user.
"""
import operator
import sys
from dataclasses import dataclass
from typing import Any, Mapping, Optional, Sequence


@dataclass(frozen=True)
class Empty:
    """An output that nothing has written yet. Without a dtype, it has the inferred one."""
    shape: Sequence[int]
    dtype: Any = None


def _is(value: object, module: str, kind: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def _dtype_name(dtype: Any) -> Optional[str]:
    if dtype is None:
        return None
    if _is(dtype, "torch", "dtype"):
        return str(dtype).removeprefix("torch.")
    import numpy as np
    return str(np.dtype(dtype).name)


def _bytes_of(array: Any) -> memoryview:
    import numpy as np
    if _is(array, "torch", "Tensor"):
        dense = array.new_empty(array.shape, device="cpu").copy_(array.detach())
        array = dense.view(-1).view(sys.modules["torch"].uint8).numpy()
    dense = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    return memoryview(dense.reshape(-1).view(np.uint8).data)


class Request:
    def __init__(self, arguments: Sequence[Any], keywords: Mapping[str, Any],
                 out: Sequence[Any]) -> None:
        self.data: list[memoryview] = []
        self.has_torch = False
        self.header = {"arguments": self._encode(arguments), "out": self._encode(out),
                       "keywords": {name: self._encode(each) for name, each in keywords.items()},
                       "bytes": sum(map(len, self.data))}

    def _encode(self, value: Any) -> object:
        if _is(value, "numpy", "generic"):
            value = value.item()
        if _is(value, "numpy", "ndarray") or _is(value, "torch", "Tensor"):
            self.has_torch |= _is(value, "torch", "Tensor")
            offset = sum(map(len, self.data))
            self.data.append(_bytes_of(value))
            return {"dtype": _dtype_name(value.dtype), "shape": value.shape, "offset": offset}
        if isinstance(value, Empty):
            shape = self._encode([operator.index(n) for n in value.shape])
            return {"dtype": _dtype_name(value.dtype), "shape": shape}
        if isinstance(value, (list, tuple)):
            return [self._encode(each) for each in value]
        if isinstance(value, float):
            return {"real": repr(value)}  # JSON has no infinity
        if isinstance(value, int) and not -2**63 <= value < 2**63:
            raise TypeError(f"{value} is too big for 64 bits")
        if value is None or isinstance(value, (int, str)):
            return value
        raise TypeError(f"an operator takes arrays, numbers, texts and lists, and not {value!r}")


def make_output(header: Any, data: bytearray, given: Any, as_torch: bool) -> Any:
    import numpy as np
    if header is None:  # it overwrites an input that was left out
        return None
    result: Any
    if as_torch and not isinstance(given, np.ndarray):
        torch = sys.modules["torch"]
        result = torch.empty(header["shape"], dtype=getattr(torch, header["dtype"]), device="cpu")
        result.view(-1).view(torch.uint8).numpy()[:] = np.frombuffer(data, np.uint8)
    else:
        result = np.frombuffer(data, header["dtype"]).reshape(header["shape"])
    if given is None or isinstance(given, Empty):
        return result
    given[...] = result
    return given
