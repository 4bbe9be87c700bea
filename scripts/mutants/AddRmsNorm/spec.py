import numpy as np

shapes = "...xN+...xN+N"
attrs = {"epsilon": [1e-6, 1e-5]}
ranges = {"x": (-1e4, 1e4), "residual": (-1e4, 1e4), "gamma": (-4, 4)}


def reference(x, residual, gamma, epsilon):
    total = x + residual
    rstd = 1 / np.sqrt((total * total).mean(-1, keepdims=True) + epsilon)
    return total * rstd * gamma, rstd
