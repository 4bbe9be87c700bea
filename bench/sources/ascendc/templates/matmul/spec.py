"""What @CLASS@ means. tilebench tries calls of these shapes, and compares with reference()."""
import numpy as np

shapes = "MxK+KxN+N"  # of a, b and bias


def reference(a, b, bias):  # NumPy arrays, by the prototype's names
    if max(b.shape) > 65535:
        raise ValueError("the tiling function refuses such long rows")
    c = a @ b + bias
    return np.where(c > 0, c, 0.01 * c)
