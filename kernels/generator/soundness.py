"""Whether a Kummer line or a Montgomery curve is what its row says, and is safe under its rule."""

from __future__ import annotations

from itertools import count, islice

from .primes import is_prime, is_square
from .rows import KummerLine, MontgomeryCurve

Curve = KummerLine | MontgomeryCurve
GREATEST_TWIST_COFACTOR = 16
LEAST_EMBEDDING_DEGREE = 1000
TWIST_SAMPLES = 64  # a scalar rule that misses any point of small order misses at least half


class Unsound(Exception):
    pass


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unsound(otherwise)


class _Line:
    """The abscissas of y^2 = x (x^2 + a x + b) and its twist. `base` is the base's."""

    def __init__(self, curve: Curve) -> None:
        self.p = p = curve.field.size
        if isinstance(curve, MontgomeryCurve):
            require((curve.a**2 - 4) % p, "the curve is singular")
            self.a, self.b, self.base = curve.a, 1, curve.base
        else:  # Legendre's form, as in curves/prime/legendre.py
            a2, b2 = curve.a2, curve.b2
            require(a2 * b2 * (a2**2 - b2**2) % p, "the curve is singular")
            require((a2 - b2 * curve.base) % p, "the base is the neutral point")
            mu = a2**2 * pow(a2**2 - b2**2, -1, p) % p
            self.a, self.b, self.base = -mu - 1, mu, a2 * pow(a2 - b2 * curve.base, -1, p) % p

    def cubic(self, x: int) -> int:
        return x * (x * x + self.a * x + self.b) % self.p

    def kills(self, k: int, x0: int) -> bool:
        """Whether [k]P is neutral, by Montgomery's ladder. P must not have order 2."""
        p, a, b, points = self.p, self.a, self.b, [(1, 0), (x0, 1)]
        for bit in map(int, f"{k:b}"):
            (x, z), (u, w) = points[bit], points[1 - bit]
            points[1 - bit] = (x * u - b * z * w) ** 2 % p, x0 * (x * w - z * u) ** 2 % p
            points[bit] = (
                (x * x - b * z * z) ** 2 % p,
                4 * x * z * (x * (x + a * z) + b * z * z) % p,
            )
        return points[0][1] == 0


def twist_cofactor(points: int) -> int:
    """For a twist that has so many points; or 0, if they are no small multiple of a prime."""
    cofactors = range(1, GREATEST_TWIST_COFACTOR + 1)
    return next((h for h in cofactors if points % h == 0 and is_prime(points // h)), 0)


def check(curve: Curve) -> None:
    """A base of order l proves the count, as Hasse's interval holds one multiple of l at most."""
    p, order, factor = curve.field.size, curve.order, curve.scalar.factor
    require(is_prime(p), "the prime is not prime")
    require(is_prime(order), "the order is not prime")
    require(order != p, "the curve is anomalous: its order is the prime")
    require(curve.trace**2 <= 4 * p, "cofactor * order is outside Hasse's interval")
    line, is_kummer = _Line(curve), isinstance(curve, KummerLine)
    require(
        line.cubic(line.base) and line.kills(order * (1 + is_kummer), line.base),
        "the base's order is not `order`" + ", or twice that" * is_kummer,
    )
    require(
        curve.twist_cofactor,
        f"the twist's order is not a prime times at most {GREATEST_TWIST_COFACTOR}",
    )
    twist_order = (p + 1 + curve.trace) // curve.twist_cofactor
    for name, n in ("curve", order), ("twist", twist_order):
        degree = next((k for k in range(1, LEAST_EMBEDDING_DEGREE) if pow(p, k, n) == 1), 0)
        require(not degree, f"the {name}'s embedding degree is only {degree}")
    if factor % curve.twist_cofactor:
        on_twist = (x for x in count(1) if not is_square(line.cubic(x) * line.cubic(line.base), p))
        require(
            all(line.kills(factor * twist_order, x) for x in islice(on_twist, TWIST_SAMPLES)),
            f"the twist, whose cofactor is {curve.twist_cofactor}, has a point of small order"
            f" that the scalar rule's factor {factor} does not clear",
        )
