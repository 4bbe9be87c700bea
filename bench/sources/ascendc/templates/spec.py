"""What @CLASS@ means. tilebench tries calls of these shapes, and compares with reference()."""

shapes = "..."  # the same for every input; a bias along each row would be "...xN+N"
# attrs = {"alpha": [1.0, -0.5]}  # values to try
# ranges = {"y": (0.5, 4)}  # bounds on the data that tilebench makes up


def reference(x, y):  # NumPy arrays, by the prototype's names
    return x + y
