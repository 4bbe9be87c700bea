"""Random calls of Add, Sub, LessEqual, NanToNum and Stack, with what PyTorch makes of them."""

from ctypes import c_float, c_int64
from dataclasses import dataclass
from typing import Any, Callable

import torch

from draw import Draw
from dtypes import DTYPES

NAMES = {getattr(torch, dtype.name): name for name, dtype in DTYPES.items()}
UNSIGNED = (torch.uint16, torch.uint32, torch.uint64)
# The unsigned ones combine with no other, so they are drawn less often.
ADD_DTYPES = "f16 bf16 f32 f64 i8 u8 i16 i32 i64 bool c64 c128".split() * 3 + ["u16", "u32", "u64"]
LE_DTYPES = [dtype for dtype in ADD_DTYPES if not dtype.startswith("c")]
NAN_TO_NUM_DTYPES = "f16 bf16 f32 i8 u8 i16 i32 i64 bool".split()
HALVES = (torch.float16, torch.bfloat16)


@dataclass
class Call:
    name: str
    arguments: list[Any]
    out: Any
    # PyTorch's result as it stands, and under each rule of docs/library.md that departs from it.
    oracles: dict[str, Callable[[], Any]]
    exact: bool = True  # or else within PyTorch's default tolerance
    scale: Any = None  # of each result that is a sum: the size of its terms


def ranked(operand: Any) -> Any:
    """PyTorch promotes a tensor of rank 0 like a number; with a rank it counts like any other."""
    return operand[None] if isinstance(operand, torch.Tensor) else operand


def draw_dtype(draw: Draw, dtypes: list[str], like: Any) -> str:
    return NAMES[like] if NAMES[like] in dtypes and draw.chance(0.6) else draw.choice(dtypes)


def draw_out(draw: Draw, dtype: str, shape: list[int], source: Any) -> Any:
    shared = draw.overlapping(source, shape) if draw.chance(0.2) else None
    return shared if shared is not None and NAMES[shared.dtype] == dtype else \
        draw.tensor(dtype, shape)


def draw_pair(draw: Draw, dtypes: list[str], scalar: bool, in_place: bool) -> tuple[Any, Any]:
    shape = draw.shape()
    a = draw.tensor(draw.choice(dtypes), draw.narrowed(shape) if draw.chance(0.3) else shape,
                    repeats=not in_place)
    if scalar:
        return a, draw.number()
    shared = draw.overlapping(a, draw.narrowed(shape)) if draw.chance(0.1) else None
    return a, shared if shared is not None else \
        draw.tensor(draw_dtype(draw, dtypes, a.dtype), draw.narrowed(shape), repeats=True)


def joint_shape(a: Any, b: Any) -> list[int]:
    try:
        return list(torch.broadcast_shapes(a.shape, getattr(b, "shape", ())))
    except RuntimeError:
        return list(a.shape)


def elementwise(function: Any, a: Any, b: Any, **options: Any) -> Any:
    return function(ranked(a), ranked(b), **options).reshape(joint_shape(a, b))


def in_numpy(function: Any, a: Any, b: Any) -> dict[str, Callable[[], Any]]:
    """PyTorch has few kernels for u16, u32 and u64, so NumPy stands in."""
    def oracle() -> Any:
        if a.dtype != b.dtype:
            raise TypeError("they combine only with themselves")
        torch.broadcast_shapes(a.shape, b.shape)
        result = function(a.numpy()[None], b.numpy()[None])
        return torch.as_tensor(result.reshape(joint_shape(a, b)))
    return {"u16, u32 and u64 compute, and only with themselves": oracle}


def is_unsigned(*operands: Any) -> bool:
    return any(x.dtype in UNSIGNED for x in operands if isinstance(x, torch.Tensor))


def unsigned_call(draw: Draw, name: str, function: Any, a: Any, b: Any, *alpha: int) -> Call:
    out = draw_out(draw, "bool" if name == "LeTensor" else NAMES[a.dtype], joint_shape(a, b), a)
    return Call(name, [a, b, *alpha, out], out, in_numpy(function, a, b))


