"""The workloads that the sides race on, and the memory image that they all start from."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Iterable, Iterator

import numpy as np

from dtypes import DTYPES, LARGEST

GRID_OPS = ("add", "less_equal", "nan_to_num", "stack_first", "stack_last")
GRID_DTYPES = ("f32", "f16", "bf16", "i32", "i8")
LAYOUT_OPS = ("transposed", "strided", "broadcast_row", "broadcast_column", "f16+f32")
# Bytes in each input. Only 128K gives a power of two.
SIZES = {"120K": 120_012, "128K": 128 << 10, "700K": 700_012, "2M": 2_100_012, "64M": 67_000_012}
MATHS_OPS = ("sub", "mul", "div", "exp", "gelu", "swiglu", "cast")
ROW_OPS = ("softmax", "rms_norm", "layer_norm", "reduce_sum", "reduce_max", "transpose")
MATMUL_OPS = ("matmul", "linear", "addmm")
INEXACT_OPS = ("exp", "gelu", "swiglu", "softmax", "rms_norm", "layer_norm", "reduce_sum",
               *MATMUL_OPS)
FLOATS = ("f32", "f16", "bf16")
MATHS_SIZES = {size: SIZES[size] for size in ("128K", "2M", "64M")}
# Short rows, a model's rows, long rows, a decode step, and ragged rows in the cache.
ROW_SHAPES = {f"{m}x{n}": (m, n)
              for m, n in [(65536, 64), (4096, 4096), (32, 128000), (1, 4096), (1003, 777)]}
# As [BATCH x] M x N x K: square, ragged, small, tall and decode. For `linear`, B is stored as NxK.
# None was used to tune the kernel or `auto`.
PRODUCTS = [("matmul", "320x320x320"), ("matmul", "896x896x896"), ("linear", "640x640x640"),
            ("matmul", "301x467x719"), ("addmm", "907x211x493"), ("matmul", "20x20x20"),
            ("matmul", "72x72x72"), ("matmul", "16x160x160x80"), ("matmul", "6000x96x192"),
            ("matmul", "80x48x12000"), ("linear", "40x2560x1280"), ("matmul", "1x5120x3072"),
            ("matmul", "8x5120x3072"), ("linear", "1x8960x1536"), ("linear", "4x5120x3072")]
LARGE_PRODUCTS = [("matmul", "3000x3000x3000"), ("linear", "8x8960x5120")]
SMALL_SIZES = ("16", "1000")
PAGE, STAGGER, PERIOD = 4096, 576, 262_139


@dataclass(frozen=True)
class View:
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def storage(self) -> int:
        return 1 + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides))


@dataclass(frozen=True)
class Cell:
    name: str
    dtype: str
    size: str
    op: str
    inputs: tuple[View, ...]
    out: View

    def traffic(self) -> int:
        """The bytes that a call must read and write, each once."""
        return sum(math.prod(v.shape) * DTYPES[v.dtype].size for v in (*self.inputs, self.out))

    def flops(self) -> int:
        """Of a matrix product."""
        return 2 * math.prod(self.out.shape) * self.inputs[0].shape[-1]

    def describe(self) -> dict[str, Any]:
        """Lays the operands out in one block, so that no two share their low 12 address bits."""
        operands: list[dict[str, Any]] = []
        end = 0
        for view in (*self.inputs, self.out):
            start = -(-end // PAGE) * PAGE + len(operands) * STAGGER
            end = start + view.storage() * DTYPES[view.dtype].size
            operands.append({"dtype": view.dtype, "acl_type": DTYPES[view.dtype].acl_type,
                             "start": start, "end": end, "storage": view.storage(),
                             "shape": view.shape, "strides": view.strides})
        out = operands.pop()
        return {"op": self.op, "dim": -1 if self.name == "stack_last" else 0, "inputs": operands,
                "out": out, "out_start": out["start"], "end": end,
                "exact": self.op not in INEXACT_OPS or self.dtype not in LARGEST,
                "largest": LARGEST.get(self.dtype, 0.0)}


def dense(dtype: str, *shape: int) -> View:
    return View(dtype, shape, tuple(math.prod(shape[d + 1:]) for d in range(len(shape))))


def flat_cell(name: str, dtype: str, size: str, n: int) -> Cell:
    x = dense(dtype, n)
    op, count, out = {
        "add": ("add", 2, x),
        "less_equal": ("less_equal", 2, dense("bool", n)),
        "nan_to_num": ("nan_to_num", 1, x),
        "stack_first": ("stack", 4, dense(dtype, 4, n)),
        "stack_last": ("stack", 4, dense(dtype, n, 4)),
    }[name]
    return Cell(name, dtype, size, op, (x,) * count, out)


def grid() -> Iterator[Cell]:
    for name in GRID_OPS:
        for dtype in GRID_DTYPES:
            for size, size_bytes in SIZES.items():
                yield flat_cell(name, dtype, size, size_bytes // DTYPES[dtype].size)


def small() -> Iterator[Cell]:
    return (flat_cell(name, "f32", size, int(size)) for size in SMALL_SIZES for name in GRID_OPS)


def maths() -> Iterator[Cell]:
    """cast goes from f32 to f16, and from the short types to f32."""
    for op, dtype, size in product(MATHS_OPS, FLOATS, MATHS_SIZES):
        n = MATHS_SIZES[size] // DTYPES[dtype].size
        x = out = dense(dtype, n)
        if op == "swiglu":
            x, out = dense(dtype, n // 4096, 4096), dense(dtype, n // 4096, 2048)
        elif op == "cast":
            out = dense("f16" if dtype == "f32" else "f32", n)
        yield Cell(op, dtype, size, op, (x,) * (2 if op in ("sub", "mul", "div") else 1), out)


def rows() -> Iterator[Cell]:
    for op, dtype, size in product(ROW_OPS, FLOATS, ROW_SHAPES):
        m, n = ROW_SHAPES[size]
        weights = (dense(dtype, n),) * {"rms_norm": 1, "layer_norm": 2}.get(op, 0)
        shape = (n, m) if op == "transpose" else (m,) if op.startswith("reduce") else (m, n)
        yield Cell(op, dtype, size, op, (dense(dtype, m, n), *weights), dense(dtype, *shape))


def products(dtypes: Iterable[str] = (*FLOATS, "i8"),
             shapes: Iterable[tuple[str, str]] = PRODUCTS) -> Iterator[Cell]:
    for dtype, (name, size) in product(dtypes, shapes):
        *batch, m, n, k = map(int, size.split("x"))
        if dtype == "i8" and (batch or name == "addmm"):  # PyTorch has neither
            continue
        b = View(dtype, (k, n), (1, k)) if name == "linear" else dense(dtype, *batch, k, n)
        bias = (dense(dtype, n),) * (name == "addmm")
        yield Cell(name, dtype, size, "addmm" if bias else "matmul",
                   (dense(dtype, *batch, m, k), b, *bias),
                   dense("i32" if dtype == "i8" else dtype, *batch, m, n))


def large_products() -> Iterator[Cell]:
    return products(("f32", "f16"), LARGE_PRODUCTS)


def layouts() -> Iterator[Cell]:
    """f32 add, whose second input is not like its first."""
    for name in LAYOUT_OPS:
        for size, size_bytes in SIZES.items():
            rows = math.isqrt(size_bytes // 8)
            columns = size_bytes // 4 // rows
            x = dense("f32", rows, columns)
            other = {
                "transposed": View("f32", x.shape, (1, rows)),
                "strided": View("f32", x.shape, (2 * columns, 2)),
                "broadcast_row": dense("f32", columns),
                "broadcast_column": dense("f32", rows, 1),
                "f16+f32": dense("f16", rows, columns),
            }[name]
            yield Cell(name, "f32", size, "add", (x, other), x)


@cache
def pattern(dtype: str, seed: int, op: str) -> Any:
    """PERIOD random elements as bytes; for nan_to_num, 1% of them are NaN or infinite."""
    random = np.random.default_rng(seed)
    if dtype not in LARGEST:
        return random.integers(0, 256, PERIOD * DTYPES[dtype].size, np.uint8)
    values = random.uniform(1, 100, PERIOD) * random.choice([-1, 1], PERIOD)
    if op in INEXACT_OPS:
        values = random.normal(0, 2, PERIOD)
    if op == "nan_to_num":
        places = random.choice(PERIOD, PERIOD // 100)
        values[places] = random.choice([np.nan, np.inf, -np.inf], len(places))
    if dtype == "bf16":
        return values.astype(np.float32).view(np.uint16)[1::2].copy().view(np.uint8)
    return values.astype(DTYPES[dtype].name).view(np.uint8)


def fill_inputs(image: Any, cell: dict[str, Any]) -> None:
    for seed, operand in enumerate(cell["inputs"]):
        block = pattern(operand["dtype"], seed, cell["op"])
        for start in range(operand["start"], operand["end"], len(block)):
            end = min(start + len(block), operand["end"])
            image[start:end] = block[:end - start]
