shapes = "...xN+N"
attrs = {"alpha": [1.0, -0.5]}


def reference(x, bias, alpha):
    return x + alpha * bias
