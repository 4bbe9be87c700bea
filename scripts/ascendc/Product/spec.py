shapes = "MxK+KxN"


def reference(a, b):  # type: ignore[no-untyped-def]
    return a @ b
