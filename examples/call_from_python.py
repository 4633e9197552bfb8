#!/usr/bin/env python3
"""Calls @layer of dense.mlir on NumPy arrays. The argument is the path of its shared library."""
import ctypes
import sys

import numpy as np

Floats = ctypes.POINTER(ctypes.c_float)


class Matrix(ctypes.Structure):
    """The descriptor of a 2-D memref of f32."""

    _fields_ = [("allocated", Floats), ("aligned", Floats), ("offset", ctypes.c_int64),
                ("sizes", ctypes.c_int64 * 2), ("strides", ctypes.c_int64 * 2)]


def describe(array: np.ndarray) -> Matrix:
    """The array must be contiguous, and outlive the descriptor."""
    data = array.ctypes.data_as(Floats)
    return Matrix(data, data, 0, array.shape, (array.shape[1], 1))


def main() -> None:
    generator = np.random.default_rng(0)
    x = generator.standard_normal((50, 30), np.float32)
    w = generator.standard_normal((30, 20), np.float32)

    result = Matrix()
    ctypes.CDLL(sys.argv[1])._mlir_ciface_layer(*map(ctypes.byref, (result, describe(x), describe(w))))
    y = np.ctypeslib.as_array(result.aligned, tuple(result.sizes)).copy()
    ctypes.CDLL(None).free(result.allocated)

    np.testing.assert_allclose(y, np.tanh(x @ w), atol=1e-5)
    print(f"a {y.shape[0]}x{y.shape[1]} result that agrees with NumPy")


if __name__ == "__main__":
    main()
