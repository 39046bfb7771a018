"""The constants of the maps psi and phi ([CL15], Section 3)."""

from __future__ import annotations

from .affine import ONE, TWO, D, Element

SQRT2 = Element(2**64)
SQRT5 = Element(0, 0x41BF3E0E8A1FFA7A0EC5883A935639B0)
assert SQRT2 * SQRT2 == TWO and Element(5) == SQRT5 * SQRT5


def c(a: int, b: int, e: int, f: int) -> Element:
    """The paper's c_{a,b,e,f}."""
    return Element(a) + Element(b) * SQRT2 + (Element(e) + Element(f) * SQRT2) * SQRT5


def quartic(name: str, c2: Element, c0: Element) -> dict[str, Element]:
    """y^4 + c2 y^2 + c0"""
    return {f"{name}_c2": c2, f"{name}_c0": c0}


def even_product(linear: Element, constant: Element) -> tuple[Element, Element]:
    """c2 and c0 of (y^2 - linear y + constant)(y^2 + linear y + constant)."""
    return TWO * constant - linear * linear, constant * constant


# The maps act on a 4-isogenous curve with the same a = -1.
ISOGENOUS_D = -ONE / (D + ONE)
ISOGENY_ROOT = Element(0, 1) * c(9, -6, 4, -3)
assert ISOGENY_ROOT * ISOGENY_ROOT == ISOGENOUS_D

# formulas/edwards.py and endomorphisms.py show where each one goes.
MAP_CONSTANTS = {
    "twice_d": TWO * D,
    "twice_isogenous_d": TWO * ISOGENOUS_D,
    "isogeny_root": ISOGENY_ROOT,
    "psi_x_factor": Element(0, 2) * c(-2, 3, -1, 0) / c(-140, 99, 0, 0),
    "psi_x_term": c(-76, 57, -36, 24) / c(-140, 99, 0, 0),
    "psi_y_term": c(-9, -6, 4, 3),
    "phi_x_factor": c(9, -6, 4, -3),
    **quartic("phi_x_numerator", *even_product(c(7, 5, 3, 2), c(21, 15, 10, 7))),
    **quartic("phi_x_denominator", *even_product(c(3, 2, 1, 1), c(3, 3, 2, 1))),
    "phi_y_factor": c(15, 10, 6, 4),
    **quartic("phi_y_numerator", c(120, 90, 60, 40) / Element(5), c(175, 120, 74, 54) / Element(5)),
    **quartic("phi_y_denominator", c(240, 170, 108, 76), c(3055, 2160, 1366, 966)),
}
