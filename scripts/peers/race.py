"""Times the sides in turns, each in a process of its own.

A side is stopped except while it answers a request, so that its idle threads cannot spin beside
another's timing. Requests and replies are lines of JSON:

    {"load": CELL}             copy the inputs from the shared image into huge pages of your own,
                               and list your idioms for this cell
    {"idiom": I}               call once on a poisoned output, and give the seconds; a peer gives
                               null if its output differs from the one that we left in the image
    {"idiom": I, "calls": N}   give the seconds per call over N calls
"""

import ctypes
import json
import math
import mmap
import os
import random
import re
import signal
import statistics
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cells import Cell, fill_inputs
from section import Settings

SAMPLE_SECONDS = 0.002
# The other sides have emptied the caches, which a call that is longer than this does not notice.
WARM_UP_BELOW = 0.01
# A side that has used up its seconds on a cell sits out the rounds after the first few.
BUDGET_SECONDS, FEWEST_ROUNDS = 0.06, 3
HELD_TO_AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2",
                "ONEDNN_MAX_CPU_ISA": "AVX2", "OPENBLAS_CORETYPE": "Haswell",
                "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}


def environment(side: str, settings: Settings) -> dict[str, str]:
    """Pinned threads, and an allocator that keeps its memory, as the peers' guides advise."""
    threads, build = settings.threads, settings.build
    cpus = sorted(os.sched_getaffinity(0))[:threads]
    team = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads),
            "OMP_PROC_BIND": "close", "OMP_PLACES": "cores"}
    own_pool = {"OMP_NUM_THREADS": "1", "PEER_CPUS": " ".join(map(str, cpus))}
    memory = {"GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000:"
                                "glibc.malloc.hugetlb=1"}
    compiler = {"TORCHINDUCTOR_CACHE_DIR": str(build / "peers/inductor"),
                "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    sleef = Path(sys.prefix, "lib/libsleef.so")
    if side == "compile" and sleef.exists():  # conda-forge's PyTorch leaves it out of its kernels
        compiler.update(LD_PRELOAD=str(sleef), CPATH=str(Path(sys.prefix, "include")))
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("OMP_", "OPENBLAS_"))}
    return {**compiler, **inherited, **(own_pool if side == "onnx" else team),
            **({} if side == "tilebench" else memory), **(HELD_TO_AVX2 if settings.avx2 else {})}


class Side:
    def __init__(self, name: str, image: int, size: int, settings: Settings):
        self.name = name
        python = name == "numpy" and os.environ.get("PEERS_NUMPY_PYTHON") or sys.executable
        ours = settings.build / "peers" / ("ours-avx2" if settings.avx2 else "ours")
        command = [str(ours)] if name == "tilebench" else \
            [python, str(Path(__file__).with_name("peer.py")), name]
        self.process = subprocess.Popen(
            [*command, str(image), str(size)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            pass_fds=[image], env=environment(name, settings), text=True)
        self.process.send_signal(signal.SIGSTOP)

    def ask(self, *requests: dict[str, Any]) -> Any:
        """Gives the reply to the last request."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.writelines(json.dumps(request) + "\n" for request in requests)
        self.process.stdin.flush()
        self.process.send_signal(signal.SIGCONT)
        reply = [self.process.stdout.readline() for _ in requests][-1]
        if not reply:
            sys.exit(f"peers: the {self.name} side ended with status {self.process.wait()}")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(reply)

    def resident_bytes(self) -> int:
        """Of its own memory, which leaves out the shared image."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) << 10


@dataclass
class Runner:
    """One side with one of its idioms."""
    side: Side
    idiom: str
    estimate: float
    samples: list[float] = field(default_factory=list)

    def time(self) -> float:
        calls = math.ceil(SAMPLE_SECONDS / self.estimate)
        timed: dict[str, Any] = {"idiom": self.idiom, "calls": calls}
        warm_up = [{**timed, "calls": calls // 4 + 1}] if self.estimate < WARM_UP_BELOW else []
        self.estimate = float(self.side.ask(*warm_up, timed))
        return self.estimate

    def trial(self) -> float:
        short = self.estimate < 5 * SAMPLE_SECONDS
        return min(self.time() for _ in range(3)) if short else self.estimate


def qualify(side: Side, idiom: str, cell: Cell) -> Runner:
    seconds = side.ask({"idiom": idiom})
    if seconds is None:
        sys.exit(f"peers: {cell.name} {cell.dtype} {cell.size}: "
                 f"tilebench's output differs from that of `{idiom}`")
    runner = Runner(side, idiom, seconds)
    if seconds < SAMPLE_SECONDS:  # a first call this short is mostly start-up
        runner.time()
    return runner


class Track(ExitStack):
    """Our side and the peers', with room for the largest of some cells."""

    def __init__(self, cells: list[Cell], peers: list[str], settings: Settings):
        super().__init__()
        size = max(cell.describe()["end"] for cell in cells)
        image = ctypes.CDLL(None).memfd_create(b"image", 0)  # not every Python's os has it
        self.callback(os.close, image)
        os.ftruncate(image, size)
        self.image = np.frombuffer(mmap.mmap(image, size), np.uint8)
        self.sides = []
        for name in ("tilebench", *peers):
            self.sides.append(Side(name, image, size, settings))
            self.enter_context(self.sides[-1].process)
            self.callback(self.sides[-1].process.kill)

    def memory_taken(self, cell: Cell) -> int:
        """By our side's first call, the start of its threads included."""
        ours, described = self.sides[0], cell.describe()
        fill_inputs(self.image, described)
        [idiom] = ours.ask({"load": {**described, "out_start": described["end"]}})
        before = ours.resident_bytes()  # the output has been copied too, so it counts here
        ours.ask({"idiom": idiom})
        return ours.resident_bytes() - before

    def race(self, cell: Cell, rounds: int) -> dict[str, float]:
        """The median seconds per call of each side that can run the cell."""
        described = cell.describe()
        fill_inputs(self.image, described)
        runners = []
        for side in self.sides:
            entries = [qualify(side, idiom, cell) for idiom in side.ask({"load": described})]
            runners += [min(entries, key=Runner.trial)] if len(entries) > 1 else entries
        order = random.Random(0)
        for done in range(rounds):
            for runner in order.sample(runners, len(runners)):
                if done < FEWEST_ROUNDS or sum(runner.samples) < BUDGET_SECONDS:
                    runner.samples.append(runner.time())
        return {runner.side.name: statistics.median(runner.samples) for runner in runners}
