import numpy as np

shapes = "...xN"
attrs = {"reduction": ["mean", "sum"]}
ranges = {"x": (-1e4, 1e4), "target": (-1e4, 1e4)}


def reference(x, target, reduction):
    squares = (x - target) ** 2
    return np.array([squares.mean() if reduction == "mean" else squares.sum()])
