"""Calls libtilebench's aclnn interface on PyTorch tensors and Python numbers."""

import ctypes
import os
from ctypes import (POINTER, byref, c_bool, c_char_p, c_double, c_float, c_int, c_int8, c_int64,
                    c_uint64, c_void_p)
from typing import Any

import torch

from dtypes import DTYPES

ACL_TYPES = {getattr(torch, dtype.name): dtype.acl_type for dtype in DTYPES.values()}
ACL_FORMAT_ND = 2
PLAIN_TYPES = (c_bool, c_double, c_float, c_int, c_int8, c_int64)

library = ctypes.CDLL(os.path.join(os.environ["BUILD"], "libtilebench.so"))
library.aclGetRecentErrMsg.restype = c_char_p
for kind in ("Tensor", "Scalar", "TensorList", "IntArray"):
    getattr(library, f"aclCreate{kind}").restype = POINTER(c_int)


def int64s(values: Any) -> Any:
    return (c_int64 * len(values))(*values)


def create_tensor(tensor: Any) -> Any:
    storage = tensor.untyped_storage()
    return library.aclCreateTensor(
        int64s(tensor.shape), c_uint64(tensor.dim()), ACL_TYPES[tensor.dtype],
        int64s(tensor.stride()), c_int64(tensor.storage_offset()), ACL_FORMAT_ND,
        int64s([storage.nbytes() // tensor.element_size()]), c_uint64(1),
        c_void_p(storage.data_ptr()))


def create_scalar(number: complex) -> Any:
    if isinstance(number, int):
        dtype = "bool" if isinstance(number, bool) else "i64"
        return library.aclCreateScalar(int64s([number]), DTYPES[dtype].acl_type)
    dtype = "f64" if isinstance(number, float) else "c128"
    return library.aclCreateScalar((c_double * 2)(number.real, number.imag), DTYPES[dtype].acl_type)


def create(argument: Any) -> tuple[Any, Any]:
    """The argument as C takes it, and what destroys it."""
    if argument is None or isinstance(argument, PLAIN_TYPES):
        return argument, lambda _: None
    if isinstance(argument, tuple):
        return (library.aclCreateIntArray(int64s(argument), c_uint64(len(argument))),
                library.aclDestroyIntArray)
    if isinstance(argument, list):
        handles = (POINTER(c_int) * len(argument))(*map(create_tensor, argument))
        return (library.aclCreateTensorList(handles, c_uint64(len(argument))),
                library.aclDestroyTensorList)
    if isinstance(argument, torch.Tensor):
        return create_tensor(argument), library.aclDestroyTensor
    return create_scalar(argument), library.aclDestroyScalar


def call(name: str, *arguments: Any) -> str | None:
    """Runs both phases of aclnnNAME. Gives the message if it is refused."""
    created = [create(argument) for argument in arguments]
    size, executor = c_uint64(), c_void_p()
    status = library[f"aclnn{name}GetWorkspaceSize"](*(handle for handle, _ in created),
                                                     byref(size), byref(executor))
    if not status:
        workspace = ctypes.create_string_buffer(size.value)
        status = library[f"aclnn{name}"](workspace, size, executor, None)
    for handle, destroy in created:
        destroy(handle)
    return str(library.aclGetRecentErrMsg().decode()) if status else None
