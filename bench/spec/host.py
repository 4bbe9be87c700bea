"""Evaluates a spec for the command: see docs/spec.md, and python.c for the other end.

Each request and each reply is a line of JSON on descriptor 3. Tensors lie in the file on
descriptor 4, at the offsets that those lines give. NumPy is loaded at the first tensor.
"""
import sys

del sys.path[0]  # the working folder, whose files must not stand in for Python's own

import contextlib  # noqa: E402
import faulthandler  # noqa: E402
import functools  # noqa: E402
import importlib.util  # noqa: E402
import inspect  # noqa: E402
import json  # noqa: E402
import math  # noqa: E402
import mmap  # noqa: E402
import os  # noqa: E402
import signal  # noqa: E402
import time  # noqa: E402
import traceback  # noqa: E402
import types  # noqa: E402
import warnings  # noqa: E402
from typing import Any, Callable, Dict, List, Optional  # noqa: E402

Json = Dict[str, Any]
Shapes = List[Optional[List[int]]]
SOCKET, MEMORY, MOST_DIMENSIONS = 3, 4, 8
SYSTEM_PYTHON = "/usr/bin/python3"
DTYPES = {
    "f16": "float16", "bf16": "uint16", "f32": "float32", "f64": "float64", "bool": "bool",
    "i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64", "c64": "complex64",
    "u8": "uint8", "u16": "uint16", "u32": "uint32", "u64": "uint64", "c128": "complex128",
}
WIDEST = {"b": "i64", "i": "i64", "u": "u64", "f": "f64", "c": "c128"}
np: Any = None


class Broken(Exception):
    """The spec breaks a rule of docs/spec.md."""


