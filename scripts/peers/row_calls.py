"""Random calls of the row operators, with what PyTorch makes of them."""

from ctypes import c_bool, c_double, c_int, c_int64
from typing import Any, Callable

import torch
import torch.nn.functional as F

from calls import NAMES, Call, draw_out
from draw import Draw
from dtypes import DTYPES

FLOATS = ["f16", "bf16", "f32"]
REDUCED = FLOATS + ["f64", "i32", "i64"]
WITHIN = "within tolerance"
IN_F64 = "within tolerance of PyTorch in f64"


def draw_rows(draw: Draw, dtype: str, shape: list[int]) -> Any:
    """Most of the special numbers are replaced, or every long row would be NaN. So are those whose
    squares or sums overflow, since that depends on the order of the terms."""
    x = draw.tensor(dtype, shape, repeats=True)
    if x.is_floating_point():
        numbers = torch.empty(0, dtype=x.dtype).set_(x.untyped_storage())
        random = torch.Generator().manual_seed(draw.getrandbits(32))
        usual = torch.randn(len(numbers), generator=random) * draw.choice([0.01, 1, 1, 30])
        usual += draw.choice([0, 0, 0, 1, 1000])
        kept = torch.rand(len(numbers), generator=random) < draw.choice([0, 0.001, 0.03, 0.5])
        kept &= ~(numbers.isfinite() & (numbers.abs() > 1e4))
        numbers.copy_(numbers.where(kept, usual.to(x.dtype)))
    return x


def both_widths(oracle: Callable[[Any], Any], dtype: Any) -> dict[str, Callable[[], Any]]:
    return {WITHIN: lambda: oracle(lambda x: x),
            IN_F64: lambda: oracle(lambda x: x if x is None else x.double()).to(dtype)}


def softmax_call(draw: Draw) -> Call:
    x = draw_rows(draw, draw.choice(FLOATS), draw.shape())
    rank = max(x.dim(), 1)
    dim = draw.randint(-rank, rank - 1) + draw.choices([0, rank, -rank], [40, 1, 1])[0]
    out = draw_out(draw, NAMES[x.dtype], list(x.shape), x)
    return Call("Softmax", [x, c_int64(dim), out], out,
                both_widths(lambda wide: wide(x).softmax(dim), x.dtype), exact=False)


def norm_call(draw: Draw) -> Call:
    """One of the outputs is judged, and a call may leave the others out."""
    dtype, shape = draw.choice(FLOATS), draw.shape() or [5]
    x, layer = draw_rows(draw, dtype, shape), draw.chance(0.5)
    leading = draw.randint(0, len(shape) - 1)
    row = shape[leading:-1] + [shape[-1] + draw.chance(0.02)]
    weight, bias = (None if layer and draw.chance(0.3) else draw_rows(draw, dtype, row)
                    for _ in range(2))
    eps, judged = draw.choice([1e-5, 1e-6, 0.1]), draw.choice([0, 0, 1 + layer, 1])
    judged = judged if x.numel() else 0
    stats = shape[:leading] + [1] * len(row)
    outs = [draw_out(draw, dtype, shape, x) if not judged else draw.tensor(dtype, shape)] + [
        draw_out(draw, draw.choice([dtype, "f32"]) if layer else "f32", stats, x) if judged == i
        else None if layer and draw.chance(0.5) else draw.tensor("f32", stats)
        for i in range(1, 2 + layer)]

    def oracle(wide: Callable[[Any], Any]) -> Any:
        if not layer and judged:
            F.rms_norm(x, row)
            axes = tuple(range(leading, len(shape)))
            return (wide(x.float()).square().mean(axes, keepdim=True) + eps).rsqrt()
        if not layer:
            return F.rms_norm(wide(x), row, wide(weight), eps)
        return torch.native_layer_norm(wide(x), row, wide(weight), wide(bias), eps)[judged]

    out = outs[judged]
    call = Call("LayerNorm", [x, tuple(row), weight, bias, c_double(eps), *outs], out, {}) \
        if layer else Call("RmsNorm", [x, weight, c_double(eps), *outs], out, {})
    call.oracles, call.exact = both_widths(oracle, out.dtype), False
    if layer and x.numel() and row == shape[leading:] and judged < 2:
        terms = x.double().abs().mean(tuple(range(leading, len(shape))), keepdim=True) if judged \
            else sum(t.double().abs() for t in (weight, bias, torch.zeros(1)) if t is not None)
        call.scale = terms
    if layer and judged == 1:
        call.oracles["the mean of a row with an infinity is NaN"] = \
            lambda: (lambda m: m.where(m.isfinite(), torch.nan))(call.oracles[IN_F64]())
    return call


def reduce_call(draw: Draw) -> Call:
    x = draw_rows(draw, draw.choice(REDUCED), draw.shape())
    rank, keep, sums = max(x.dim(), 1), draw.chance(0.5), draw.chance(0.5)
    axes = draw.sample(range(rank), draw.randint(0, rank))
    shape = [1 if d in axes or not axes else size for d, size in enumerate(x.shape)
             if keep or (axes and d not in axes)]
    dims = tuple(d - rank * draw.chance(0.3) for d in axes)
    dims += (draw.choice([rank, *dims]),) * draw.chance(0.03)
    if not sums:
        out = draw_out(draw, NAMES[x.dtype], shape, x)
        # Adding 0 makes both zeros alike, as either may be the largest.
        torch.empty(0, dtype=x.dtype).set_(x.untyped_storage()).add_(0)
        return Call("Amax", [x, dims, c_bool(keep), out], out,
                    {"the same": lambda: x.amax(dims, keep),
                     "an empty result is never refused": lambda: out if not out.numel() else
                     x.amax(dims, keep)})
    wider = REDUCED[:4] if x.is_floating_point() else ["i32", "i64"]
    dtype = draw.choice(wider) if draw.chance(0.3) else NAMES[x.dtype]
    out = draw_out(draw, dtype, shape, x)
    call = Call("ReduceSum", [x, dims, c_bool(keep), c_int(DTYPES[dtype].acl_type), out], out,
                {"the same": lambda: x.sum(dims, keep, dtype=out.dtype)})
    if x.is_floating_point():
        terms = x.to(out.dtype)
        call.oracles = both_widths(lambda wide: wide(terms).sum(dims, keep), out.dtype)
        call.exact, call.scale = False, terms.double().abs().sum(tuple(axes), keep)
    return call
