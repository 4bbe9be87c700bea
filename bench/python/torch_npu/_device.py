"""Builds device.cpp against the PyTorch in use, once, and loads it."""
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

from . import flags

SOURCE = flags.HERE / "device.cpp"
OLDEST_PYTORCH = "2.6"


def build(library: Path, toolkit: str) -> None:
    print(f"tilebench: building the npu device for PyTorch {torch.__version__}, once",
          file=sys.stderr)
    library.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        built = Path(scratch, library.name)
        compiler = subprocess.run(
            [*shlex.split(os.environ.get("CXX") or "c++"), "-std=c++17", "-shared", "-o", built,
             f"-I{toolkit}/include", *flags.compile_flags(), SOURCE, *flags.link_flags(),
             f"-L{toolkit}/lib64", "-lascendcl"], stderr=subprocess.PIPE, text=True)
        if compiler.returncode:
            raise ImportError(f"cannot build the npu device:\n{compiler.stderr}")
        built.replace(library)


def load() -> None:
    toolkit, cache = os.environ.get("ASCEND_HOME_PATH"), os.environ.get("TILEBENCH_CACHE")
    if not toolkit or not cache:
        raise ImportError("this torch_npu is tilebench's: run the command under 'tilebench exec'")
    if torch.__version__ < OLDEST_PYTORCH:  # PyTorch compares its version by number
        raise ImportError(f"tilebench needs PyTorch {OLDEST_PYTORCH} or later, "
                          f"and this is {torch.__version__}")
    pytorch = f"{torch.__file__} {torch.__version__} {torch.version.git_version}"
    key = hashlib.sha256(SOURCE.read_bytes() + pytorch.encode()).hexdigest()[:16]
    library = Path(cache, f"torch-npu-{key}.so")
    if not library.exists():
        build(library, toolkit)
    torch.ops.load_library(library)
