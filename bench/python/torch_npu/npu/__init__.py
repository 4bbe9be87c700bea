"""torch.npu: one device, whose work is done when a call returns."""
import contextlib
import ctypes
from types import SimpleNamespace
from typing import Any, ContextManager, Optional, Union

import torch

from . import amp as amp  # noqa: F401

Device = Union[torch.device, str, int, None]

# Scripts set these for the vendor's own operators.
config = SimpleNamespace(allow_internal_format=False)
conv = SimpleNamespace(allow_hf32=False)
matmul = SimpleNamespace(allow_hf32=False)


def _nothing_to_do(*arguments: object, **keywords: object) -> None:
    pass


init = _lazy_init = empty_cache = reset_peak_memory_stats = _nothing_to_do
set_compile_mode = set_option = _nothing_to_do

# Random numbers come from the CPU's generator.
manual_seed = torch.default_generator.manual_seed
manual_seed_all = manual_seed


def get_rng_state(device: Device = None) -> torch.Tensor:
    return torch.get_rng_state()


def set_rng_state(state: torch.Tensor, device: Device = None) -> None:
    torch.set_rng_state(state)


def synchronize(device: Device = None) -> None:
    ctypes.CDLL("libascendcl.so").aclrtSynchronizeDevice()


def _is_in_bad_fork() -> bool:
    return False


def is_available() -> bool:
    return True


is_initialized = is_bf16_supported = is_available
is_current_stream_capturing = _is_in_bad_fork


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: Device) -> None:
    index = device if device is None or isinstance(device, int) else torch.device(device).index
    torch.accelerator.set_device_index(index or 0)


def device(device: Device) -> ContextManager[None]:
    set_device(device)
    return contextlib.nullcontext()


def get_device_name(device: Device = None) -> str:
    soc_name = ctypes.CDLL("libascendcl.so").aclrtGetSocName
    soc_name.restype = ctypes.c_char_p
    return str(soc_name().decode())


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """The host's free memory, and all of it."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    ctypes.CDLL("libascendcl.so").aclrtGetMemInfo(1, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def get_device_properties(device: Device = None) -> SimpleNamespace:
    def capability(number: int) -> int:  # an aclDeviceInfo
        value = ctypes.c_int64()
        ctypes.CDLL("libascendcl.so").aclGetDeviceCapability(0, number, ctypes.byref(value))
        return value.value

    return SimpleNamespace(name=get_device_name(), total_memory=mem_get_info()[1],
                           cube_core_num=capability(0), vector_core_num=capability(1),
                           L2_cache_size=capability(2))


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Device = None, priority: int = 0, **identity: int) -> Any:
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, "npu", priority=priority)

    @property
    def npu_stream(self) -> int:
        """The aclrtStream, as NPUStream.h makes it."""
        return int(self.stream_id) + 1


class Event(torch.Event):  # type: ignore[misc]
    def __new__(cls, enable_timing: bool = False, blocking: bool = False) -> Any:
        return super().__new__(cls, "npu", enable_timing=enable_timing)


def _stream_numbered(number: int) -> Stream:
    now = torch.accelerator.current_stream()
    return Stream(stream_id=number, device_index=0, device_type=now.device_type)


def current_stream(device: Device = None) -> Stream:
    return _stream_numbered(torch.accelerator.current_stream().stream_id)


def default_stream(device: Device = None) -> Stream:
    return _stream_numbered(0)


def set_stream(stream: Stream) -> None:
    torch.accelerator.set_stream(stream)


def stream(stream: Optional[Stream]) -> Any:
    return contextlib.nullcontext() if stream is None else stream
