import numpy as np

shapes = "...xN"
attrs = {"scale": [1.0, 12.7], "zero_point": [0, -5], "rounding": ["nearest", "floor"]}
ranges = {"x": (-6e4, 6e4)}


def reference(x, scale, zero_point, rounding):
    scaled = x.astype(np.float32) * np.float32(scale)
    whole = np.floor(scaled) if rounding == "floor" else np.rint(scaled)
    return np.clip(whole + zero_point, -128, 127)
