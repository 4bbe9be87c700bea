"""NumPy's idioms. It has no erf, and so no gelu."""

from typing import Any

import numpy as np

from dtypes import DTYPES

# Each way to say it that might be the fastest.
IDIOMS = {
    "add": ["np.add(a, b, out)"],
    "less_equal": ["np.less_equal(a, b, out)"],
    "nan_to_num": ["out[...] = a; np.nan_to_num(out, copy=False)",
                   "a.clip(-largest, largest, out); np.putmask(out, np.isnan(a, mask), 0)"],
    "copy": ["out[...] = a"],
    "stack": ["np.stack(inputs, dim, out)", "for part, x in parts: part[...] = x"],
    "sub": ["np.subtract(a, b, out)"],
    "mul": ["np.multiply(a, b, out)"],
    "div": ["np.divide(a, b, out)"],
    "exp": ["np.exp(a, out)"],
    "swiglu": ["np.exp(np.negative(left, out), out); np.divide(left, np.add(out, 1, out), out); "
               "np.multiply(out, right, out)"],
    "cast": ["out[...] = a"],
    "transpose": ["out[...] = a.T"],
    "softmax": ["np.exp(np.subtract(a, a.max(-1, keepdims=True), out), out); "
                "np.multiply(out, 1 / out.sum(-1, keepdims=True), out)"],
    "rms_norm": ["np.multiply(a, (np.vecdot(a, a)[:, None] / len(b) + 1e-6) ** -0.5, out); "
                 "np.multiply(out, b, out)"],
    "layer_norm": ["np.subtract(a, a.mean(-1, keepdims=True), out); "
                   "np.multiply(out, (np.vecdot(out, out)[:, None] / len(b) + 1e-5) ** -0.5, out); "
                   "np.add(np.multiply(out, inputs[1], out), b, out)"],
    "reduce_sum": ["np.add.reduce(a, -1, None, out)"],
    "reduce_max": ["np.maximum.reduce(a, -1, None, out)"],
    "matmul": ["np.matmul(a, b, out)"],
    "addmm": ["np.add(np.matmul(a, inputs[1], out), b, out)"],
}
# Their sums would overflow in f16, or their results round more than once. BLAS has no f16.
F32_ONLY = ("swiglu", "softmax", "rms_norm", "layer_norm", "matmul", "addmm")


def prepare(arena: Any, cell: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    def view(operand: dict[str, Any]) -> Any:
        dtype = DTYPES[operand["dtype"].replace("bf16", "u16")]
        return np.ndarray(operand["shape"], dtype.name, arena, operand["start"],
                          [stride * dtype.size for stride in operand["strides"]])

    op, dtypes = cell["op"], {o["dtype"] for o in (*cell["inputs"], cell["out"])}
    inputs, out = [view(o) for o in cell["inputs"]], view(cell["out"])
    names = {"np": np, "inputs": inputs, "out": out, "mask": np.zeros(out.shape, bool)}
    if op == "swiglu":
        names["left"], names["right"] = np.split(inputs[0], 2, -1)
    # NumPy has no bf16, but it can move the bits.
    able = op in ("stack", "transpose") or dtypes == {"f32"} or not (
        "bf16" in dtypes or op in F32_ONLY)
    np.seterr(all="ignore")
    return IDIOMS.get(op, []) if able else [], names
