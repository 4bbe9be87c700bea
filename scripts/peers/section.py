"""What every section is given, and the table of ratios that it gives back."""

import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Settings:
    build: Path
    threads: int
    rounds: int
    ops: list[str]
    dtypes: list[str]
    sizes: list[str]
    peers: list[str]
    avx2: bool

    def wants(self, op: str, dtype: str, size: str) -> bool:
        filters = ((op, self.ops), (dtype, self.dtypes), (size, self.sizes))
        return all(not chosen or value in chosen for value, chosen in filters)


@dataclass
class Row:
    label: str
    figures: list[str]
    ratio: float
    missed: bool


@dataclass
class Table:
    title: str
    columns: list[str]
    floor: float  # the ratio that a row should reach, unless it has its own
    rows: list[Row] = field(default_factory=list)

    def add(self, label: str, figures: list[str], ratio: float, floor: float = 0) -> None:
        self.rows.append(Row(label, figures, ratio, ratio < (floor or self.floor)))
        if sys.stderr.isatty():
            print(f"\r\033[K{label}: {ratio:.2f}\r", end="", file=sys.stderr)

    def mean(self) -> float:
        return statistics.geometric_mean(row.ratio for row in self.rows)

    def markdown(self) -> str:
        cells = [["Workload", *self.columns, "Ratio"]]
        for row in self.rows:
            mark = "**" if row.missed else ""
            cells.append([row.label, *row.figures, f"{mark}{row.ratio:.2f}{mark}"])
        widths = [max(map(len, column)) for column in zip(*cells)]
        cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines = [f"| {label:{widths[0]}} | {' | '.join(map(str.rjust, rest, widths[1:]))} |"
                 for label, *rest in cells]
        ratios = [row.ratio for row in self.rows]
        summary = (f"Geometric mean {self.mean():.2f}, lowest "
                   f"{min(ratios):.2f}; {sum(not row.missed for row in self.rows)} of "
                   f"{len(ratios)} meet the target of {self.floor:.2f}.")
        return "\n".join([f"### {self.title}", "", *lines, "", summary, ""])
