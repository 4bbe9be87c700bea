"""Makes seeded random aclnn calls, and compares each result and each refusal with PyTorch's."""

import argparse
import sys
import warnings
from collections import Counter
from ctypes import c_float, c_int64
from dataclasses import dataclass
from typing import Any, Callable

import torch

import aclnn
from draw import Draw
from dtypes import DTYPES

NAMES = {getattr(torch, dtype.name): name for name, dtype in DTYPES.items()}
ADD_DTYPES = "f16 bf16 f32 f64 i8 u8 i16 i32 i64 bool c64 c128".split()
LE_DTYPES = "f16 bf16 f32 f64 i8 u8 i16 u16 i32 i64 bool".split()
NAN_TO_NUM_DTYPES = "f16 bf16 f32 i8 u8 i16 i32 i64 bool".split()
HALVES = (torch.float16, torch.bfloat16)
REFUSALS = (RuntimeError, IndexError, TypeError)


@dataclass
class Call:
    name: str
    arguments: list[Any]
    out: Any
    # PyTorch's result as it stands, and under each rule of docs/library.md that departs from it.
    oracles: dict[str, Callable[[], Any]]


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


def add_call(draw: Draw) -> Call:
    scalar, in_place = draw.chance(0.3), draw.chance(0.3)
    a, b = draw_pair(draw, ADD_DTYPES, scalar, in_place)
    alpha = draw.number() if draw.chance(0.5) else 1
    dtype = torch.result_type(ranked(a), ranked(b))
    widened = dtype == torch.complex32
    dtype = torch.complex64 if widened else dtype
    out = a if in_place else draw_out(draw, draw_dtype(draw, ADD_DTYPES, dtype),
                                      joint_shape(a, b), a)

    def promoted(x: Any) -> Any:
        wide = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}
        return torch.as_tensor(x, dtype=wide.get(type(x))).to(dtype)

    def in_f32() -> Any:
        x, y = torch.broadcast_tensors(promoted(a).float(), promoted(b).float())
        return torch.add(x.contiguous(), y.contiguous(), alpha=alpha).to(dtype)

    def on_dense_copies() -> Any:
        """PyTorch fuses the product with the sum, except beside a broadcast operand."""
        x, y = torch.broadcast_tensors(promoted(a), promoted(b))
        return torch.add(x.contiguous(), y.contiguous(), alpha=alpha)

    def unfused() -> Any:
        """PyTorch's own complex add fuses on some layouts, and not on dense ones."""
        x, y, k = (promoted(v).to(torch.promote_types(dtype, torch.complex64))
                   for v in (a, b, alpha))
        return torch.complex(x.real + (k.real * y.real - k.imag * y.imag),
                             x.imag + (k.real * y.imag + k.imag * y.real))

    oracles: dict[str, Callable[[], Any]] = {
        "the same": lambda: elementwise(torch.add, a, b, alpha=alpha)}
    if dtype in (torch.float32, torch.float64):
        oracles["real products are always fused"] = on_dense_copies
    if dtype in HALVES:
        oracles["f16 and bf16 compute in f32"] = in_f32
    if dtype.is_complex:
        rule = "there is no complex32" if widened else "complex products are never fused"
        oracles[rule] = unfused
    name = "Inplace" * in_place + "Add" + "s" * scalar
    return Call(name, [a, b, alpha] + [out] * (not in_place), out, oracles)


def less_equal_call(draw: Draw) -> Call:
    scalar, in_place = draw.chance(0.3), draw.chance(0.3)
    a, b = draw_pair(draw, LE_DTYPES, scalar, in_place)
    out = a if in_place else draw_out(draw, draw_dtype(draw, LE_DTYPES, torch.bool),
                                      joint_shape(a, b), a)

    def as_i32() -> Any:
        dtypes = [x.dtype for x in (a, b) if isinstance(x, torch.Tensor)]
        if set(dtypes) != {torch.uint16}:
            raise TypeError("u16 combines only with itself")
        if isinstance(b, (float, complex)):
            return elementwise(torch.le, a, b)
        return torch.le(a.int(), torch.as_tensor(b).to(torch.uint16).int())

    oracles: dict[str, Callable[[], Any]] = {"the same": lambda: elementwise(torch.le, a, b)}
    if torch.uint16 in (a.dtype, getattr(b, "dtype", None)):
        oracles["u16 compares, and only with u16"] = as_i32
    name = "Inplace" * in_place + ("LeScalar" if scalar else "LeTensor")
    return Call(name, [a, b] + [out] * (not in_place), out, oracles)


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


def whole_storage(tensor: Any) -> Any:
    return torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())


def expect(oracle: Callable[[], Any], out: Any) -> Any:
    """Out's storage as the call should leave it, or the reason for a refusal."""
    try:
        result = oracle()
    except REFUSALS as error:
        return str(error)
    if result.shape != out.shape or not torch.can_cast(result.dtype, out.dtype):
        return "out does not suit the result"
    storage = whole_storage(out).clone()
    storage.as_strided(out.shape, out.stride(), out.storage_offset()).copy_(result)
    return storage


def differences(a: Any, b: Any) -> Any:
    """The indices at which bits differ, except between NaNs."""
    if a.is_complex():
        return differences(*(torch.view_as_real(x).flatten() for x in (a, b))) // 2
    differ = (a.view(torch.uint8) != b.view(torch.uint8)).view(len(a), -1).any(1)
    return (differ & ~(a.isnan() & b.isnan()) if a.is_floating_point() else differ).nonzero()


def show(argument: Any) -> str:
    if isinstance(argument, list):
        return "[" + ", ".join(map(show, argument)) + "]"
    if isinstance(argument, torch.Tensor):
        return f"{NAMES[argument.dtype]}{list(argument.shape)}"
    return repr(getattr(argument, "value", argument))


def judge(seed: int) -> str:
    """Names the oracle that the call agrees with; if there is none, prints how it differs."""
    draw = Draw(seed)
    [make] = draw.choices([add_call, less_equal_call, nan_to_num_call, stack_call], [4, 3, 1, 2])
    call = make(draw)
    before = whole_storage(call.out).clone()
    expected = {rule: expect(oracle, call.out) for rule, oracle in call.oracles.items()}
    refusal = aclnn.call(call.name, *call.arguments)
    after = whole_storage(call.out)
    for rule, wanted in expected.items():
        refuses = isinstance(wanted, str)
        wrong = differences(after, before if refuses else wanted)
        if refuses == bool(refusal) and not len(wrong):
            return f"{rule}, refused" if refusal else rule
    if refuses or refusal:
        how = f"we: {refusal or 'accept'}; PyTorch: {wanted if refuses else 'accepts'}"
    else:
        at = int(wrong[0])
        how = f"{len(wrong)} differ, such as {after[at].item()} for {wanted[at].item()}"
    print(f"seed {seed}: {call.name}({', '.join(map(show, call.arguments))}): {how}")
    return "DIFFERENT"


def main() -> int:
    parser = argparse.ArgumentParser("scripts/peers.sh differential", description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000, metavar="N", help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the first call (0)")
    given = parser.parse_args()
    if given.calls < 1:
        parser.error(f"--calls is {given.calls}; the least is 1")
    warnings.simplefilter("ignore")
    verdicts = Counter(map(judge, range(given.seed, given.seed + given.calls)))
    print(f"{given.calls} calls against PyTorch {torch.__version__}")
    for verdict, count in verdicts.most_common():
        print(f"{count:9}  {verdict}")
    return int("DIFFERENT" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
