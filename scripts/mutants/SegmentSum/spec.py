import numpy as np

shapes = ["RxN+R+R", "RxN+R"]
attrs = {"segments": [5, "R"]}
ranges = {"x": (-1e4, 1e4), "weights": (-4, 4)}


def data(rng, R, segments):
    return {"ids": rng.integers(-1, segments, R)}


def reference(x, ids, weights, segments):
    terms = x if weights is None else x * weights[:, None]
    y = np.zeros((segments, x.shape[1]))
    np.add.at(y, ids[ids >= 0], terms[ids >= 0])
    return y
