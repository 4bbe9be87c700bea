"""Random calls of Matmul and Addmm, with what PyTorch makes of them."""

from ctypes import c_int8
from typing import Any, Callable

import torch

from calls import Call, draw_out
from draw import Draw
from row_calls import FLOATS, both_widths, draw_rows

# The most rows, columns and terms: for each path of the kernel, and for several threads.
REACHES = {(5, 5, 5): 4, (40, 140, 40): 4, (9, 200, 300): 2, (60, 8, 300): 2, (200, 300, 600): 0.2}


def draw_sizes(draw: Draw) -> list[int]:
    [reach] = draw.choices(list(REACHES), list(REACHES.values()))
    return [0 if draw.chance(0.01) else draw.randint(1, most) for most in reach]


def mostly(draw: Draw, dtype: str) -> str:
    return draw.choice(FLOATS) if draw.chance(0.02) else dtype


def inexact(call: Call, oracle: Callable[[Callable[[Any], Any]], Any], dtypes: set[Any],
            sizes: Callable[[], Any], terms: int) -> Call:
    """The rounding errors of a sum grow with the root of its length."""
    def strict(wide: Callable[[Any], Any]) -> Any:
        if len(dtypes) > 1:
            raise TypeError("the dtypes differ")
        return oracle(wide)

    call.oracles, call.exact = both_widths(strict, call.out.dtype), False
    try:
        scale = sizes() * max(1, terms ** 0.5 / 4)
        call.scale = scale if scale.shape == call.out.shape else None
    except RuntimeError:
        pass
    return call


def matmul_call(draw: Draw) -> Call:
    dtype, (m, n, k) = draw.choice([*FLOATS, "i8"]), draw_sizes(draw)
    batch = [draw.randint(1, 3) for _ in range(draw.choice([0, 0, 1, 2, 3]))]
    other_k = k + draw.chance(0.02)
    of_a = [k] if draw.chance(0.1) else [*(batch if draw.chance(0.7) else batch[1:]), m, k]
    of_b = [other_k] if draw.chance(0.1) else \
        [*(1 if draw.chance(0.3) else size for size in batch[draw.randint(0, 2):]), other_k, n]
    if len(of_b) > 2 and draw.chance(0.03):
        of_b[0] += 1
    a, b = draw_rows(draw, dtype, of_a), draw_rows(draw, mostly(draw, dtype), of_b)
    try:
        shape = list((torch.zeros(of_a) @ torch.zeros(of_b)).shape)
    except RuntimeError:
        shape = [m, n]
    shape += [1] * draw.chance(0.02)
    out = draw_out(draw, "i32" if dtype == "i8" else mostly(draw, dtype), shape, a)
    call = Call("Matmul", [a, b, out, c_int8(0)], out, {})
    if dtype == "i8":
        call.oracles = {"a product of i8 is i32": lambda: a.int() @ (
            b.int() if b.dtype == a.dtype else b)}
        return call
    return inexact(call, lambda wide: wide(a) @ wide(b), {a.dtype, b.dtype, out.dtype},
                   lambda: a.double().abs() @ b.double().abs(), k)


def addmm_call(draw: Draw) -> Call:
    dtype, (m, n, k) = draw.choice(FLOATS), draw_sizes(draw)
    a, b = draw_rows(draw, dtype, [m, k]), draw_rows(draw, mostly(draw, dtype), [k, n])
    addend = draw_rows(draw, mostly(draw, dtype), draw.narrowed([m, n]))
    beta, alpha = (draw.choice([0, 1, 1, -2, 0.5, draw.gauss(0, 3)]) for _ in range(2))
    out = draw_out(draw, mostly(draw, dtype), [m, n], draw.choice([a, addend]))
    call = Call("Addmm", [addend, a, b, beta, alpha, out, c_int8(0)], out, {})

    def oracle(wide: Callable[[Any], Any]) -> Any:
        return torch.addmm(wide(addend), wide(a), wide(b), beta=beta, alpha=alpha)

    return inexact(call, oracle, {x.dtype for x in (a, b, addend, out)}, lambda: torch.addmm(
        *(x.double().abs() for x in (addend, a, b)), beta=abs(beta), alpha=abs(alpha)), k)
