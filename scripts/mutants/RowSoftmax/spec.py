import numpy as np

shapes = "...xN"
attrs = {"scale": [1.0, 0.125, 2.0]}
ranges = {"x": (-6e4, 6e4)}


def reference(x, scale):
    powers = np.exp(scale * (x - x.max(-1, keepdims=True, initial=-np.inf)))
    return powers / powers.sum(-1, keepdims=True)
