"""Seeded random shapes, views, values and Python numbers for the differential test."""

import math
import random
from typing import Any

import numpy as np
import torch

from dtypes import DTYPES

POOL = 1 << 16
EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 0.1, math.inf, -math.inf, math.nan, 65504.0, 65520.0, 2049.0,
         257.0, 1e-8, 1e-40, 5e-324, 3.4e38, 1e300, 2.0**24 + 1, 1 + 2.0**-11 + 2.0**-30]
WHOLE_EDGES = [0, 1, -1, 2, 127, 128, -128, -129, 255, 256, 2049, 32767, 65535, 2**24 + 1,
               2**31 - 1, -2**31, 2**32 + 5, 2**53 + 1, 2**63 - 1, -2**63]


def make_pool(dtype: Any, seed: int) -> Any:
    """A mix of random bits, small numbers that often tie, and edge values."""
    draw = np.random.default_rng(seed)
    if dtype.is_complex:
        parts = [make_pool(dtype.to_real(), seed + i) for i in (100, 200)]
        return torch.complex(*parts)
    if dtype == torch.bool:
        return torch.from_numpy(draw.random(POOL) < 0.5)
    bits = torch.from_numpy(draw.integers(0, 256, POOL * dtype.itemsize, np.uint8)).view(dtype)
    sources = [draw.integers(-4, 5, POOL), draw.choice(WHOLE_EDGES, POOL)]
    if dtype.is_floating_point:
        sources += [draw.choice(EDGES, POOL), draw.normal(0, 9, POOL), draw.normal(0, 1, POOL)]
    values = torch.cat([bits, *(torch.from_numpy(s).to(dtype) for s in sources)])
    chosen = torch.from_numpy(draw.choice(len(values), POOL))
    return values.view(torch.uint8).view(len(values), -1)[chosen].view(dtype).flatten()


POOLS = {name: make_pool(getattr(torch, dtype.name), seed)
         for seed, (name, dtype) in enumerate(DTYPES.items())}


class Draw(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def shape(self, max_rank: int = 8) -> list[int]:
        if self.chance(0.01):  # enough for several tiles and threads
            return [self.randint(100, 400), self.randint(100, 400)]
        rank = self.randint(0, max_rank if self.chance(0.3) else 3)
        longest = [0, 300, 40, 12, 6, 4, 3, 3, 3][rank]
        return [0 if self.chance(0.01) else self.randint(1, longest) for _ in range(rank)]

    def narrowed(self, shape: list[int]) -> list[int]:
        """A shape that broadcasts to this one, or now and then one that may not."""
        if self.chance(0.02):
            return self.shape(3)[:1]
        if self.chance(0.6):
            return shape
        return [1 if self.chance(0.4) else size for size in shape[self.randint(0, len(shape)):]]

    def strides(self, shape: list[int], repeats: bool) -> list[int]:
        order, plain = list(reversed(range(len(shape)))), self.chance(0.4)
        if not plain:
            self.shuffle(order)
        strides, step = [0] * len(shape), 1
        for d in order:
            step = step if plain or self.chance(0.7) else step * self.randint(1, 2) + 1
            if plain or not (repeats and self.chance(0.1)):
                strides[d] = step
                step *= max(shape[d], 1)
        return strides

    def tensor(self, dtype: str, shape: list[int], repeats: bool = False) -> Any:
        strides, offset = self.strides(shape, repeats), self.randint(0, 5)
        length = offset + 3 + sum(max(n - 1, 0) * stride for n, stride in zip(shape, strides))
        start, pool = self.randrange(POOL), POOLS[dtype]
        if start + length > POOL:
            pool = torch.cat([pool] * (2 + length // POOL))
        return pool[start:start + length].clone().as_strided(shape, strides, offset)

    def overlapping(self, tensor: Any, shape: list[int]) -> Any:
        """Another view of the tensor's storage, if one of this shape fits."""
        strides = self.strides(shape, False)
        room = (tensor.untyped_storage().nbytes() // tensor.element_size() - 1
                - sum(max(n - 1, 0) * stride for n, stride in zip(shape, strides)))
        return tensor.as_strided(shape, strides, self.randint(0, room)) if room >= 0 else None

    def real(self) -> float:
        return self.choice(EDGES) if self.chance(0.4) else self.gauss(0, 3)

    def number(self) -> complex:
        kind = self.choices(["bool", "int", "float", "complex"], [1, 5, 5, 1])[0]
        if kind == "int":
            return self.choice(WHOLE_EDGES) if self.chance(0.3) else self.randint(-4, 4)
        if kind == "complex":
            return complex(self.real(), self.real())
        return self.chance(0.5) if kind == "bool" else self.real()
