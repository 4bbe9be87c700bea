"""PyTorch's idioms, eager and compiled."""

import sys
from typing import Any

import torch
import torch.nn.functional as F

from dtypes import DTYPES

# Each way to say it that might be the fastest. One that cannot write to `out` sets `result`.
EAGER = {
    "add": ["torch.add(a, b, out=out)"],
    "less_equal": ["torch.le(a, b, out=out)"],
    "nan_to_num": ["torch.nan_to_num(a, out=out)"],
    "copy": ["out.copy_(a)"],
    "stack": ["torch.stack(inputs, dim, out=out)", "for part, x in parts: part.copy_(x)"],
    "sub": ["torch.sub(a, b, out=out)"],
    "mul": ["torch.mul(a, b, out=out)"],
    "div": ["torch.div(a, b, out=out)"],
    "exp": ["torch.exp(a, out=out)"],
    "gelu": ["F.gelu(a, out=out)", "result = F.gelu(a)"],
    "swiglu": ["silu(left, out=out).mul_(right)", "torch.mul(F.silu(left), right, out=out)"],
    "cast": ["out.copy_(a)"],
    "transpose": ["out.copy_(flipped)"],
    "softmax": ["torch.softmax(a, -1, out=out)", "result = torch.softmax(a, -1)"],
    "rms_norm": ["result = F.rms_norm(a, b.shape, b, 1e-6)"],
    "layer_norm": ["result = F.layer_norm(a, b.shape, inputs[1], b, 1e-5)"],
    "reduce_sum": ["torch.sum(a, -1, out=out)"],
    "reduce_max": ["torch.amax(a, -1, out=out)"],
    "matmul": ["torch.matmul(a, b, out=out)"],
    "addmm": ["torch.addmm(b, a, inputs[1], out=out)"],
}
# Inductor fuses the copy to `out` into the loop that computes this.
COMPILED = {
    "sub": "a - b", "mul": "a * b", "div": "a / b", "exp": "a.exp()", "gelu": "F.gelu(a)",
    "swiglu": "F.silu(a.chunk(2, -1)[0]) * a.chunk(2, -1)[1]", "cast": "a", "transpose": "a.T",
    "softmax": "a.softmax(-1)", "rms_norm": "F.rms_norm(a, b.shape, b, 1e-6)",
    "layer_norm": "F.layer_norm(a, b.shape, b, c, 1e-5)", "reduce_sum": "a.sum(-1)",
    "reduce_max": "a.amax(-1)",
}

torch.set_grad_enabled(False)


def tensors(arena: Any, cell: dict[str, Any]) -> list[Any]:
    return [
        torch.from_numpy(arena[o["start"]:o["end"]]).view(getattr(torch, DTYPES[o["dtype"]].name))
        .as_strided(o["shape"], o["strides"]).detach() for o in (*cell["inputs"], cell["out"])]


def eager(arena: Any, cell: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    *inputs, out = tensors(arena, cell)
    a = inputs[0]
    names = {"torch": torch, "F": F, "silu": torch.ops.aten.silu.out, "inputs": inputs, "out": out}
    if a.dim() == 2:
        names["flipped"], (names["left"], names["right"]) = a.T, a.chunk(2, -1)
    if cell["op"] == "matmul" and a.dtype == torch.int8:
        return ["torch._int_mm(a, b, out=out)"], names
    return EAGER[cell["op"]], names


def compiled(arena: Any, cell: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    if not pick_vec_isa():
        sys.exit("peers: torch.compile cannot build vector code here, so it would be no fair peer")
    *inputs, out = tensors(arena, cell)
    operands = ", ".join("abc"[:len(inputs)])
    torch.compiler.reset()
    function = eval(f"lambda out, {operands}: out.copy_({COMPILED[cell['op']]})", {"F": F})
    kernel = torch.compile(function, fullgraph=True, dynamic=False)
    kernel(out, *inputs)
    return ["kernel(out, *inputs)"], {"kernel": kernel, "inputs": inputs, "out": out}
