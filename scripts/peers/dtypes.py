"""The dtypes, as each side names them."""

from typing import NamedTuple


class Dtype(NamedTuple):
    acl_type: int
    size: int
    name: str  # in PyTorch, and but for bfloat16 in NumPy


DTYPES = {
    "f16": Dtype(1, 2, "float16"),
    "bf16": Dtype(27, 2, "bfloat16"),
    "f32": Dtype(0, 4, "float32"),
    "f64": Dtype(11, 8, "float64"),
    "i8": Dtype(2, 1, "int8"),
    "u8": Dtype(4, 1, "uint8"),
    "i16": Dtype(6, 2, "int16"),
    "u16": Dtype(7, 2, "uint16"),
    "i32": Dtype(3, 4, "int32"),
    "u32": Dtype(8, 4, "uint32"),
    "i64": Dtype(9, 8, "int64"),
    "u64": Dtype(10, 8, "uint64"),
    "bool": Dtype(12, 1, "bool"),
    "c64": Dtype(16, 8, "complex64"),
    "c128": Dtype(17, 16, "complex128"),
}

LARGEST = {"f16": 65504.0, "bf16": float.fromhex("0x1.fep127"),
           "f32": float.fromhex("0x1.fffffep127")}
