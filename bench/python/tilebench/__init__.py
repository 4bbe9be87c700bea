"""Calls Ascend C operators on NumPy arrays or CPU tensors, and checks every launch.

    blend = tilebench.load("Blend", target="ascend910b2")
    y = blend(a, b, weight=0.25)
"""
import os
from typing import Any, Optional, Union

from ._server import Error, Fault, Server
from ._values import Empty, Request, make_output

__all__ = ["Empty", "Error", "Fault", "Operator", "load"]


class Operator:
    """One operator of a project. `load` makes it."""

    def __init__(self, server: Server) -> None:
        self._server = server

    def __call__(self, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
        """Takes the inputs and then the attributes, in the prototype's order or by its names.

        Returns the output, or a tuple of several. `out` has, for each output, an array that the
        kernel starts from and writes to, an `Empty`, or None to leave it to shape inference.
        """
        given = [] if out is None else list(out) if isinstance(out, (list, tuple)) else [out]
        request = Request(arguments, keywords, given)
        outputs = [
            make_output(header, data, given[i] if i < len(given) else None, request.has_torch)
            for i, (header, data) in enumerate(self._server.call(request.header, request.data))]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


def load(path: Union[str, "os.PathLike[str]"], target: Optional[str] = None, *,
         op: Optional[str] = None, cxxflags: Optional[str] = None,
         time_limit: Optional[float] = None) -> Operator:
    """Builds the project in a folder. The other arguments are as the command's flags."""
    flags = {"ascendc": os.fspath(path), "target": target, "op": op, "cxxflags": cxxflags,
             "time-limit": time_limit}
    return Operator(
        Server([f"--{flag}={value}" for flag, value in flags.items() if value is not None]))
