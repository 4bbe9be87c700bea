"""The base of test cases. Its comparisons allow what torch_npu's do."""
import os
import random
import unittest
from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any, Optional

import numpy as np
import torch

run_tests = unittest.main

NUMERIC = (torch.Tensor, np.ndarray, np.generic, Number)


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))


def _on_cpu(value: Any, other: Any) -> torch.Tensor:
    """A list takes the dtype of the tensor that it is compared with."""
    if isinstance(value, torch.Tensor):
        return value.detach().cpu()
    takes_dtype = _is_list(value) and isinstance(other, torch.Tensor)
    return torch.as_tensor(np.array(value), dtype=other.dtype if takes_dtype else None)


def _distance(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """0 between equal infinities and between NaNs; infinite between a NaN and a number."""
    same = (x == y) | (x.isnan() & y.isnan())
    wide = torch.promote_types(x.dtype, torch.float64)
    apart = (x.to(wide) - y.to(wide)).abs().nan_to_num(nan=torch.inf, posinf=torch.inf)
    if x.dtype == y.dtype == torch.int64:  # float64 may round two of them to one number
        apart = apart.clamp(min=1)
    return apart.masked_fill(same, 0)


class TestCase(unittest.TestCase):
    precision = 1e-5

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", 666))
        random.seed(seed)
        torch.manual_seed(seed)

    def _fail_at(self, wrong: torch.Tensor, x: torch.Tensor, y: torch.Tensor, note: Any) -> None:
        first = tuple(wrong.nonzero()[0].tolist())
        self.fail(f"{int(wrong.sum())} of {wrong.numel()} elements differ, the first at "
                  f"{list(first)}: {x[first].item()} and {y[first].item()}. {note or ''}")

    def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3,
                        auto_trans_dtype: bool = False, message: Optional[str] = None) -> None:
        """The precision bounds either the absolute or the relative errors. It is also the share
        of the elements that may exceed it, except in bool and bfloat16."""
        if _is_list(x) and _is_list(y):
            for a, b in zip(x, y):
                self.assertRtolEqual(a, b, prec, prec16, auto_trans_dtype, message)
            return
        x, y = _on_cpu(x, y), _on_cpu(y, x)
        if auto_trans_dtype:
            x = x.to(y.dtype)
        super().assertEqual((x.shape, x.dtype), (y.shape, y.dtype), message)
        if x.dtype == torch.bool:
            wrong = x != y
        elif x.dtype == torch.bfloat16:
            wrong = ~torch.isclose(x, y, rtol=prec16, atol=prec16)
        else:
            bound = prec16 if x.dtype == torch.float16 else prec
            error = _distance(x, y)
            relative = error / torch.maximum(x.double().abs(), y.double().abs())
            beyond = min(error > bound, (error > 0) & ~(relative <= bound), key=torch.sum)
            wrong = beyond if beyond.sum() > bound * x.numel() else x.isnan() != y.isnan()
        if wrong.any():
            self._fail_at(wrong, x, y, message)

    def assertEqual(  # type: ignore[override]
            self, x: Any, y: Any, prec: Any = None, message: Any = None, allow_inf: bool = False,
            exact_dtype: bool = False, msg: Any = None) -> None:
        """Numbers and tensors, also inside lists and dictionaries, may differ by `prec`."""
        if isinstance(prec, str):
            prec, message = None, prec
        message = message or msg
        if isinstance(x, Mapping) and isinstance(y, Mapping):
            super().assertEqual(set(x), set(y), message)
            x, y = list(x.values()), [y[key] for key in x]
        if _is_list(x) and _is_list(y):
            super().assertEqual(len(x), len(y), message)
            for a, b in zip(x, y):
                self.assertEqual(a, b, prec, message, allow_inf, exact_dtype)
        elif all(isinstance(each, NUMERIC) or _is_list(each) for each in (x, y)):
            has_number = isinstance(x, Number) or isinstance(y, Number)
            x, y = _on_cpu(x, y), _on_cpu(y, x)
            if has_number:
                x, y = x.squeeze(), y.squeeze()
            super().assertEqual(x.shape, y.shape, message)
            if exact_dtype:
                super().assertEqual(x.dtype, y.dtype, message)
            wrong = _distance(x, y) > (self.precision if prec is None else prec)
            if wrong.any():
                self._fail_at(wrong, x, y, message)
        else:
            super().assertEqual(x, y, message)
