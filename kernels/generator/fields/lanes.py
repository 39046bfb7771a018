"""Four field elements of one computation, side by side: lane j of each limb belongs to the j-th.

A field's operations then do four things at once. These move elements between the lanes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..ir.program import IFMA_BITS, Lanes, Value
from .field import Element, Field
from .limbs import LimbField, Pair

NEIGHBOURS = (1, 0, 3, 2)
LAST = 3


def permute(f: Field, a: Element, order: Lanes) -> Element:
    return [f.ir.permute(limb, order) for limb in a]


def permute_if(f: Field, a: Element, mask: Value, if_set: Lanes, if_clear: Lanes) -> Element:
    return [f.ir.permute_if(limb, mask, if_set, if_clear) for limb in a]


def blend(f: Field, a: Element, b: Element, lanes: Lanes) -> Element:
    return [f.ir.blend(x, y, lanes) for x, y in zip(a, b)]


def add_in(f: Field, a: Iterable[Value], b: Element, lanes: Lanes) -> Element:
    return [f.ir.add_in(x, y, lanes) for x, y in zip(a, b)]


def add_neighbours(f: Field, a: Iterable[Value], b: Element, lanes: Lanes) -> Element:
    return [f.ir.add_neighbours(x, y, lanes) for x, y in zip(a, b)]


def negate(f: Field, a: Element, lanes: Lanes) -> Iterator[Value]:
    """Limb by limb, so that each can be used before the next needs a register."""
    floor = [max(limb.high[i] for i in lanes) for limb in a]
    bias = f.bias(floor)
    if isinstance(f, LimbField) and not f.ir.target.write_masks:
        bias = f.bias_of_ones(floor) or bias
    return (f.ir.subtract_from(c, limb, lanes) for c, limb in zip(bias, a))


def hadamard(f: Field, a: Element, first_pair_only: bool = False) -> Element:
    """(a, b, c, d) -> (a + b, a - b, c + d, c - d), as (b, a, d, c) + (a, -b, c, -d)."""
    neighbours = tuple(i ^ 1 for i in range(f.ir.tracked))
    result, negated = [], negate(f, a, (1,) if first_pair_only else neighbours[::2])
    for limb in a:
        swapped, signed = f.ir.permute(limb, neighbours), next(negated)  # which may overwrite it
        result.append(
            f.ir.add_in(signed, swapped, (0, 1)) if first_pair_only else f.ir.add(swapped, signed)
        )
    return result


class LastLaneFactor:
    """Multiplies the last lane by an element x that a whole ladder shares.

    A four-way multiplication would idle in three lanes. But a x is the sum of a[i] row_i, where
    row_i = x R^i mod p is worked out once. A row's limbs lie across the lanes, four to a vector:

        (a[i], a[i], a[i], a[i]) * (row_i[4v], ..., row_i[4v + 3])

    Summed over i, that is columns 4v to 4v + 3 of a x. So there are about a quarter of the
    products, and nothing to reduce. IFMA's high halves land one column up, so they get the row one
    lane up as well.

    With 4v + 1 limbs, a whole vector would serve column n - 1 alone. But the other lanes' small
    constants need a product for each a[i] anyway, whose last lane is `spare`. It takes that column.
    IFMA's column n then goes to the first lane, as column 0 has no high halves.
    """

    def __init__(self, f: LimbField, x: Element, others: Lanes) -> None:
        """x is in every lane. `others` are small constants, for the first three lanes."""
        ir, self.f = f.ir, f
        self.ups = range(1 + (ir.target.factor_bits == IFMA_BITS))
        self.spare = f.n % 4 == 1
        self.width = f.n - 1 if self.spare else f.n + self.ups[-1]  # the columns in the rows
        # Both as [up][i], and the rows then by vector.
        self.rows: list[list[list[Value]]] = [[] for _ in self.ups]
        self.constants: list[list[Value]] = [[] for _ in self.ups]
        constant = ir.constant((*others, 0))
        for _ in range(f.n):
            for up in self.ups:
                row = [x[-1] if self.spare else ir.zero] * up + x
                self.rows[up].append(self._across(row))
                spare = ir.blend(constant, row[f.n - 1], (LAST,))
                self.constants[up].append(spare if self.spare else constant)
            shifted = [ir.zero, *x]
            x = f.carry(f.fold(lambda k, s=shifted: s[k] if k <= f.n else ir.zero))  # type: ignore[misc]

    def _across(self, limbs: Element) -> list[Value]:
        """Vector v gets limbs 4v to 4v + 3, each of which was in every lane."""
        ir = self.f.ir
        limbs = limbs + [ir.zero] * 7
        return [
            ir.blend(ir.blend(a, b, (1, 3)), ir.blend(c, d, (1, 3)), (2, 3))
            for a, b, c, d in (limbs[i : i + 4] for i in range(0, self.width, 4))
        ]

    def _sum(self, *pairs: Sequence[Pair]) -> Value:
        """Of the products in pairs[0]; or their low halves, and the high halves of pairs[1]."""
        return self.f.columns(lambda k: pairs[1 - k] if 0 <= 1 - k < len(pairs) else [])(1)

    def multiply(self, a: Element) -> Element:
        """a, which must be carried, times (*others, x)."""
        ir, n = self.f.ir, self.f.n
        limbs = permute(self.f, a, (LAST,) * 4)

        def products(v: int) -> list[list[Pair]]:
            return [[(x, row[v]) for x, row in zip(limbs, rows)] for rows in self.rows]

        def by_constants(k: int) -> Value:
            halves = zip((k, k - 1), self.constants)
            return self._sum(*([(a[i], c[i])] if 0 <= i < n else [] for i, c in halves))

        vectors = [self._sum(*products(v)) for v in range(len(self.rows[0][0]))]
        columns = [by_constants(k) for k in range(n + self.ups[-1])]
        places = {k: (vectors[k // 4], k % 4) for k in range(self.width)}
        if self.spare:
            places[n - 1] = ir.sum(columns), LAST
        if self.spare and self.ups[-1]:
            low, high = self._sum(products(0)[0]), self._sum([], products(0)[1])
            both = ir.add_in(low, high, (1, 2, 3))
            places |= {0: (low, 0), 1: (both, 1), 2: (both, 2), 3: (both, 3), n: (high, 0)}
        columns = [ir.insert(column, LAST, *places[k]) for k, column in enumerate(columns)]
        return self.f.fold(lambda k: columns[k] if k < len(columns) else ir.zero)
