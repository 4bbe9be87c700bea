"""fault_page.py PAGE PROJECT: puts the examples of docs/faults.md into the project Shown.

Prints a line for each faulty example: its operator, its number, its fault's name and its message,
between tabs. Example 0 of each operator is its sound source.
"""
import re
import sys
from pathlib import Path

page, project = Path(sys.argv[1]).read_text(), Path(sys.argv[2]).resolve()

sound = {name: re.sub(r"(?m)^ ?\d+  ", "", code)
         for name, code in re.findall(r"```cpp\n// (\w+)\.cpp\n(.*?)```", page, re.S)}
examples = [sound]
pattern = r"### ([\w-]+)\n.*?```diff\n(.*?)```\s*```text\n(.*?)\n"
for fault, diff, message in re.findall(pattern, page, re.S):
    faulty = "".join(line[1:] + "\n" for line in diff.splitlines() if line[0] != "+")
    mended = "".join(line[1:] + "\n" for line in diff.splitlines() if line[0] != "-")
    [name] = [name for name, code in sound.items() if code.count(mended) == 1]
    print(name.removesuffix("_host"), len(examples), fault, message, sep="\t")
    examples.append({name: sound[name].replace(mended, faulty)})

for name in sound:
    path = project / ("op_host" if name.endswith("_host") else "op_kernel") / name
    cases = [f'{f"case {i}" if i else "default"}: {{\n#line 1 "{path}.cpp"\n{e[name]}}} break;\n'
             for i, e in enumerate(examples) if name in e]
    path.with_suffix(".inc").write_text(f"switch (example) {{\n{''.join(cases)}}}\n")
