"""The compiler's flags for code that uses this PyTorch. As a script, it prints one on each line."""
import sysconfig
from pathlib import Path

import torch

HERE = Path(__file__).resolve().parent
INCLUDE_FOLDERS = [str(HERE / "include"), str(HERE / "include/third_party/acl/inc")]


def compile_flags() -> list[str]:
    from torch.utils import cpp_extension  # slow, and needed only for a build

    folders = [*cpp_extension.include_paths(), sysconfig.get_path("include")]
    return ["-fPIC", f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
            *(f"-I{folder}" for folder in INCLUDE_FOLDERS),
            *(f"-isystem{folder}" for folder in folders)]


def link_flags() -> list[str]:
    folder = Path(torch.__file__).parent / "lib"
    return [f"-L{folder}", "-lc10", "-ltorch_cpu", "-ltorch", "-ltorch_python"]


if __name__ == "__main__":
    print(*compile_flags(), *link_flags(), sep="\n")
