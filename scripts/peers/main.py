"""Times tilebench beside its peers. Prints Markdown tables of ratios, and draws a plot."""

import argparse
import os
import re
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Callable, Iterable

import cells
import sweeps
from dtypes import DTYPES
from overview import overview
from race import Track
from section import Settings, Table

PEERS = {"torch": "PyTorch", "numpy": "NumPy", "compile": "torch.compile", "onnx": "ONNX Runtime"}
BOTH = ("torch", "numpy")
UNITS: dict[str, Callable[[cells.Cell, float], str]] = {
    "GB/s": lambda cell, seconds: f"{cell.traffic() / seconds / 1e9:.1f}",
    "GFLOP/s": lambda cell, seconds: f"{cell.flops() / seconds / 1e9:.1f}",
    "ns": lambda _, seconds: f"{seconds * 1e9:.0f}",
}


def races(title: str, candidates: Callable[[], Iterable[cells.Cell]], rivals: Iterable[str],
          unit: str = "GB/s") -> Callable[[Settings], Table]:
    def section(settings: Settings) -> Table:
        peers = [peer for peer in rivals if peer in (settings.peers or PEERS)]
        names = ["tilebench", *(PEERS[peer] for peer in peers)]
        table = Table(title, [f"{name} {unit}" for name in names], 1)
        chosen = [c for c in candidates() if settings.wants(c.name, c.dtype, c.size)]
        if not chosen or not peers:
            return table
        with Track(chosen, peers, settings) as track:
            for cell in chosen:
                seconds = track.race(cell, settings.rounds)
                figures = [UNITS[unit](cell, seconds[side]) if side in seconds else "none"
                           for side in ("tilebench", *peers)]
                ours = seconds.pop("tilebench")
                if seconds:
                    table.add(f"{cell.name} {cell.dtype} {cell.size}", figures,
                              min(seconds.values()) / ours)
        return table
    return section


def memory(settings: Settings) -> Table:
    table = Table("The operands of a matrix product, against the memory that it takes besides",
                  ["Operands KiB", "Besides KiB"], 10)
    for cell in cells.large_products():
        if settings.wants(cell.name, cell.dtype, cell.size):
            with Track([cell], [], settings) as track:
                besides = track.memory_taken(cell)
            table.add(f"{cell.name} {cell.dtype} {cell.size}",
                      [str(cell.traffic() >> 10), str(besides >> 10)], cell.traffic() / besides)
    return table


RACES = {
    "grid": races("Add, less_equal, nan_to_num and stack, against the faster of PyTorch and "
                  "NumPy", cells.grid, BOTH),
    "maths": races("Other elementwise operators and activations, against the fastest peer",
                   cells.maths, PEERS),
    "rows": races("Row operators, against the fastest peer", cells.rows, PEERS),
    "layouts": races("Add on other layouts and mixed dtypes, against PyTorch", cells.layouts,
                     ["torch"]),
    "small": races("Small calls, against the faster of PyTorch and NumPy", cells.small, BOTH, "ns"),
    "matmul": races("Matrix products, against the faster of PyTorch and NumPy", cells.products,
                    BOTH, "GFLOP/s"),
}
SECTIONS = {
    **RACES, "likwid": sweeps.likwid, "limit": sweeps.limit, "staged": sweeps.staged,
    "auto": sweeps.auto, "roofline": sweeps.roofline, "blocks": sweeps.blocks, "memory": memory,
}
OPS = [*cells.GRID_OPS, *cells.MATHS_OPS, *cells.ROW_OPS, *cells.LAYOUT_OPS, *cells.MATMUL_OPS,
       "stack", "nan_to_num_inplace", "less_equal_select"]
SIZES = [*cells.SIZES, *cells.ROW_SHAPES, *cells.SMALL_SIZES,
         *(size for _, size in cells.PRODUCTS + cells.LARGE_PRODUCTS), "memory"]


def list_of(allowed: Iterable[str]) -> Callable[[str], list[str]]:
    names = {name.lower(): name for name in allowed}

    def parse(text: str) -> list[str]:
        words = [word.strip().lower() for word in text.split(",")]
        for word in words:
            if word not in names:
                raise argparse.ArgumentTypeError(f"'{word}' is none of {' '.join(names.values())}")
        return [names[word] for word in words]
    return parse


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1")
    return int(text)


def parse_arguments(build: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/peers.sh", "%(prog)s [OPTION...]", __doc__)
    filters: dict[str, Iterable[str]] = {"--section": SECTIONS, "--op": OPS, "--dtype": DTYPES,
                                         "--size": SIZES, "--peer": PEERS}
    for flag, allowed in filters.items():
        parser.add_argument(flag, type=list_of(allowed), default=[], metavar="LIST",
                            help="only these, of " + " ".join(allowed))
    parser.add_argument("--threads", type=positive, default=min(2, len(os.sched_getaffinity(0))),
                        metavar="N", help="for each side; NumPy uses them in matmul (%(default)s)")
    parser.add_argument("--rounds", type=positive, default=15, metavar="N",
                        help="turns that each side takes (%(default)s)")
    parser.add_argument("--avx2", action="store_true",
                        help="hold tilebench, PyTorch and NumPy to AVX2, and run only their races")
    parser.add_argument("-o", dest="folder", type=Path, default=build / "peers", metavar="DIR",
                        help="where peers.md and peers.svg go (build/peers)")
    given = parser.parse_args()
    if given.avx2:
        given.section, given.peer = given.section or list(RACES), given.peer or list(BOTH)
        if unheld := {*given.section, *given.peer} - {*RACES, *BOTH}:
            parser.error(f"--avx2 cannot hold {', '.join(sorted(unheld))} to AVX2")
    return given


def describe(settings: Settings) -> str:
    cpu = re.search(r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)",
                    Path("/proc/cpuinfo").read_text())
    name = f"{cpu[3]} (family {cpu[1]}, model {cpu[2]})" if cpu else os.uname().machine
    name += ", held to AVX2" * settings.avx2
    return (f"{name}, {settings.threads} threads; PyTorch "
            f"{version('torch')}, NumPy {version('numpy')}, ONNX Runtime "
            f"{version('onnxruntime')}. Medians of up to "
            f"{settings.rounds} rounds. A ratio above 1 is in tilebench's favour; one in bold "
            "misses its target.\n")


def plot(tables: dict[str, Table], folder: Path) -> None:
    rows = [f"{name}: {row.label}\t{row.ratio}\t{int(row.missed)}\n"
            for name, table in tables.items() for row in table.rows]
    (folder / "peers.tsv").write_text("".join(rows))
    subprocess.run(["gnuplot", Path(__file__).with_name("ratios.gp")], cwd=folder, check=True)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    build = Path(os.environ["BUILD"])
    given = parse_arguments(build)
    settings = Settings(build, given.threads, given.rounds, given.op, given.dtype, given.size,
                        given.peer, given.avx2)
    given.folder.mkdir(parents=True, exist_ok=True)
    page = [describe(settings)]
    print(page[0], flush=True)
    tables = {}
    for name in given.section or SECTIONS:
        table = SECTIONS[name](settings)
        if table.rows:
            tables[name] = table
            page.append(table.markdown())
            print(page[-1], flush=True)
    if not tables:
        print("peers: no workload passes these filters", file=sys.stderr)
        sys.exit(2)
    page.append(overview(tables))
    print(page[-1])
    (given.folder / "peers.md").write_text("\n".join(page))
    plot(tables, given.folder)
    print(f"Wrote peers.md and peers.svg in {given.folder}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