def add_call(draw: Draw, sign: int = 1) -> Call:
    """With a sign of -1 it is Sub."""
    scalar, in_place = (sign > 0 and draw.chance(0.3) for _ in range(2))
    dtypes = [d for d in ADD_DTYPES if (sign > 0 or d != "bool") and
              not (scalar and getattr(torch, DTYPES[d].name) in UNSIGNED)]
    a, b = draw_pair(draw, dtypes, scalar, in_place)
    if is_unsigned(a, b):
        k = draw.randint(0, 3)
        return unsigned_call(draw, "Add" if sign > 0 else "Sub",
                             lambda x, y: x + k * y if sign > 0 else x - k * y, a, b, k)
    alpha = draw.number() if draw.chance(0.5) else 1
    alpha = 2 if sign < 0 and alpha == -2**63 else alpha  # PyTorch cannot negate it
    add = torch.add if sign > 0 else torch.sub
    dtype = torch.result_type(ranked(a), ranked(b))
    widened = dtype == torch.complex32
    dtype = torch.complex64 if widened else dtype
    out = a if in_place else draw_out(draw, draw_dtype(draw, dtypes, dtype), joint_shape(a, b), a)

    def promoted(x: Any) -> Any:
        wide = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}
        return torch.as_tensor(x, dtype=wide.get(type(x))).to(dtype)

    def in_f32() -> Any:
        x, y = torch.broadcast_tensors(promoted(a).float(), promoted(b).float())
        return add(x.contiguous(), y.contiguous(), alpha=alpha).to(dtype)

    def on_dense_copies() -> Any:
        """PyTorch fuses the product with the sum, except beside a broadcast operand."""
        x, y = torch.broadcast_tensors(promoted(a), promoted(b))
        return add(x.contiguous(), y.contiguous(), alpha=alpha)

    def unfused() -> Any:
        """PyTorch's own complex add fuses on some layouts, and not on dense ones."""
        x, y, k = (promoted(v).to(torch.promote_types(dtype, torch.complex64))
                   for v in (a, b, alpha if sign > 0 else -alpha))
        return torch.complex(x.real + (k.real * y.real - k.imag * y.imag),
                             x.imag + (k.real * y.imag + k.imag * y.real))

    oracles: dict[str, Callable[[], Any]] = {
        "the same": lambda: elementwise(add, a, b, alpha=alpha)}
    if dtype in (torch.float32, torch.float64):
        oracles["real products are always fused"] = on_dense_copies
    if dtype in HALVES:
        oracles["f16 and bf16 compute in f32"] = in_f32
    if dtype.is_complex:
        rule = "there is no complex32" if widened else "complex products are never fused"
        oracles[rule] = unfused
    name = "Inplace" * in_place + ("Add" if sign > 0 else "Sub") + "s" * scalar
    return Call(name, [a, b, alpha] + [out] * (not in_place), out, oracles)


def less_equal_call(draw: Draw) -> Call:
    scalar, in_place = draw.chance(0.3), draw.chance(0.3)
    dtypes = [d for d in LE_DTYPES if not scalar or d not in ("u16", "u32", "u64")]
    a, b = draw_pair(draw, dtypes, scalar, in_place)
    if is_unsigned(a, b):
        return unsigned_call(draw, "LeTensor", lambda x, y: x <= y, a, b)
    out = a if in_place else draw_out(draw, draw_dtype(draw, LE_DTYPES, torch.bool),
                                      joint_shape(a, b), a)
    name = "Inplace" * in_place + ("LeScalar" if scalar else "LeTensor")
    return Call(name, [a, b] + [out] * (not in_place), out,
                {"the same": lambda: elementwise(torch.le, a, b)})


def nan_to_num_call(draw: Draw) -> Call:
    in_place, dtype = draw.chance(0.3), draw.choice(NAN_TO_NUM_DTYPES)
    x = draw.tensor(dtype, draw.shape(), repeats=not in_place)
    out = x if in_place else draw_out(draw, dtype, list(x.shape), x)
    numbers = [c_float(draw.real()) for _ in range(3)]
    return Call("Inplace" * in_place + "NanToNum", [x, *numbers] + [out] * (not in_place), out,
                {"the same": lambda: torch.nan_to_num(x, *(n.value for n in numbers))})


def stack_call(draw: Draw) -> Call:
    shape, mixed, first = draw.shape(7), draw.chance(0.3), draw.choice(list(DTYPES))
    count = draw.randint(1, 40 if len(shape) < 2 and draw.chance(0.2) else 5)
    inputs = [draw.tensor(draw.choice(list(DTYPES)) if mixed else first,
                          draw.shape(3) if draw.chance(0.005) else shape, repeats=True)
              for _ in range(count)]
    dim = draw.randint(-len(shape) - 1, len(shape)) + draw.choices([0, 1, -1], [40, 1, 1])[0]
    joined = list(inputs[0].shape)
    joined.insert(dim % (len(joined) + 1), count)
    out = draw_out(draw, draw_dtype(draw, list(DTYPES), inputs[0].dtype), joined, inputs[0])

    def stacked() -> Any:
        return torch.stack(inputs, dim)

    def unmixed() -> Any:
        raise TypeError("u16, u32 and u64 combine only with themselves")

    oracles = {"the same": stacked}
    dtypes = {NAMES[x.dtype] for x in inputs}
    if len(dtypes) > 1 and dtypes & {"u16", "u32", "u64"}:
        oracles["u16, u32 and u64 combine only with themselves"] = unmixed
    return Call("Stack", [inputs, c_int64(dim), out], out, oracles)
