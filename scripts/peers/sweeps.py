"""The sections that `tilebench sweep` measures: against likwid-bench, the limit and itself."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterable, Iterator

from cells import MATHS_OPS, ROW_OPS
from dtypes import DTYPES
from section import Settings, Table

Point = dict[str, Any]
AUTO = {"policy": "auto", "tile": "auto"}
# Rotating through copies keeps small operands, which are quick to verify, out of the caches.
# A sample is then a few short calls, so these take more rounds.
FROM_MEMORY = {"cache": "cold", "policy": "auto", "min-time": "1ms", "repetitions": 31}
COLD_OPERAND_BYTES = 4 << 20
PLAIN_OPS = ("add", "nan_to_num", "nan_to_num_inplace", "less_equal", "less_equal_select", "stack")
WITH_ARITHMETIC_ROOF = ("exp", "gelu", "swiglu", "softmax")
# An operator, the arrays that it touches, and the kernel with the same reads and writes.
LIKWID_KERNELS = [("add", 3, "stream_mem_avx"), ("nan_to_num", 2, "copy_mem_avx"),
                  ("nan_to_num_inplace", 1, "update_avx")]
LIKWID_MEGABYTES, LIKWID_TURNS = 300, 3
AUTO_WORKLOADS = [
    ("add", "f32", "1000", "direct"), ("add", "f16", "100003", "direct"),
    ("less_equal", "f32", "1M", "direct"), ("stack", "i8", "300007", "direct"),
    ("nan_to_num", "f32", "10000019", "direct"), ("add", "f32", "16K", "staged"),
    ("less_equal", "f16", "300007", "staged"), ("nan_to_num", "bf16", "1M", "staged"),
    ("stack", "f32", "50021", "staged"), ("add", "f32", "6000011", "staged"),
]
# None of these was used to tune the kernel or `auto`. Each is a shape and a layout.
LARGE_PRODUCTS = [("1800x1500+1500x1700", "contiguous"), ("1280x1792+1792x1408", "transposed")]
DECODE_PRODUCTS = [(f"{m}x3584+3584x6144", layout) for m in (1, 4, 8)
                   for layout in ("contiguous", "transposed")]
SWEPT_PRODUCTS = [("640x900+900x700", "contiguous"), ("3000x320+320x160", "contiguous"),
                  ("40x1536+1536x1792", "transposed"), ("150x1280+1280x1100", "transposed")]


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"peers: `{' '.join(done.args)}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def sweep(settings: Settings, **axes: object) -> list[Point]:
    """The feasible points. A wrong result ends the program."""
    flags: dict[str, object] = {"cores": settings.threads, "repetitions": settings.rounds, **axes}
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run.jsonl")
        output_of(settings.build / "tilebench", "sweep", "-o", run,
                  *(f"--{flag}={value}" for flag, value in flags.items()))
        records = map(json.loads, run.read_text().splitlines())
        return [record for record in records if record.get("status") == "ok"]


def fastest(points: list[Point], **fields: object) -> Point:
    return max((p for p in points if fields.items() <= p.items()), key=lambda p: float(p["gbps"]))


def speedup(point: Point, rival_samples: list[float]) -> float:
    """The median ratio between samples of the same round."""
    return float(statistics.median(r / s for r, s in zip(rival_samples, point["samples_s"])))


def wanted(settings: Settings, ops: Iterable[str],
           dtypes: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Any dtype that the filter names, or else these."""
    listed = output_of(settings.build / "tilebench", "list", "ops").splitlines()[1:]
    takes = {line.split()[0]: re.split("  +", line.strip())[-1].split() for line in listed}
    return ((op, dtype) for op in ops for dtype in settings.dtypes or dtypes
            if dtype in takes[op] and settings.wants(op, dtype, "memory"))


def cold_workload(op: str, dtype: str) -> dict[str, object]:
    elements = COLD_OPERAND_BYTES // DTYPES[dtype].size
    shape = f"{elements // 4096}x4096" if op in (*ROW_OPS, "swiglu") else elements
    cast = {"out-dtype": "f16" if dtype == "f32" else "f32"} if op == "cast" else {}
    return {"op": op, "dtype": dtype, "shape": shape, **cast, **FROM_MEMORY}


def likwid_gbps(kernel: str, threads: int) -> float:
    text = output_of("likwid-bench", "-t", kernel, "-w", f"N:{LIKWID_MEGABYTES}MB:{threads}",
                     "-i", 15)
    return float(re.findall(r"MByte/s:\s*(\S+)", text)[0]) / 1e3


def likwid(settings: Settings) -> Table:
    table = Table("f32 from memory, against likwid-bench", ["tilebench GB/s", "likwid GB/s"], 0.95)
    for op, arrays, kernel in LIKWID_KERNELS:
        if not settings.wants(op, "f32", "memory"):
            continue
        if not shutil.which("likwid-bench"):
            sys.exit("peers: the likwid section needs likwid-bench, from Debian's likwid")
        turns = [(sweep(settings, op=op, dtype="f32", shape=LIKWID_MEGABYTES * 250_000 // arrays,
                        path="direct", **AUTO)[0], likwid_gbps(kernel, settings.threads))
                 for _ in range(LIKWID_TURNS)]
        theirs = statistics.median(gbps for _, gbps in turns)
        rows = [("add", "gbps", 0.9)] * (op == "add") + [(f"{op}'s limit", "limit_gbps", 0.95)]
        for name, figure, floor in rows:
            ours = statistics.median(point[figure] for point, _ in turns)
            table.add(f"{name} / {kernel}", [f"{ours:.1f}", f"{theirs:.1f}"], ours / theirs, floor)
    return table


