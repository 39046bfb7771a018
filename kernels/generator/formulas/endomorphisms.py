"""FourQ's endomorphisms ([CL15], Section 3), on the points of edwards.py.

They are simple on a curve that is 4-isogenous to FourQ, so a whole multiplication runs there. tau
goes there and tau_dual comes back: tau_dual(tau(P)) is [4]P. That curve's addition has exceptions,
but none among points of odd order, nor their sums with (0, -1).
"""

from __future__ import annotations

from collections.abc import Callable

from ..fields import lanes
from ..fields.field import Element
from ..fields.quadratic import Quadratic
from ..ir.program import Lanes
from .edwards import Completed, Extended, add, extend, prepare

Constants = Callable[[str], Element]  # fourq/endomorphisms.py has their values


def finish_tau(f: Quadratic, constant: Constants, doubled: Completed) -> Completed:
    """tau is (2xy / w(y^2 + x^2), (2 - y^2 + x^2) / (y^2 - x^2)): double()'s terms, reordered."""
    e, g, h, f_ = doubled
    return Completed(e, f.mul(h, constant("isogeny_root")), f_, g)


def finish_tau_dual(f: Quadratic, constant: Constants, doubled: Completed) -> Completed:
    """tau_dual is (2wxy / (2 - y^2 + x^2), (y^2 - x^2) / (y^2 + x^2)), for the same w."""
    e, g, h, f_ = doubled
    return Completed(f.mul(e, constant("isogeny_root")), f_, g, h)


def psi(f: Quadratic, constant: Constants, point: Completed) -> Completed:
    """With (u, v) the conjugate of (x, y):

    (x_factor u / v(u^2 + x_term), (y_term - u^2) / (y_term + u^2))
    """
    e, g, h, f_ = map(f.conjugate, point)
    ee, gg = f.square(e), f.square(g)
    x_numerator = f.mul(f.mul(e, g), f.mul(f_, constant("psi_x_factor")))
    x_denominator = f.mul(f.add(ee, f.mul(gg, constant("psi_x_term"))), h)
    term = f.mul(gg, constant("psi_y_term"))
    return Completed(x_numerator, x_denominator, f.sub(term, ee), f.add(term, ee))


def phi(f: Quadratic, constant: Constants, point: Completed) -> Completed:
    """The conjugate of (x_factor x A(y) / B(y), y_factor C(y) / y D(y)).

    A to D are four quartics y^4 + c2 y^2 + c0, taken here over the denominator F^4.
    """
    e, g, h, f_ = point
    hh, ff = f.square(h), f.square(f_)
    fourth, second, zeroth = map(f.carry, (f.square(hh), f.mul(hh, ff), f.square(ff)))

    def times_quartic(factor: Element, name: str) -> Element:
        f.ir.phase(name)
        total = f.add(fourth, f.mul(second, constant(f"{name}_c2")))
        return f.conjugate(f.mul(factor, f.add(total, f.mul(zeroth, constant(f"{name}_c0")))))

    return Completed(
        times_quartic(f.mul(e, constant("phi_x_factor")), "phi_x_numerator"),
        times_quartic(g, "phi_x_denominator"),
        times_quartic(f.mul(f_, constant("phi_y_factor")), "phi_y_numerator"),
        times_quartic(h, "phi_y_denominator"),
    )


def table(f: Quadratic, constant: Constants, images: Completed) -> list[Element]:
    """From four points in the lanes, the sums of the first with any of the others, as Niels points.

    Entry u takes the points a, b and c for its bits 1, 2 and 4. With s = b + c:

        images          (0, a, b, c)
        first sums      (s, 1, 2, 4) = (c, 0, 0, 0) + (b, a, b, c)
        second sums     (7, 3, 6, 5) = (1, 2, 4, 1) + (s, a, b, c)

    The two hold the entries (0, 1, 2, 4) and (7, 3, 6, 5).
    """

    def extended_and_niels(point: Completed) -> tuple[Extended, list[Element]]:
        extended = Extended(*map(f.carry, extend(f, point)))
        return extended, prepare(f, extended, constant("twice_isogenous_d"))

    def plus(point: Extended, order: Lanes, niels: list[Element]) -> Completed:
        moved = Extended(*(lanes.permute(f, a, order) for a in point))
        return add(f, moved, niels.__getitem__, scaled=True)

    def with_lane_0(niels: list[Element], other: list[Element]) -> list[Element]:
        return [lanes.blend(f, a, b, (0,)) for a, b in zip(niels, other)]

    points, niels_images = extended_and_niels(images)
    babc = [lanes.permute(f, a, (2, 1, 2, 3)) for a in niels_images]
    sums, firsts = extended_and_niels(plus(points, (3, 0, 0, 0), babc))
    _, seconds = extended_and_niels(plus(sums, (1, 2, 3, 1), with_lane_0(niels_images, firsts)))
    return with_lane_0(firsts, niels_images) + seconds
