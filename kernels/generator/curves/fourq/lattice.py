"""The lattice that splits a 256-bit scalar into four parts of 63 bits (after [CL15], Section 4).

The main loop adds signed entries of a table, whose entry u is Q + u1 phi(Q) + u2 psi(Q) +
u3 psi phi(Q) for bits u. Each digit takes one bit from each of the parts t0 to t3. It is positive
if t0's bit is set, and uj is set if tj's bit equals that one. With M = 2^63 - 1, they add up to

    (2 t0 - M) Q + (t0 + t1 - M) phi(Q) + (t0 + t2 - M) psi(Q) + (t0 + t3 - M) psi phi(Q)

which is [t . WEIGHTS - M sum(EIGENVALUES)]Q. So any one solution t for a scalar stays one if a
vector z with z . WEIGHTS = 0 mod N is taken from it. Those form a lattice, and we take a near
one, found by rounding coordinates in a short basis [Bab86].

Importing this proves that the parts fit, for every scalar.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import floor, isqrt

from .affine import COFACTOR, TRACE, N, P

Vector = Sequence[int | Fraction]
DIGITS = 63

R = isqrt(P + TRACE // 2)
V = isqrt((4 * P**2 - TRACE**2) // 40)
assert 2 * R**2 - 2 * P == TRACE and 40 * V**2 == 4 * P**2 - TRACE**2

# On the isogenous curve. The paper's are four times these, as they include the way there and back.
PSI = (P + 1) * pow(R, -1, N) % N
PHI = (P - 1) * R**3 * pow((P + 1) ** 2 * V, -1, N) % N
assert PSI**2 % N == 2 and PHI**2 % N == N - 5
EIGENVALUES = (1, PHI, PSI, PHI * PSI)
WEIGHTS = (1 + sum(EIGENVALUES), *EIGENVALUES[1:])

# Q is tau([14]P), and the way back multiplies by 4. The loop makes up the rest of the cofactor.
FACTOR = COFACTOR // (14 * 4)

# Found by lattice reduction. Each vector lies in the lattice, and their determinant is +-N, the
# lattice's index, so they span all of it.
BASIS = (
    (-0x0F9083AC39BD9F5D, -0x188981870785D625, 0x06DDF6F6C8B6E998, 0x0B1404BED2D983F9),
    (0x08B28CB57106B5C5, 0x004671255CC18103, 0x166E7AA3027488F5, 0x1F67787DD03CBFBD),
    (0x04165588A077F493, -0x14B61CD07F1947E2, -0x2B2117203CD7B623, 0x05259924455BA885),
    (0x22F46C0EFBE7CCFD, -0x24CC8220E8EDB3DE, -0x04165588A077F493, -0x1B909374031A16C6),
)
assert all(sum(z * w for z, w in zip(b, WEIGHTS, strict=True)) % N == 0 for b in BASIS)


def _determinant(rows: Sequence[Vector]) -> Fraction:
    minors = ([other[1:] for other in (*rows[:i], *rows[i + 1 :])] for i in range(len(rows)))
    terms = ((-1) ** i * rows[i][0] * _determinant(minor) for i, minor in enumerate(minors))
    return Fraction(sum(terms) if rows else 1)


assert abs(_determinant(BASIS)) == N


def _coordinates(vector: Vector) -> list[Fraction]:
    """In the basis, by Cramer's rule."""
    replaced = ([*BASIS[:j], vector, *BASIS[j + 1 :]] for j in range(4))
    return [_determinant(rows) / _determinant(BASIS) for rows in replaced]


def combination(coordinates: Vector) -> list[Fraction]:
    return [Fraction(sum(c * b[i] for c, b in zip(coordinates, BASIS))) for i in range(4)]


def _solution(value: int) -> list[Fraction]:
    """The coordinates of a t with t . WEIGHTS = value mod N."""
    return _coordinates((value * pow(WEIGHTS[0], -1, N) % N, 0, 0, 0))


# For the scalar m, one solution is m UNIT + OFFSET. UNIT's coordinates are SLOPES, which are kept
# with 256 bits after the point.
SLOPES = [c % 1 for c in _solution(FACTOR)]
UNIT = list(map(int, combination(SLOPES)))
ROUNDED_SLOPES = [round(slope * 2**256) for slope in SLOPES]
ERRORS = [slope * 2**256 - rounded for slope, rounded in zip(SLOPES, ROUNDED_SLOPES)]

# Rounding leaves t in a cell of the lattice, stretched by those errors. Its corner is put where the
# cell's middle is that of the parts' range. From there, OFFSET's coordinates are INTERCEPTS, which
# are kept with 64 bits after the point.
CORNER = [c - (1 + error) / 2 for c, error in zip(_coordinates([2 ** (DIGITS - 1)] * 4), ERRORS)]
INTERCEPTS = [(c - at) % 1 for c, at in zip(_solution((2**DIGITS - 1) * sum(EIGENVALUES)), CORNER)]
OFFSET = list(map(int, combination([at + c for at, c in zip(CORNER, INTERCEPTS)])))
ROUNDED_INTERCEPTS = [floor(intercept * 2**64) for intercept in INTERCEPTS]


def part_range(i: int) -> tuple[Fraction, Fraction]:
    """Bounds on part i, over all scalars m below 2^256.

    Basis vector j is taken away floor(m slope + intercept) times, with both as they are rounded. So
    beyond the corner it is left with a fractional part, plus at most the errors of those two.
    """
    low = high = combination(CORNER)[i]
    for vector, error in zip(BASIS, ERRORS, strict=True):
        weights = min(error, Fraction(0)), 1 + max(error, Fraction(0)) + Fraction(1, 2**64)
        ends = [weight * vector[i] for weight in weights]
        low, high = low + min(ends), high + max(ends)
    return low, high


assert all(low >= 0 and high < 2**DIGITS for low, high in map(part_range, range(4)))
