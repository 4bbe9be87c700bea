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

    def wants(self, op: str, dtype: str, size: str) -> bool:
        filters = ((op, self.ops), (dtype, self.dtypes), (size, self.sizes))
        return all(not chosen or value in chosen for value, chosen in filters)


@dataclass
class Row:
    label: str
    figures: list[str]
    ratio: float


@dataclass
class Table:
    title: str
    columns: list[str]
    floor: float  # the ratio that each row should reach
    rows: list[Row] = field(default_factory=list)

    def add(self, label: str, figures: list[str], ratio: float) -> None:
        self.rows.append(Row(label, figures, ratio))
        if sys.stderr.isatty():
            print(f"\r\033[K{label}: {ratio:.2f}\r", end="", file=sys.stderr)

    def markdown(self) -> str:
        cells = [["Workload", *self.columns, "Ratio"]]
        for row in self.rows:
            mark = "**" if row.ratio < self.floor else ""
            cells.append([row.label, *row.figures, f"{mark}{row.ratio:.2f}{mark}"])
        widths = [max(map(len, column)) for column in zip(*cells)]
        cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines = [f"| {label:{widths[0]}} | {' | '.join(map(str.rjust, rest, widths[1:]))} |"
                 for label, *rest in cells]
        ratios = [row.ratio for row in self.rows]
        summary = (f"Geometric mean {statistics.geometric_mean(ratios):.2f}, lowest "
                   f"{min(ratios):.2f}; {sum(r >= self.floor for r in ratios)} of {len(ratios)} "
                   f"reach {self.floor:.2f}.")
        return "\n".join([f"### {self.title}", "", *lines, "", summary, ""])
