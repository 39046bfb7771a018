"""The Edwards form on which a prime curve's comb runs, and the way back to the curve's line.

The generator chooses both, and the point of its tables. Each choice is checked here.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import flint

from generator.curves.prime.fixed_base import edwards_form
from model.edwards import NEUTRAL, EdwardsForm, Point
from model.ladders import Kummer, Montgomery

from ..refusal import Refusal

Map = tuple[int, int, int, int]  # v -> (a v^2 + b)/(c v^2 + e)


class Form(EdwardsForm):
    """y gives the curve's x by each of `maps` in turn. With none, x = sign (1 + y)/(1 - y)."""

    def __init__(self, curve: Kummer | Montgomery, d: int, sign: int, maps: Sequence[Map]) -> None:
        self.group, self.p, self.d, self.sign, self.maps = curve, curve.p, d, sign, maps
        if not self._is_isogeny():
            raise Refusal(f"the map from {curve.row.name}'s Edwards form is not an isogeny")

    def to_line(self, y: Any) -> tuple[Any, Any]:
        x, z = (y, 1) if self.maps else (self.sign * (1 + y), 1 - y)
        for a, b, c, e in self.maps:
            x, z = a * x * x + b * z * z, c * x * x + e * z * z
        return x, z

    def _is_isogeny(self) -> bool:
        """Each curve is w^2 = a quartic on its line, whose roots are its points of order 1 and 2.

        If the map takes one quartic to the other, but for a square and a constant, then it lifts to
        the curves. And a map of elliptic curves that keeps the neutral point keeps sums.
        """
        curve, y = self.group, flint.fmpz_mod_poly_ctx(self.p)([0, 1])
        x, z = self.to_line(y)
        if isinstance(curve, Kummer):
            quartic = x * z * (curve.b2 * x - curve.a2 * z) * (curve.a2 * x - curve.b2 * z)
        else:
            quartic = x * z * (x * x + curve.a * x * z + z * z)
        own = (y * y - 1) * (self.d * y * y + 1)
        if quartic.is_zero() or x.gcd(z) != 1 or self.d * (self.d + 1) % self.p == 0:
            return False
        is_square = all(power % 2 == 0 for _, power in (quartic * own).factor_squarefree()[1])
        return is_square and curve.is_neutral(self.to_line(1))


@cache
def form_of(curve: Kummer | Montgomery) -> Form:
    hint = edwards_form(curve.row)
    return Form(curve, hint.d, hint.sign, hint.maps)


@cache
def half_of_base(curve: Kummer | Montgomery) -> Point:
    """The point H of which all a curve's tables hold multiples. The line has it only up to sign.

    It must have the prime order l, and 4H must map to twice the base.
    """
    form, half = form_of(curve), edwards_form(curve.row).half
    if not form.holds(half) or form.multiply(curve.order, half) != NEUTRAL:
        raise Refusal("the tables' point does not have prime order")
    twice_base = curve.affine(curve.double((curve.base, 1)))
    if curve.affine(form.to_line(form.multiply(4, half)[1])) != twice_base:
        raise Refusal("the tables' point is not half of the base")
    return half
