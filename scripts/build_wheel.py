"""pip's build backend. It needs no other package, so installing works with no network.

The stand-in for torch_npu is left out, so that it never hides the real one.
"""
import base64
import hashlib
import re
import zipfile
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text("utf-8"), re.M)[0]
METADATA = f"""Metadata-Version: 2.1
Name: tilebench
Version: {VERSION}
Summary: Call Ascend C operators on arrays, with every launch checked, and with no NPU
Requires-Python: >=3.9
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: tilebench\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: Optional[str] = None) -> str:
    package, about = ROOT / "bench/python/tilebench", f"tilebench-{VERSION}.dist-info"
    files = {f"tilebench/{path.name}": path.read_bytes()
             for path in sorted([*package.glob("*.py"), package / "py.typed"])}
    files[f"{about}/METADATA"] = METADATA.encode()
    files[f"{about}/WHEEL"] = WHEEL.encode()
    records = [record(name, content) for name, content in files.items()]
    files[f"{about}/RECORD"] = "".join([*records, f"{about}/RECORD,,\n"]).encode()
    wheel_name = f"tilebench-{VERSION}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return wheel_name
