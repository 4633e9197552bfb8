#!/usr/bin/env python3
"""Prints the polynomial coefficients of lib/Codegen/InlineMath.cpp. Needs NumPy."""
import math
from typing import Callable

import numpy as np

Function = Callable[[float], float]
LN2 = math.log(2)


def fit(name: str, function: Function, scale: Function, low: float, high: float, degree: int) -> None:
    """Minimises the largest |polynomial - function| / scale, with coefficients that are f32."""
    nodes = (low + high) / 2 + (high - low) / 2 * np.cos((np.arange(2000) + 0.5) * math.pi / 2000)
    weights = np.array([1 / abs(scale(x)) for x in nodes])
    rest = np.array([function(x) for x in nodes]) * weights
    basis = np.vander(nodes, degree + 1, increasing=True) * weights[:, None]
    coefficients = []
    # Round one coefficient at a time, and let the later ones make up for it.
    for first in range(degree + 1):
        columns, emphasis = basis[:, first:], np.ones(len(nodes))
        for _ in range(200):  # Lawson's reweighting turns least squares into minimax.
            root = np.sqrt(emphasis)
            solution = np.linalg.lstsq(columns * root[:, None], rest * root, rcond=None)[0]
            emphasis *= np.abs(columns @ solution - rest)
            emphasis /= emphasis.max()
        coefficients.append(float(np.float32(solution[0])))
        rest = rest - coefficients[-1] * basis[:, first]
    print(f"// {name}: relative error {np.abs(rest).max():.1e}")
    print("{" + ", ".join(f"{value:.9g}" for value in coefficients) + "}")


def main() -> None:
    fit("exp", lambda r: math.expm1(r) / r, lambda r: math.exp(r) / r, -LN2 / 2, LN2 / 2, 4)
    fit("tanh", lambda r: (math.expm1(2 * r) / r - 2) / r, lambda r: math.expm1(2 * r) / r**2,
        -LN2 / 4, LN2 / 4, 4)
    fit("log", lambda f: (math.log1p(f) - f) / f**2, lambda f: math.log1p(f) / f**2,
        math.sqrt(0.5) - 1, math.sqrt(2) - 1, 7)
    fit("erf, exponent", lambda a: math.log1p(-math.erf(a)) / LN2 / a,
        lambda a: math.erf(a) / (math.erfc(a) * LN2 * a), 0, 4, 7)
    fit("erf, power", lambda r: math.expm1(LN2 * r) / r, lambda r: math.expm1(LN2 * r) / r, -0.5, 0.5, 5)


if __name__ == "__main__":
    main()
