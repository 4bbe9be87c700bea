import numpy as np

shapes = "...xN"
attrs = {"largest": [True, False]}
ranges = {"x": (-6e4, 6e4)}


def reference(x, largest):
    indices = (x.argmax(-1) if largest else x.argmin(-1))[..., None]
    return np.take_along_axis(x, indices, -1), indices
