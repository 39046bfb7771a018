"""FourQ's maps (Costello and Longa, Section 3), on the forms of edwards.py and over any field.

tau leads to a 4-isogenous curve, and tau_dual back. psi and phi act there. Both conjugate the
point first, so they are given its conjugate. All four return completed points.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .edwards import Four, double, extend
from .fields import Complex

ROOT_2 = Complex(2**64)
ROOT_5 = Complex(0, 0x41BF3E0E8A1FFA7A0EC5883A935639B0)
# The isogenous curve's d is -1/(d + 1), the square of this.
W = Complex(0x2553A0759182C3294F65536CEF66F81A, 0x7FFFFFFFFFFFFFFA0000000000000008)


def c(a: int, b: int, e: int, f: int) -> Complex:
    return Complex(a) + Complex(b) * ROOT_2 + (Complex(e) + Complex(f) * ROOT_2) * ROOT_5


def finish_tau(doubled: Sequence[Any]) -> Four:
    """tau has the terms of a doubling: 2xy, y^2 - x^2, y^2 + x^2 and 2 - y^2 + x^2."""
    e, g, h, f = doubled
    return e, h * W, f, g


def finish_tau_dual(doubled: Sequence[Any]) -> Four:
    e, g, h, f = doubled
    return e * W, f, g, h


def tau(extended: Sequence[Any]) -> Four:
    return finish_tau(double(extended))


def tau_dual(completed: Sequence[Any]) -> Four:
    return finish_tau_dual(double(extend(completed)))


def psi(conjugate: Sequence[Any]) -> Four:
    e, g, h, f = conjugate
    s1 = Complex(0, 2) * c(-2, 3, -1, 0) / c(-140, 99, 0, 0)
    s2, s3 = c(-76, 57, -36, 24) / c(-140, 99, 0, 0), c(-9, -6, 4, 3)
    ee, gg = e * e, g * g
    return e * g * f * s1, h * (ee + gg * s2), gg * s3 - ee, gg * s3 + ee


def phi(conjugate: Sequence[Any]) -> Four:
    e, g, h, f = conjugate
    hh, hf, ff = h * h, h * f, f * f

    def bar(*abef: int, over: int = 1) -> Complex:
        value = c(*abef) / Complex(over)
        return Complex(value.re) - Complex(0, value.im)

    def pair(linear: Complex, constant: Complex) -> Any:
        return (hh - hf * linear + ff * constant) * (hh + hf * linear + ff * constant)

    def quartic(second: Complex, zeroth: Complex) -> Any:
        return hh * hh + hh * ff * second + ff * ff * zeroth

    y_above = quartic(bar(120, 90, 60, 40, over=5), bar(175, 120, 74, 54, over=5))
    return (
        e * pair(bar(7, 5, 3, 2), bar(21, 15, 10, 7)) * bar(9, -6, 4, -3),
        g * pair(bar(3, 2, 1, 1), bar(3, 3, 2, 1)),
        f * y_above * bar(15, 10, 6, 4),
        h * quartic(bar(240, 170, 108, 76), bar(3055, 2160, 1366, 966)),
    )
