"""tenure run on NumPy files, with --benchmark and --verify."""
import re
import unittest
from pathlib import Path

import numpy as np

from command import Command

PROGRAM = str(Path(__file__).resolve().with_name("arrays.mlir"))
X = np.arange(12, dtype=np.float32).reshape(4, 3)


class Arrays(Command):
    def call(self, entry, *flags):
        done = self.tenure("run", PROGRAM, "-e", entry, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def test_every_layout_of_a_file(self):
        for array in (X, np.asfortranarray(X), X.astype(">f4"), X[:0]):
            np.save("x.npy", array)
            done = self.call("scale", "--input", "x.npy", "--input", "2.5", "--output", "y.npy")
            np.testing.assert_array_equal(np.load("y.npy"), array * np.float32(2.5))
            self.assertEqual(done.stdout, f"{len(array)}\n")

    def test_other_elements(self):
        for entry, given, wanted in (("invert", np.array([1, 0, 0, 1], bool), np.array([0, 1, 1, 0], bool)),
                                     ("same", X.astype(np.float16), X.astype(np.float16))):
            np.save("x.npy", given)
            self.call(entry, "--input", "x.npy", "--output", "y.npy")
            np.testing.assert_array_equal(np.load("y.npy"), wanted, strict=True)

    def test_arguments_as_outputs(self):
        for output in ("y.npy", "arg1=y.npy"):
            self.call("accumulate", "--input", "3xi64=-2", "--input", "3xi64=9", "--output", output)
            self.assertEqual(np.load("y.npy").tolist(), [7, 7, 7])

    def test_random(self):
        self.call("scale", "--input", "1000x3xf32=random", "--input", "1", "--output", "y.npy")
        y = np.load("y.npy")
        self.assertTrue(-1 <= y.min() < -0.9 and 0.9 < y.max() <= 1 and len(np.unique(y)) > 2900)

    def test_wrong_inputs_name_the_argument(self):
        np.save("doubles.npy", X.astype(np.float64))
        np.save("wide.npy", X.T)
        np.save("text.npy", np.array(["a"]))
        Path("short.npy").write_bytes(Path("wide.npy").read_bytes()[:-1])
        Path("other.npy").write_text("1,2,3")
        for given, why in (("doubles.npy", "4x3xf64"), ("wide.npy", "3x4xf32"), ("text.npy", "not supported"),
                           ("short.npy", "shorter than"), ("other.npy", "not a NumPy"), ("none.npy", "No such"),
                           ("random", "a shape and a value"), ("2x3xf32=two", "'two' is not a value"),
                           ("999999999999x3xf32=0", "does not fit in memory")):
            self.refuses(f"argument 0 of @scale .*{why}", "run", PROGRAM, "-e", "scale", "--input", given,
                         "--input", "1")
        self.refuses("takes 2 arguments, but --input gives 0", "run", PROGRAM, "-e", "scale")

    def test_benchmark(self):
        done = self.call("scale", "--input", "1000x3xf32=1", "--input", "2", "--output", "y.npy", "--benchmark")
        self.assertRegex(done.stderr, r"time: [\d.]+ ms")
        self.assertIn("allocations: 1\n", done.stderr)
        self.assertIn(int(re.search(r"peak heap: (\d+)", done.stderr)[1]), range(12000, 12100))

    def test_verify(self):
        done = self.call("scale", "--input", "99x3xf32=random", "--input", "3", "--verify")
        self.assertIn("agrees with the program as written, exactly", done.stderr)
        self.refuses("verification failed: element 0 of result 0", "run", PROGRAM, "-e", "unrepeatable",
                     "--verify")
        done = self.tenure("run", PROGRAM, "-e", "unrepeatable_output", "--verify")
        self.assertEqual(done.returncode, 1)
        self.assertIn("verification failed: word 1 of the output", done.stderr)


if __name__ == "__main__":
    unittest.main()
