"""A peer's side of a race; race.py describes the requests."""

import json
import mmap
import sys
import timeit
from importlib import import_module
from typing import Any

import numpy as np

from dtypes import DTYPES, LARGEST

HUGE_PAGE, POISON, CHUNK = 2 << 20, 0x5A, 1 << 18
# The module and the function that give a cell's idioms, and the names that those use.
PREPARERS = {"torch": ("with_torch", "eager"), "compile": ("with_torch", "compiled"),
             "numpy": ("with_numpy", "prepare"), "onnx": ("with_onnx", "prepare")}
# A peer may round between its steps, so this is wider than the differential test's tolerance.
SLACK = {"f32": 1e-4, "f16": 4e-3, "bf16": 3.2e-2}


def prepare(side: str, arena: Any, cell: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    op, dtype = cell["op"], cell["inputs"][0]["dtype"]
    module, function = PREPARERS[side]
    idioms, names = getattr(import_module(module), function)(
        arena, {**cell, "op": "copy" if op == "nan_to_num" and dtype not in LARGEST else op})
    if "inputs" in names:
        inputs, out = names["inputs"], names["out"]
        names.update(a=inputs[0], b=inputs[-1], dim=cell["dim"], largest=cell["largest"])
        if op == "stack":
            names["parts"] = [(out[:, i] if cell["dim"] else out[i], x)
                              for i, x in enumerate(inputs)]
    return idioms, names


def floats(dtype: str, data: Any) -> Any:
    if dtype == "bf16":
        return (data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return data.view(DTYPES[dtype].name).astype(np.float32)


def agree(cell: dict[str, Any], theirs: Any, ours: Any) -> bool:
    if cell["exact"]:
        return all(np.array_equal(theirs[i:i + CHUNK], ours[i:i + CHUNK])
                   for i in range(0, len(ours), CHUNK))
    dtype, starts = cell["out"]["dtype"], range(0, len(ours), CHUNK)
    for i in (*starts[::16], starts[-1]):
        x, y = (floats(dtype, data[i:i + CHUNK]) for data in (theirs, ours))
        if not np.allclose(x, y, SLACK[dtype], SLACK[dtype] * np.abs(y).mean() + 2.0**-24):
            return False
    return True


def check(idiom: str, names: dict[str, Any], cell: dict[str, Any], out: Any,
          expected: Any) -> float | None:
    out[:] = POISON
    seconds = timeit.timeit(idiom, number=1, globals=names)
    if idiom.startswith("result ="):
        exec(f"{idiom}; out.copy_(result)", dict(names))
    return seconds if agree(cell, out, expected) else None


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
            idioms, names = prepare(side, arena, cell)
            timers = {idiom: timeit.Timer(idiom, globals=names) for idiom in idioms}
            reply = idioms
        elif "calls" in request:
            reply = timers[request["idiom"]].timeit(request["calls"]) / request["calls"]
        else:
            reply = check(request["idiom"], names, cell, arena[out], image[out])
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