class Memory:
    """The shared file. It only grows."""

    def __init__(self) -> None:
        self.map = mmap.mmap(MEMORY, 0)
        self.used = 0

    def array(self, dtype: str, shape: List[int], offset: int) -> Any:
        self.used = max(self.used, offset + math.prod(shape) * np.dtype(DTYPES[dtype]).itemsize)
        if self.used > len(self.map):
            os.ftruncate(MEMORY, max(self.used, os.fstat(MEMORY).st_size))
            self.map = mmap.mmap(MEMORY, 0)
        return np.ndarray(shape, DTYPES[dtype], self.map, offset)

    def read(self, tensor: Json) -> Any:
        """A copy, which the spec may change."""
        array = self.array(tensor["dtype"], tensor["shape"], tensor["offset"])
        if tensor["dtype"] == "bf16":
            array = (array.astype("uint32") << 16).view("float32")
        return np.array(array, {"f": "float64", "c": "complex128"}.get(array.dtype.kind))

    def write(self, array: Any) -> Json:
        dtype, offset = WIDEST[array.dtype.kind], -(-self.used // 64) * 64
        self.array(dtype, array.shape, offset)[...] = array
        return {"dtype": dtype, "shape": array.shape, "offset": offset}


@functools.lru_cache(maxsize=None)
def load(path: str) -> types.ModuleType:
    module = sys.modules["spec"] = types.ModuleType("spec")
    module.__file__ = path
    sys.path.append(os.path.dirname(os.path.abspath(path)))
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec")
    try:
        exec(code, module.__dict__)
    except (ValueError, AssertionError) as error:  # no call is to blame yet
        show_traceback(error)
        raise Broken(f"it raises {type(error).__name__}") from None
    return module


def show_traceback(error: BaseException) -> None:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def as_text(value: Any) -> str:
    """As --attr takes it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(as_text, value)) + "]"
    if not isinstance(value, (str, int, float)):
        raise Broken(f"attrs holds {value!r}, which is no number, text or list")
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_list(value: Any) -> List[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, (list, tuple, range)) else [value]


def describe(request: Json) -> Json:
    names = vars(load(request["path"]))
    shapes, attrs, ranges = as_list(names.get("shapes", [])), {}, {}
    if not all(isinstance(shape, str) for shape in shapes):
        raise Broken("shapes must be a text such as 'MxN+N', or a list of such texts")
    for name in "attrs", "ranges":
        if not isinstance(names.get(name, {}), dict):
            raise Broken(f"{name} must be a dict")
    for name in "reference", "data":
        if name in names and not callable(names[name]):
            raise Broken(f"{name} must be a function")
    for name, given in names.get("attrs", {}).items():
        values = as_list(given)
        if name in request["lists"] and not any(isinstance(v, (list, tuple)) for v in values):
            values = [values]
        attrs[str(name)] = [as_text(value) for value in values]
    for name, given in names.get("ranges", {}).items():
        try:
            low, high = map(float, given)
        except (TypeError, ValueError):
            low = high = math.nan
        if not low <= high:
            raise Broken(f"the range of {name} is {given!r}, and must be (low, high)")
        ranges[str(name)] = [max(low, -1e300), min(high, 1e300)]
    takes = [p.name.rstrip("_") for p in parameters(names.get("reference", lambda: None))]
    return {"shapes": shapes, "attrs": attrs, "ranges": ranges, "takes": takes,
            "reference": "reference" in names, "data": "data" in names}


@functools.lru_cache(maxsize=None)
def parameters(function: Callable[..., Any]) -> List[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def call(function: Callable[..., Any], what: str, offered: Json, first: List[Any]) -> Any:
    """Gives the function those of the offered values that it names; `lambda_` names `lambda`."""
    positional, named, rest = list(first), {}, dict(offered)
    for p in parameters(function)[len(first):]:
        spellings = p.name, p.name.rstrip("_"), p.name.upper() if len(p.name) == 1 else ""
        name = next((s for s in spellings if s in offered), None)
        if p.kind == p.VAR_KEYWORD:
            named.update(rest)
        elif name is not None:
            rest.pop(name, None)
            if p.kind == p.POSITIONAL_ONLY:
                positional.append(offered[name])
            elif offered[name] is not None or p.default is p.empty:
                named[p.name] = offered[name]
        elif p.kind != p.VAR_POSITIONAL and p.default is p.empty:
            raise Broken(f"{what}() takes '{p.name}', which is none of {', '.join(offered)}")
    return function(*positional, **named)


def call_as_msopst(request: Json, inputs: List[Any]) -> Any:
    """Its functions read x["value"] and x["shape"], and take the outputs' descriptions too."""
    class Described(np.ndarray):  # type: ignore[misc]
        facts: Json = {}

        def get(self, key: str, default: Any = None) -> Any:
            return self.facts.get(key, default)

        def __getitem__(self, key: Any) -> Any:
            return self.facts[key] if isinstance(key, str) else np.asarray(self)[key]

    function = vars(load(request["path"])).get(request["function"])
    if not callable(function):
        raise Broken(f"it has no function {request['function']}")
    tensors = []
    for value, tensor in zip(inputs, request["tensors"]):
        tensors.append(value.view(Described))
        tensors[-1].facts = describe_for_msopst(tensor, value)
    tensors += [describe_for_msopst(tensor, None) for tensor in request["results"]]
    offered = dict(zip(request["inputs"] + request["outputs"], tensors), **request["attrs"])
    unnamed = [p.name for p in parameters(function) if p.name not in request["attrs"]]
    if not any(name in offered for name in unnamed):
        offered.update(zip(unnamed, tensors))
    offered.pop("", None)
    return call(function, request["function"], offered, [])


def describe_for_msopst(tensor: Json, value: Any) -> Json:
    dtype = "float32" if tensor["dtype"] == "bf16" else DTYPES[tensor["dtype"]]
    return {"value": value, "dtype": dtype, "type": dtype, "format": "ND", "ori_format": "ND",
            "shape": tensor["shape"], "ori_shape": tensor["shape"]}


def as_array(value: Any, what: str) -> Any:
    if hasattr(value, "detach"):  # PyTorch's; NumPy has no bfloat16
        value = value.detach().double() if value.is_floating_point() else value.detach()
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise Broken(f"{what} is no array: {error}") from None
    if array.dtype.kind not in WIDEST or array.ndim > MOST_DIMENSIONS:
        raise Broken(f"{what} is no array of numbers in up to {MOST_DIMENSIONS} dimensions")
    return array


def outputs_of(request: Json, inputs: List[Any]) -> List[Any]:
    if "function" in request:
        result = call_as_msopst(request, inputs)
    else:
        offered = {**dict(zip(request["inputs"], inputs)), **dict.fromkeys(request["absent"]),
                   **request["attrs"]}
        result = call(load(request["path"]).reference, "reference", offered, [])
    names = request["outputs"]
    is_list = isinstance(result, list) and (
        len(names) > 1 or (len(result) == 1 and getattr(result[0], "ndim", 0) > 0))
    results = list(result) if is_list or isinstance(result, tuple) else [result]
    if len(results) != len(names):
        raise Broken(f"the reference returns {len(results)} value{'s' * (len(results) != 1)} for"
                     f" the output{'s' * (len(names) != 1)} {', '.join(names)}")
    if result is None:
        raise Broken("the reference returns nothing")
    return [None if value is None else as_array(value, f"the reference's {name or 'output'}")
            for name, value in zip(names, results)]


def reference(request: Json) -> Json:
    inputs, troubles = [memory.read(tensor) for tensor in request["tensors"]], set()
    is_finite = all(np.isfinite(x).all() for x in inputs if x.dtype.kind == "f")
    with np.errstate(all="call", under="ignore", call=lambda kind, _: troubles.add(kind)):
        outputs = outputs_of(request, inputs)
    # An integer cannot show which of its elements came from a division by zero, or from a NaN.
    if troubles - {"overflow"} and any(y is not None and y.dtype.kind in "iu" for y in outputs):
        raise ValueError("NumPy reports: " + ", ".join(sorted(troubles)))
    return {"outputs": [None if y is None else memory.write(y) for y in outputs],
            "is_undefined": bool(troubles), "inputs_are_finite": is_finite}


def special_inputs(request: Json) -> Json:
    shapes = {name: tuple(t["shape"]) for name, t in zip(request["inputs"], request["tensors"])}
    function = load(request["path"]).data
    if request["letters"] is None and any(
            len(p.name) == 1 and p.name not in request["attrs"] for p in parameters(function)[1:]):
        raise ValueError("data() needs letters, and these shapes fit none of the spec's")
    offered = {"shapes": shapes, **(request["letters"] or {}), **request["attrs"]}
    given = call(function, "data", offered, [np.random.default_rng(request.get("seed", 0))])
    if not isinstance(given, dict):
        raise Broken("data() must return a dict of inputs")
    made = {}
    for name, value in given.items():
        array = as_array(value, f"the data of {name}")
        if name in shapes:
            try:
                made[name] = (array.reshape(shapes[name]) if array.size == math.prod(shapes[name])
                              else np.broadcast_to(array, shapes[name]))
            except ValueError:
                raise Broken(f"data() gives {name} the shape {array.shape}, but it has"
                             f" {shapes[name]}") from None
        elif name not in request["absent"]:
            raise Broken(f"data() gives '{name}', which is none of {', '.join(shapes)}")
    return made


def data(request: Json) -> Json:
    return {"inputs": {name: memory.write(x) for name, x in special_inputs(request).items()}}


class OnlyShape:
    """Lets a reference test the shapes of inputs that are too large to make."""

    def __init__(self, shape: List[int]) -> None:
        self.shape, self.ndim, self.size = tuple(shape), len(shape), math.prod(shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, *_: Any, **__: Any) -> None:
        raise TypeError

    def __eq__(self, _: object) -> bool:
        raise TypeError


def shapes_at(request: Json, sizes: Dict[int, int]) -> Shapes:
    """The outputs' shapes, were some sizes replaced by others."""
    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(each) for key, each in value.items()}
        if isinstance(value, list):
            return [replaced(each) for each in value]
        return sizes.get(value, value) if isinstance(value, int) else value

    small = replaced(request)
    inputs = {name: np.ones(t["shape"], "float64" if "f" in t["dtype"] else DTYPES[t["dtype"]])
              for name, t in zip(small["inputs"], small["tensors"])}
    if hasattr(load(request["path"]), "data"):
        inputs.update({name: x.astype(inputs[name].dtype)
                       for name, x in special_inputs(small).items()})
    return [None if y is None else list(y.shape) for y in outputs_of(small, list(inputs.values()))]


