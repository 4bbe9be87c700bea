"""Random calls of Mul, Div, Exp, GeluV2, SwiGlu, Cast and Permute."""

from ctypes import c_int, c_int64
from typing import Any, Callable

import torch
import torch.nn.functional as F

from calls import (ADD_DTYPES, NAMES, Call, draw_dtype, draw_out, draw_pair, elementwise,
                   is_unsigned, joint_shape, unsigned_call)
from draw import Draw
from dtypes import DTYPES

FLOATS = ["f16", "bf16", "f32"]


def product_call(draw: Draw) -> Call:
    divides = draw.chance(0.4)
    dtypes = FLOATS + ["f64"] if divides else ADD_DTYPES
    a, b = draw_pair(draw, dtypes, False, False)
    if is_unsigned(a, b):
        return unsigned_call(draw, "Mul", lambda x, y: x * y, a, b)
    dtype = torch.promote_types(a.dtype, b.dtype)
    out = draw_out(draw, draw_dtype(draw, dtypes, dtype), joint_shape(a, b), a)
    function = torch.div if divides else torch.mul

    def promoted_first() -> Any:
        return function(*(x.to(dtype).contiguous() for x in torch.broadcast_tensors(a, b)))

    def unfused() -> Any:
        x, y = a.to(dtype), b.to(dtype)
        return torch.complex(x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real)

    oracles: dict[str, Callable[[], Any]] = {"the same": lambda: elementwise(function, a, b)}
    if dtype.is_complex:
        oracles["complex products are never fused"] = unfused
    elif a.dtype != b.dtype:
        oracles["an operand of one element is promoted like any other"] = promoted_first
    return Call("Div" if divides else "Mul", [a, b, out], out, oracles)


def function_call(draw: Draw) -> Call:
    dtype, form = draw.choice(FLOATS), draw.choice(["exp", "none", "tanh"])
    x = draw.tensor(dtype, draw.shape(), repeats=True)
    out = draw_out(draw, dtype, list(x.shape), x)
    if form == "exp":
        return Call("Exp", [x, out], out, {"within tolerance": x.exp}, exact=False)
    oracles = {
        "within tolerance": lambda: F.gelu(x, approximate=form),
        # In f32, one of PyTorch's kernels gives NaN or overflows, and the others do not.
        "gelu of a huge number or +inf is itself": lambda: F.gelu(x.double(), approximate=form)
        .to(x.dtype),
    }
    return Call("GeluV2", [x, c_int64(form == "tanh"), out], out, oracles, exact=False)


def swiglu_call(draw: Draw) -> Call:
    dtype, halved = draw.choice(FLOATS), draw.shape() or [3]
    dim, shape = draw.randint(-len(halved), len(halved) - 1), list(halved)
    shape[dim] = 2 * shape[dim] + draw.chance(0.02)
    x = draw.tensor(dtype, shape, repeats=True)
    out = draw_out(draw, dtype, halved, x)

    def oracle() -> Any:
        a, b = x.float().split([halved[dim]] * 2, dim)
        return (F.silu(a) * b).to(x.dtype)

    return Call("SwiGlu", [x, c_int64(dim), out], out, {"within tolerance": oracle}, exact=False)


def cast_call(draw: Draw) -> Call:
    source, target = draw.choices(list(DTYPES), k=2)
    x = draw.tensor(source, draw.shape(), repeats=True)
    out = draw_out(draw, target, list(x.shape), x)
    if (x.is_floating_point() or x.is_complex()) and target[0] in "iu":
        # Beyond these, PyTorch's result is undefined, and depends on the CPU.
        most = 2.0 ** (62 if target in ("i64", "u64") else 30)
        numbers = torch.empty(0, dtype=x.real.dtype).set_(x.untyped_storage())
        wide = numbers.double()
        numbers[~((wide < most) & (wide > (-1 if target in ("u32", "u64") else -most)))] = 0
    return Call("Cast", [x, c_int(DTYPES[target].acl_type), out], out,
                {"the same": lambda: x.to(out.dtype)})


def permute_call(draw: Draw) -> Call:
    x = draw.tensor(draw.choice(list(DTYPES)), draw.shape(), repeats=True)
    dims = [d - x.dim() * draw.chance(0.3) for d in draw.sample(range(x.dim()), x.dim())]
    out = draw_out(draw, NAMES[x.dtype], [x.shape[d] for d in dims], x)
    if dims and draw.chance(0.03):
        dims[0] = draw.randint(-9, 9)
    return Call("Permute", [x, tuple(dims), out], out, {"the same": lambda: x.permute(dims)})
