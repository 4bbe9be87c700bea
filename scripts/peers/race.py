"""Times the sides in turns, each in a process of its own.

A side is stopped except while it answers a request, so that its idle threads cannot spin beside
another's timing. Requests and replies are lines of JSON:

    {"load": CELL}             copy the inputs from the shared image into huge pages of your own,
                               and list your idioms for this cell
    {"idiom": I}               call once on a poisoned output, and give the seconds; a peer gives
                               null if any bit differs from the output that we left in the image
    {"idiom": I, "calls": N}   give the seconds per call over N calls
"""

import ctypes
import json
import math
import mmap
import os
import random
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

SAMPLE_SECONDS = 0.01
HOPELESS = 2.0  # an idiom this many times slower than its rivals' best is timed only once


class Side:
    def __init__(self, name: str, command: list[str], image: int, size: int, threads: int):
        self.name = name
        team = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads),
                "OMP_PROC_BIND": "close", "OMP_PLACES": "cores"}
        self.process = subprocess.Popen(
            [*command, str(image), str(size)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            pass_fds=[image], env={**os.environ, **team}, text=True)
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


@dataclass
class Runner:
    """One side with one of its idioms."""
    side: Side
    idiom: str
    estimate: float
    samples: list[float] = field(default_factory=list)

    def time(self) -> float:
        calls = math.ceil(SAMPLE_SECONDS / self.estimate)
        timed = {"idiom": self.idiom, "calls": calls}
        warm_up = [{**timed, "calls": calls // 4 + 1}] if calls > 1 else []
        self.estimate = self.side.ask(*warm_up, timed)
        return self.estimate

    def seconds(self) -> float:
        return statistics.median(self.samples or [self.estimate])


class Track(ExitStack):
    """The three sides, with room for the largest of some cells."""

    def __init__(self, cells: list[Cell], build: Path, threads: int):
        super().__init__()
        size = max(cell.describe()["end"] for cell in cells)
        image = ctypes.CDLL(None).memfd_create(b"image", 0)  # not every Python's os has it
        self.callback(os.close, image)
        os.ftruncate(image, size)
        self.image = np.frombuffer(mmap.mmap(image, size), np.uint8)
        peer = [sys.executable, str(Path(__file__).with_name("peer.py"))]
        commands = {"tilebench": [str(build / "peers/ours")],
                    "torch": [*peer, "torch"], "numpy": [*peer, "numpy"]}
        self.sides = []
        for name, command in commands.items():
            self.sides.append(Side(name, command, image, size, threads))
            self.enter_context(self.sides[-1].process)
            self.callback(self.sides[-1].process.kill)

    def qualify(self, cell: Cell) -> list[Runner]:
        described = cell.describe()
        fill_inputs(self.image, described)
        runners = []
        for side in self.sides:
            for idiom in side.ask({"load": described}):
                seconds = side.ask({"idiom": idiom})
                if seconds is None:
                    sys.exit(f"peers: {cell.name} {cell.dtype} {cell.size}: "
                             f"tilebench's output differs from that of `{idiom}`")
                runners.append(Runner(side, idiom, seconds))
                if seconds < 10 * SAMPLE_SECONDS:  # a first call this short is mostly start-up
                    runners[-1].time()
        return runners

    def race(self, cell: Cell, rivals: tuple[str, ...], rounds: int) -> dict[str, float]:
        """Each side's median seconds per call, with its best idiom."""
        runners = self.qualify(cell)
        best = min(r.estimate for r in runners if r.side.name in rivals)
        field = [r for r in runners if r is runners[0] or r.estimate < HOPELESS * best]
        order = random.Random(0)
        for _ in range(rounds):
            for runner in order.sample(field, len(field)):
                runner.samples.append(runner.time())
        return {r.side.name: r.seconds() for r in sorted(runners, key=Runner.seconds, reverse=True)}