def limit(settings: Settings) -> Table:
    table = Table("The direct path from memory, against its roofline",
                  ["Stores", "Direct GB/s", "Memory GB/s", "Roof GB/s"], 0.85)
    for op, dtype in wanted(settings, (*PLAIN_OPS, *MATHS_OPS, *ROW_OPS), ["f32"]):
        best = fastest(sweep(settings, **cold_workload(op, dtype), path="direct", tile="auto",
                             store="cached,streaming"))
        rate = best["gbps"]
        memory = rate / speedup(best, best["limit_samples_s"])
        roof = min(memory, best["limit_gbps"]) if op in WITH_ARITHMETIC_ROOF else memory
        table.add(f"{op} {dtype}", [best["store"], *(f"{x:.1f}" for x in (rate, memory, roof))],
                  rate / roof)
    return table


def staged(settings: Settings) -> Table:
    table = Table("The staged path from memory at its best tile, against the direct path",
                  ["Tile bytes", "Staged GB/s", "Direct GB/s"], 0.8)
    for op, dtype in wanted(settings, PLAIN_OPS, ["f32", "f16", "i8"]):
        points = sweep(settings, **cold_workload(op, dtype), path="staged,direct",
                       tile="1K,4K,auto")
        best, direct = fastest(points, path="staged"), fastest(points, path="direct")
        table.add(f"{op} {dtype}", [str(best["tile_bytes"]), f"{best['gbps']:.1f}",
                                    f"{direct['gbps']:.1f}"], speedup(best, direct["samples_s"]))
    return table


def auto(settings: Settings) -> Table:
    table = Table("auto, against the best point of an exhaustive sweep",
                  ["Best point", "auto GB/s", "Best GB/s"], 0.95)
    for op, dtype, shape, path in AUTO_WORKLOADS:
        if not settings.wants(op, dtype, shape):
            continue
        workload = {"op": op, "dtype": dtype, "shape": shape, "path": path}
        best = fastest(sweep(settings, **workload, tile="1K,2K,4K,8K,16K,64K,max", repetitions=7,
                             cores=f"1..{settings.threads}:1", store="cached,streaming"))
        # The best of many is biased upward, so it meets auto in fresh rounds.
        theirs = {field: best[field] for field in ("policy", "tile", "cores", "store_choice")}
        ours = {**AUTO, "cores": settings.threads, "store_choice": "auto"}
        both = {field.removesuffix("_choice"): f"{ours[field]},{theirs[field]}" for field in ours}
        final = sweep(settings, **workload, **both, repetitions=2 * settings.rounds + 1)
        chosen, best = fastest(final, **ours), fastest(final, **theirs)
        table.add(f"{op} {dtype} {shape} {path}",
                  ["{policy}, tile {tile}, cores {cores}, {store}".format(**best),
                   f"{chosen['gbps']:.1f}", f"{best['gbps']:.1f}"],
                  speedup(chosen, best["samples_s"]))
    return table


def roofline(settings: Settings) -> Table:
    table = Table("Matrix products, against the lower of the arithmetic and memory roofs",
                  ["GFLOP/s", "Peak GFLOP/s", "Roof GFLOP/s"], 0.9)
    for _, dtype in wanted(settings, ["matmul"], ["f32"]):
        for shape, layout in LARGE_PRODUCTS + DECODE_PRODUCTS:
            for point in sweep(settings, op="matmul", dtype=dtype, shape=shape, layout=layout,
                               block="auto", **AUTO):
                rate, peak = point["gflops"], point["peak_gflops"]
                roof = min(peak, rate / speedup(point, point["limit_samples_s"]))
                table.add(f"{dtype} {shape} {layout}", [f"{x:.1f}" for x in (rate, peak, roof)],
                          rate / roof)
    return table


def blocks(settings: Settings) -> Table:
    table = Table("auto for matrix products, against the best point of a sweep",
                  ["Best point", "auto GFLOP/s", "Best GFLOP/s"], 0.95)
    sizes = ",".join(f"{m}x{n}x{k}" for m in (96, 4096) for n in (64, 256, 1024)
                     for k in (128, 512, 2048))
    for _, dtype in wanted(settings, ["matmul"], ["f32"]):
        for shape, layout in SWEPT_PRODUCTS:
            workload = {"op": "matmul", "dtype": dtype, "shape": shape, "layout": layout, **AUTO}
            best = fastest(sweep(settings, **workload, block=f"auto,{sizes}", repetitions=5,
                                 grid=f"1x{settings.threads},{settings.threads}x1",
                                 **{"min-time": "2ms"}))
            ours = {"block": "auto", "grid": "auto"}
            theirs = {field: best[field] for field in ours}
            final = sweep(settings, **workload, repetitions=2 * settings.rounds + 1,
                          **{field: f"auto,{theirs[field]}" for field in ours})
            chosen, best = fastest(final, **ours), fastest(final, **theirs)
            table.add(f"{dtype} {shape} {layout}",
                      ["block {block}, grid {grid}".format(**best),
                       f"{chosen['gflops']:.1f}", f"{best['gflops']:.1f}"],
                      speedup(chosen, best["samples_s"]))
    return table
