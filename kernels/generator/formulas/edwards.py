"""The group law of -x^2 + y^2 = 1 + d x^2 y^2, over any field.

The formulas, and the names A to H, are those of [HWCD08]. An addition or a doubling is two rounds
of four products. The first leaves a point *completed*, and the second *extends* it:

    completed  (E, G, H, F)    (x, y) = (E/G, H/F)
    extended   (Y, X, Z, T)    (x, y) = (X/Z, Y/Z), and T = XY/Z
    Niels      (Y + X, Y - X, 2dT, 2Z), or any multiple; an affine one has 1 for its last

Each comes in two arrangements: on elements, and `packed`, with a point across four lanes.
What nothing uses is never emitted, so a doubling pays for no T.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..fields import lanes
from ..fields.field import Element, Field
from ..ir.program import Lanes, Value


class Completed(NamedTuple):
    e: Element
    g: Element
    h: Element
    f: Element


class Extended(NamedTuple):
    y: Element
    x: Element
    z: Element
    t: Element


def extend(f: Field, point: Completed) -> Extended:
    f.ir.phase("extend: (Y, X, Z, T) = (GH, EF, FG, EH)")
    e, g, h, f_ = map(f.carry, point)
    return Extended(*f.cross_products(g, e, h, f_))


def prepare(f: Field, point: Extended, twice_d: Element) -> list[Element]:
    """The point as a Niels point."""
    y, x, z, t = point
    return [f.add(y, x), f.sub(y, x), f.mul(t, twice_d), f.add(z, z)]


def add(
    f: Field,
    point: Extended,
    niels: Callable[[int], Element],
    scaled: bool,
    positive: Value | None = None,
) -> Completed:
    """Adds the Niels point whose elements these are; or subtracts it, where `positive` is clear.

    Negating a point swaps its y + x with y - x, and negates C, which swaps F with G.
    """

    def swapped_if_positive(a: Element, b: Element) -> tuple[Element, Element]:
        return f.swap_if(positive, a, b) if positive else (b, a)

    f.ir.phase("add: H, E = B +- A, for B = (Y + X)(y + x) and A = (Y - X)(y - x)")
    y, x, z, t = point
    minus, plus = swapped_if_positive(niels(0), niels(1))
    b, a = f.mul(f.add(y, x), plus), f.mul(f.sub(y, x), minus)
    h, e = f.carry(f.add(b, a)), f.carry(f.sub(b, a))
    f.ir.phase("add: G, F = D +- C, for C = T 2dt and D = Z 2z")
    c, d = f.mul(t, niels(2)), f.mul(z, niels(3)) if scaled else z
    f_, g = swapped_if_positive(f.carry(f.add(d, c)), f.carry(f.sub(d, c)))
    return Completed(e, g, h, f_)


def double(f: Field, point: Extended) -> Completed:
    f.ir.phase("double: H, G = Y^2 +- X^2, E = (X + Y)^2 - H, F = 2 Z^2 - G")
    y, x = f.carry(point.y), f.carry(point.x)
    yy, xx = f.square(y), f.square(x)
    h, g = f.carry(f.add(yy, xx)), f.carry(f.sub(yy, xx))
    e = f.carry(f.sub(f.square(f.add(x, y)), h))
    zz = f.square(point.z)
    return Completed(e, g, h, f.carry(f.sub(f.add(zz, zz), g)))


# ---- Packed. Completed is (H, E, G, F), extended (Y, X, Z, T), and Niels has 2Z before 2dT. ----


def _products(f: Field, a: Element, left: Lanes, right: Lanes) -> Element:
    return f.mul(lanes.permute(f, a, left), lanes.permute(f, a, right))


def extend_packed(f: Field, hegf: Element, positive: Value | None = None) -> Element:
    """Where `positive` is clear, G and F are taken the other way round: see add()."""
    f.ir.phase("extend: (H, E, G, E) * (G, F, F, H)")
    if positive is None:
        return _products(f, hegf, (0, 1, 2, 1), (2, 3, 3, 0))
    left = lanes.permute_if(f, hegf, positive, (0, 1, 2, 1), (0, 1, 3, 1))
    return f.mul(left, lanes.permute_if(f, hegf, positive, (2, 3, 3, 0), (3, 2, 2, 0)))


def add_packed(f: Field, yxzt: Element, niels: Element) -> Element:
    f.ir.phase("add: (B, A, D, C) = (Y + X, Y - X, Z, T) * niels; then sums and differences")
    badc = f.mul(lanes.hadamard(f, yxzt, first_pair_only=True), niels)
    return f.carry(lanes.hadamard(f, badc))


def double_packed(f: Field, hegf: Element) -> Element:
    """From completed to completed, since its own first round has no use for T."""
    f.ir.phase("double: (Y, X, X, Z) = (H, E, E, G) * (G, F, F, F)")
    return double_spread(f, _products(f, hegf, (0, 1, 1, 2), (2, 3, 3, 3)))


def double_spread(f: Field, yxxz: Element) -> Element:
    f.ir.phase("double: the squares of (Y, X + Y, X, Z)")
    squares = f.square(lanes.add_in(f, yxxz, lanes.permute(f, yxxz, lanes.NEIGHBOURS), (1,)))
    f.ir.phase("double: (0, (X + Y)^2, 0, 2 Z^2) + Y^2 (1, -1, 1, -1) + X^2 (1, -1, -1, 1)")
    yy = list(lanes.negate(f, lanes.permute(f, squares, (0,) * 4), (1, 3)))
    xx = list(lanes.negate(f, lanes.permute(f, squares, (2,) * 4), (1, 2)))
    own = lanes.add_in(f, squares, squares, (3,))
    return f.carry(lanes.add_in(f, f.add(yy, xx), own, (1, 3)))
