"""import tilebench."""
import os
import pickle
import unittest
from functools import cache
from unittest import mock

import numpy as np
import tilebench
from fixtures import FAULTS, PROJECTS, SEVERAL, TWICE, marked_line
from numpy.testing import assert_array_equal

X = np.arange(-300, 300, dtype=np.float32).reshape(20, 30)


@cache
def load(op, project=SEVERAL):
    return tilebench.load(project, target="ascend910b2", op=op)


class Arrays(unittest.TestCase):
    def test_any_layout_gives_the_same(self):
        for x in X, X.T, X[::-2, 3:], X.astype(">f4"), np.broadcast_to(X[0], (2, 30)):
            assert_array_equal(load("Twice")(x), 2 * x)

    def test_attributes_go_by_place_or_by_name(self):
        x = X.copy()
        y, magnitude = load("Affine")(x, 3, shifts=[1, np.int8(2)], negate=True, then="relu")
        assert_array_equal(y, np.maximum(3 - 3 * X, 0))
        assert_array_equal(magnitude, abs(X))
        assert_array_equal(x, X)
        assert_array_equal(load("Affine")(k=-np.inf, x=X[-1])[0], -np.inf)
        assert_array_equal(load("Affine")(X, 0.5)[0], X / 2 + 1)

    def test_outputs_are_inferred_or_given(self):
        lookup, index = load("Lookup"), np.int32([5, 1, 5])
        assert_array_equal(lookup(X[0], index), X[0, index])
        out = np.zeros((3, 2), np.float32)
        column = out[:, 1]
        self.assertIs(lookup(X[0], index, None, out=column), column)
        assert_array_equal(out.T, [[0, 0, 0], X[0, index]])
        assert_array_equal(lookup(X[0], index, out=tilebench.Empty([1, 2])), X[:1, [5, 1]])

    def test_a_list_of_tensors(self):
        rows = list(X[:4, :16])
        assert_array_equal(load("SumList", PROJECTS / "Interface")(rows[:3], bias=rows[3]),
                           rows[0] + 2 * rows[1] + 3 * rows[2] + rows[3])

    def test_a_fault_has_its_name_and_line(self):
        with self.assertRaises(tilebench.Fault) as caught:
            load("Twice")(X, fault=FAULTS["WAITS"])
        fault = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((fault.name, fault.file, fault.line),
                         ("deadlock", str(TWICE), marked_line(TWICE, "WAITS")))

    def test_the_interpreter_outlives_the_operator(self):
        twice = tilebench.load(SEVERAL, op="Twice", time_limit=0.2)
        for fault, name in [("CRASHES", "crash"), ("SPINS", "endless-loop"),
                            ("HOST_DIVIDES", "crash"), ("HOST_EXITS", "crash")]:
            with self.subTest(fault), self.assertRaises(tilebench.Fault) as caught:
                twice(X, FAULTS[fault])
            self.assertEqual(caught.exception.name, name, caught.exception)
            assert_array_equal(twice(X, FAULTS["HOST_PRINTS"]), 2 * X)

    def test_a_wrong_call_is_explained(self):
        affine = load("Affine")
        for kind, text, arguments, keywords in [
                (TypeError, "needs 'k'", [X], {}),
                (TypeError, "needs 'x'", [], {"k": 1}),
                (TypeError, "no 'kk'.*x, k, shifts", [X], {"kk": 1}),
                (TypeError, "'k' twice", [X, 1], {"k": 1}),
                (TypeError, "at most 5", [X] * 6, {}),
                (TypeError, "'k' must be a number", [X, "one"], {}),
                (TypeError, "'shifts' must be a list", [X, 1, [0.5]], {}),
                (TypeError, "'x' must be an array", [1, 1], {}),
                (TypeError, "dtype.*str", [np.array(["a"]), 1], {}),
                (TypeError, "2 outputs", [X, 1], {"out": [None] * 3}),
                (TypeError, "takes arrays", [X, {}], {}),
                (TypeError, "too big", [X, 1, [2**70]], {}),
                (ValueError, "(?i)f64|double", [np.float64(X), 1], {}),
                (ValueError, "refuses", [np.zeros(1 << 17, np.float32), 1], {})]:
            with self.subTest(text):
                self.assertRaisesRegex(kind, text, affine, *arguments, **keywords)

    def test_what_cannot_load_is_explained(self):
        for text, path, options in [("nowhere", "nowhere", {}), ("op=.*twice", SEVERAL, {}),
                                    ("Thrice.*twice", SEVERAL, {"op": "Thrice"}),
                                    ("z80", SEVERAL, {"op": "Twice", "target": "z80"})]:
            with self.subTest(text):
                self.assertRaisesRegex(tilebench.Error, text, tilebench.load, path, **options)
        with mock.patch.dict(os.environ, TILEBENCH="absent"):
            self.assertRaisesRegex(tilebench.Error, "'absent'.*PATH", tilebench.load, SEVERAL)

    def test_a_forked_child_has_its_own_server(self):
        twice = load("Twice")
        child = os.fork()
        if not child:
            os._exit(not np.array_equal(twice(X), 2 * X))
        assert_array_equal(twice(-X), -2 * X)
        self.assertEqual(os.waitpid(child, 0)[1], 0)


class Tensors(unittest.TestCase):
    def test_tensors_give_tensors(self):
        import torch
        x = torch.tensor(X, requires_grad=True).T
        self.assertTrue(load("Twice")(x).equal(2 * x))
        self.assertTrue(load("Twice")(x, out=tilebench.Empty(x.shape, x.dtype)).equal(2 * x))


if __name__ == "__main__":
    unittest.main()
