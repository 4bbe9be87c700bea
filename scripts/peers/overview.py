"""The table of docs/performance.md: one line for each figure that has been measured."""

import re
import statistics
from typing import NamedTuple

from section import Table


class Figure(NamedTuple):
    section: str
    what: str
    against: str
    goal: str = ""
    cells: str = ""  # a pattern that their labels begin with


TWO_PEERS, ALL_PEERS = "the faster of PyTorch and NumPy", "the fastest of four peers"
IN_CACHE = r"broadcast\S* f32 (?!64M)"
LABORIOUS = r"(softmax|\w+_norm|gelu|transpose) "
DECODE = r"\S+ \dx"
FIGURES = [
    Figure("grid", "`add`, `less_equal`, `nan_to_num`, `stack`", TWO_PEERS, "2.6; each 0.95"),
    Figure("rows", "softmax, norms, reductions, `transpose`", ALL_PEERS, "3; each 1"),
    Figure("maths", "`sub`, `mul`, `div`, `exp`, `gelu`, `swiglu`, `cast`", ALL_PEERS),
    Figure("layouts", "a broadcast `add` in cache", "PyTorch", "1.2", IN_CACHE),
    Figure("layouts", "`add` on other layouts and dtypes", "PyTorch", "", f"(?!{IN_CACHE})"),
    Figure("small", "calls on 16 and 1,000 elements", TWO_PEERS),
    Figure("matmul", "`matmul` in f32", TWO_PEERS, "1.3", r"\w+ f32"),
    Figure("matmul", "`matmul` in f32, f16 and bf16", TWO_PEERS, "2.5; each 1", r"\w+ b?f"),
    Figure("matmul", "`matmul` in i8", "PyTorch", "", r"\w+ i8"),
    Figure("roofline", "a large `matmul`", "the arithmetic peak", "0.9", f"(?!{DECODE})"),
    Figure("roofline", "`matmul` with 1 to 8 rows", "its roofline", "0.9", DECODE),
    Figure("limit", "softmax, norms, `gelu`, `transpose` from memory", "their roofline", "0.85",
           LABORIOUS),
    Figure("limit", "the other operators from memory", "their roofline", "", f"(?!{LABORIOUS})"),
    Figure("likwid", "`add` and the limit's loops, on 300 MB", "likwid-bench"),
    Figure("staged", "the staged path from memory", "the direct path", "0.8"),
    Figure("auto", "`auto` on elementwise operators", "the best point of a sweep", "each 0.95"),
    Figure("blocks", "`auto` on `matmul`", "the best point of a sweep", "each 0.95"),
    Figure("memory", "the operands of a large `matmul`", "the memory that it takes besides"),
]


def overview(tables: dict[str, Table]) -> str:
    lines = ["### Overview", "",
             "| Section | What | Against | Cells | Geometric mean | Worst cell | Goal |",
             "|---|---|---|--:|--:|---|---|"]
    for figure in (figure for figure in FIGURES if figure.section in tables):
        rows = [row for row in tables[figure.section].rows if re.match(figure.cells, row.label)]
        if rows:
            mean = statistics.geometric_mean(row.ratio for row in rows)
            worst = min(rows, key=lambda row: row.ratio)
            lines.append(f"| `{figure.section}` | {figure.what} | {figure.against} | {len(rows)} | "
                         f"{mean:.2f} | {worst.ratio:.2f}, {worst.label} | {figure.goal} |")
    return "\n".join([*lines, ""])