def scaled_shapes(request: Json, most_kept: int) -> Optional[Shapes]:
    """Grows one small stand-in at a time, to see which dimensions are multiples of its size.

    It grows far, since a size that is rounded up to whole blocks looks constant at first.
    """
    large = sorted({size for t in request["tensors"] for size in t["shape"] if size > most_kept})
    sizes = {size: math.gcd(size, 64 if len(large) < 3 else 2) * (3 + 2 * i)
             for i, size in enumerate(large)}
    elements = max(math.prod(sizes.get(n, n) for n in t["shape"]) for t in request["tensors"])
    if elements > 1 << 20:
        return None
    before = shapes_at(request, sizes)
    result = [shape and list(shape) for shape in before]
    for size, small in sizes.items():
        times = max(min(131 if elements < 1 << 12 else 11, size // small), 2)
        after = shapes_at(request, {**sizes, size: times * small})
        for shape, old, new in zip(result, before, after):
            for d in range(len(shape or [])):
                assert shape and old and new and new[d] in (old[d], times * old[d])
                if new[d] != old[d]:
                    assert shape[d] * size % small == 0
                    shape[d] = shape[d] * size // small
    return result


def shapes(request: Json) -> Json:
    try:
        outputs_of(request, [OnlyShape(tensor["shape"]) for tensor in request["tensors"]])
    except Exception as error:
        if type(error) in (AssertionError, ValueError) and is_raised_by(error, request["path"]):
            raise
    for most_kept in 64, 1024, 16384:  # stand-ins may break a relation between the sizes
        with contextlib.suppress(Exception):
            return {"shapes": scaled_shapes(request, most_kept)}
    return {}


def is_raised_by(error: BaseException, path: str) -> bool:
    """By a statement of the spec's, and not by a library that it called."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return frame.filename == path and (isinstance(error, AssertionError)
                                       or "raise" in (frame.line or ""))


def load_numpy(_: Json) -> Json:
    global np
    np = np or importlib.import_module("numpy")
    np.seterr(all="ignore")
    warnings.simplefilter("ignore", RuntimeWarning)  # such as of an empty tensor's mean
    return {}


def answer(request: Json) -> Json:
    memory.used = request["used"]
    try:
        if "tensors" in request and not np:
            load_numpy(request)
        if "tensors" in request:
            load(request["path"])
        start = time.process_time()
        reply = ANSWERS[request["ask"]](request)
        return {**reply, "cpu_s": time.process_time() - start}
    except Broken as error:
        return {"broken": str(error)}
    except MemoryError:
        return {"outside": "it is too large for the reference"}
    except BaseException as error:
        cause = ": ".join(filter(None, [type(error).__name__, str(error).split("\n")[0]]))
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__)
                 if f.filename == request["path"]]
        if isinstance(error, ModuleNotFoundError) and error.name == "numpy":
            return {"lacks": f"{sys.executable} has no NumPy"}
        if lines and isinstance(error, (ValueError, AssertionError)) or "may_fail" in request:
            return {"outside": f"{request['path']}:{lines[-1] if lines else 1}: {cause}"}
        show_traceback(error)
        return {"broken": f"it raises {cause}"}


ANSWERS: Dict[str, Callable[[Json], Json]] = {
    f.__name__: f for f in (describe, load_numpy, reference, data, shapes)}
memory = Memory()


def move_to_numpy() -> None:
    """Debian's NumPy serves only Debian's Python, which pyenv or conda may hide."""
    if (sys.executable != SYSTEM_PYTHON and not importlib.util.find_spec("numpy")
            and os.access(SYSTEM_PYTHON, os.X_OK)):
        with open("/proc/self/cmdline") as command:
            os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", "-c", command.read().split("\0")[-2]])


def main() -> None:
    move_to_numpy()
    for threads in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":  # idle ones spin, and disturb timing
        os.environ[threads] = "1"
    for descriptor in SOCKET, MEMORY:
        os.set_inheritable(descriptor, False)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable()
    faulthandler.register(signal.SIGALRM, all_threads=False, chain=True)
    with open(SOCKET, "rb") as requests, open(SOCKET, "wb", closefd=False) as replies:
        for line in requests:
            request = json.loads(line, object_hook=lambda o: float(o["."]) if "." in o else o)
            signal.alarm(min(10 * request["seconds"] + 60, 1 << 30))  # should the command be gone
            reply = json.dumps(answer(request))
            signal.alarm(0)
            sys.stderr.flush()
            replies.write(reply.encode() + b"\n")
            replies.flush()


try:
    main()
except ConnectionError:
    pass
os._exit(0)  # without waiting for the spec's threads
