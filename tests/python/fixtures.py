"""The operators in tests/e2e/fixtures/ascendc."""
import re
from pathlib import Path

PROJECTS = Path(__file__).resolve().parent.parent / "e2e/fixtures/ascendc"
SEVERAL = PROJECTS / "Several"
TWICE = SEVERAL / "op_kernel/twice.cpp"
FAULTS = {name: number for number, name in
          enumerate(re.findall(r"^    ([A-Z_]+),?$", (SEVERAL / "faults.h").read_text(), re.M))}


def marked_line(source, mark):
    lines = source.read_text().splitlines()
    return next(i for i, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
