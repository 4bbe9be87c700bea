"""PyTorch's or NumPy's side of a race; race.py describes the requests."""

import json
import mmap
import sys
import timeit
from typing import Any

import numpy as np

from dtypes import DTYPES, LARGEST

HUGE_PAGE, POISON, CHUNK = 2 << 20, 0x5A, 1 << 18

# Each way to say it that might be the fastest. timeit compiles them into its loop.
TORCH_IDIOMS = {
    "add": ["torch.add(a, b, out=out)"],
    "less_equal": ["torch.le(a, b, out=out)"],
    "nan_to_num": ["torch.nan_to_num(a, out=out)"],
    "copy": ["out.copy_(a)"],
    "stack": ["torch.stack(inputs, dim, out=out)", "for part, x in parts: part.copy_(x)"],
}
NUMPY_IDIOMS = {
    "add": ["np.add(a, b, out)"],
    "less_equal": ["np.less_equal(a, b, out)"],
    "nan_to_num": ["out[...] = a; np.nan_to_num(out, copy=False)",
                   "a.clip(-largest, largest, out); np.putmask(out, np.isnan(a, mask), 0)"],
    "copy": ["out[...] = a"],
    "stack": ["np.stack(inputs, dim, out)", "for part, x in parts: part[...] = x"],
}


def torch_names(arena: Any, cell: dict[str, Any]) -> dict[str, Any]:
    import torch

    torch.set_grad_enabled(False)
    *inputs, out = (
        torch.from_numpy(arena[o["start"]:o["end"]]).view(getattr(torch, DTYPES[o["dtype"]].name))
        .as_strided(o["shape"], o["strides"]) for o in (*cell["inputs"], cell["out"]))
    return {"torch": torch, "inputs": inputs, "out": out}


def numpy_names(arena: Any, cell: dict[str, Any]) -> dict[str, Any]:
    def view(operand: dict[str, Any]) -> Any:
        dtype = DTYPES[operand["dtype"].replace("bf16", "u16")]
        return np.ndarray(operand["shape"], dtype.name, arena, operand["start"],
                          [stride * dtype.size for stride in operand["strides"]])

    out = view(cell["out"])
    return {"np": np, "inputs": [view(o) for o in cell["inputs"]], "out": out,
            "mask": np.zeros(out.shape, bool)}


def prepare(side: str, arena: Any, cell: dict[str, Any]) -> dict[str, timeit.Timer]:
    op, dtype = cell["op"], cell["inputs"][0]["dtype"]
    if side == "numpy" and dtype == "bf16" and op != "stack":
        return {}  # NumPy has no bf16, but it can move the bits
    names = (torch_names if side == "torch" else numpy_names)(arena, cell)
    inputs, out = names["inputs"], names["out"]
    names.update(a=inputs[0], b=inputs[-1], dim=cell["dim"], largest=cell["largest"])
    if op == "stack":
        names["parts"] = [(out[:, i] if cell["dim"] else out[i], x) for i, x in enumerate(inputs)]
    if op == "nan_to_num" and dtype not in LARGEST:
        op = "copy"
    idioms = (TORCH_IDIOMS if side == "torch" else NUMPY_IDIOMS)[op]
    return {idiom: timeit.Timer(idiom, globals=names) for idiom in idioms}


def check(timer: timeit.Timer, out: Any, expected: Any) -> float | None:
    out[:] = POISON
    seconds = timer.timeit(1)
    same = all(np.array_equal(out[i:i + CHUNK], expected[i:i + CHUNK])
               for i in range(0, len(out), CHUNK))
    return seconds if same else None


def main() -> None:
    side, descriptor, size = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    image = np.frombuffer(mmap.mmap(descriptor, size), np.uint8)
    memory = mmap.mmap(-1, size + HUGE_PAGE, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    arena = np.frombuffer(memory, np.uint8)
    arena = arena[-arena.ctypes.data % HUGE_PAGE:]
    for line in sys.stdin:
        request = json.loads(line)
        reply: object
        if "load" in request:
            cell = request["load"]
            inputs, out = slice(cell["out_start"]), slice(cell["out_start"], cell["end"])
            arena[inputs] = image[inputs]
            timers = prepare(side, arena, cell)
            reply = list(timers)
        elif "calls" in request:
            reply = timers[request["idiom"]].timeit(request["calls"]) / request["calls"]
        else:
            reply = check(timers[request["idiom"]], arena[out], image[out])
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
