shapes = "...xMxN"


def reference(x):
    return x.swapaxes(-1, -2)
