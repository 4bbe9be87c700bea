"""An extension for setuptools, with the stand-in's headers and the toolkit's library."""
from typing import Any

from torch.utils.cpp_extension import CppExtension

from .. import flags


def NpuExtension(name: str, sources: list[str], *arguments: Any, **keywords: Any) -> Any:
    extension = CppExtension(name, sources, *arguments, **keywords)
    extension.include_dirs += flags.INCLUDE_FOLDERS
    extension.library_dirs.append(str(flags.HERE / "lib"))
    extension.libraries.append("torch_npu")
    return extension
