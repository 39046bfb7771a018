"""The field on each multiplier: 32 x 32 bits in vectors, IFMA's 52 x 52, and C's 64 x 64."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from ..ir.program import IFMA_BITS, Lanes, Program, Value
from ..rows import Prime
from ..stages.kernel import LimbLayout
from .field import Element
from .limbs import Columns, LimbField, Pair, antidiagonal

KARATSUBA_LIMBS = 8  # with fewer, its additions cost more than the products that it saves
MOST_SHIFTS = 4  # with more, a sum of shifts costs more than two products


class WholeProducts(LimbField):
    """A multiplier that returns all of a product."""

    def columns(self, pairs: Callable[[int], Sequence[Pair]]) -> Columns:
        return cache(lambda k: self.ir.sum(self.ir.mul(x, y) for x, y in pairs(k)))

    def add_multiple(self, total: Value, a: Value, factor: int) -> Value:
        if factor.bit_count() == 1 or a.top >> self.ir.target.factor_bits:
            return self.ir.add(total, self.shifted_sum(a, factor))
        return self.ir.add(total, self.ir.mul(a, self.ir.constant(factor)))

    def pairs(self, a: Element, b: Element, k: int) -> list[Pair]:
        """In a square, x y comes twice, so it is x (2y) once."""
        pairs = antidiagonal(a, b, k)
        if a is not b:
            return pairs
        half, odd = divmod(len(pairs), 2)
        return [(x, self.ir.add(y, y)) for x, y in pairs[:half]] + pairs[half : half + odd]

    def product(self, a: Element, b: Element) -> Columns:
        return self.columns(lambda k: self.pairs(a, b, k))


class Scalar64(WholeProducts):
    """Columns are 128 bits wide and slow to add, so products are carried at once."""

    # Three bits: for a sum or a biased difference of sums. 2 n (8 R)^2 still fits in a column.
    headroom = 8

    def product(self, a: Element, b: Element) -> Columns:
        """Where it fits, a factor of each high product takes the wrap's multiple beforehand."""
        (_, factor), *others = self.wraps
        if others or 2 * factor * max(limb.top for limb in b) >> 64:
            return super().product(a, b)

        def wrapped(k: int) -> list[Pair]:
            high = self.pairs(a, b, k + self.n)
            high = [(x, self.add_multiple(self.ir.zero, y, factor)) for x, y in high]
            return self.pairs(a, b, k) + high if k < self.n else []

        return self.columns(wrapped)

    def pieces(self, column: Value, factor: int, onto: Value) -> tuple[Value, Value]:
        """A wrap that would need many shifts multiplies each of the column's two words."""
        if factor.bit_count() <= MOST_SHIFTS:
            return super().pieces(column, factor, onto)
        ir = self.ir
        low = ir.mul(ir.low_bits(column, 64), ir.constant(factor))
        return low, ir.mul(ir.shift_right(column, 64), ir.constant(factor << 64 - self.radix))

    def fold(self, column: Columns) -> Element:
        a = super().fold(column)
        for i in [*range(self.n), 0]:
            self.carry_limbs(a, [i])
        return a


class Vector32(WholeProducts):
    # Just under the root of 2, so that a product of two limbs is under 2 R^2. With R = 2^29, a
    # column of 16 such is under 2^63, and two columns can be added before any carry.
    headroom = 1.4
    scales_uncarried = True

    def pieces(self, column: Value, factor: int, onto: Value) -> tuple[Value, Value]:
        """A wide column splits at bit 32, where the multiplier cuts it for nothing."""
        ir = self.ir
        if factor.bit_count() <= 2 and self.fits(column, factor, onto):
            return self.shifted_sum(column, factor), ir.zero
        low = ir.mul_low_half(column, ir.constant(factor))
        return low, ir.mul(ir.shift_right(column, 32), ir.constant(factor << 32 - self.radix))

    def scale(self, a: Element, factor: int | Lanes) -> Element:
        """Uncarried limbs split as in pieces(). That leaves so little that one round carries it."""
        if not self._too_wide(a):
            return super().scale(a, factor)
        ir, factors = self.ir, self.ir.lanes(factor)
        columns = [*(ir.mul_low_half(limb, ir.constant(factors)) for limb in a), ir.zero]
        # The top limb's upper piece takes the wrap with its factor, if the multiplier has room.
        has_room = max(factors) * max(wrap for _, wrap in self.wraps) < 2**self.radix
        for k, limb in enumerate(a, 1):
            for above, wrap in self.wraps if k == self.n and has_room else [(k, 1)]:
                multiple = ir.constant(x * wrap << 32 - self.radix for x in factors)
                columns[above] = ir.add(columns[above], ir.mul(ir.shift_right(limb, 32), multiple))
        return self.fold(lambda k: columns[k] if k <= self.n else ir.zero)

    def product(self, a: Element, b: Element) -> Columns:
        if self.wraps == [(0, 1), (self.n // 2, 1)]:
            return self._golden(a, b)
        wrapped = a is b and self.layout.full_squares and self._wrapped_square(a)
        return wrapped or self._polynomial_product(a, b)

    def _polynomial_product(self, a: Element, b: Element) -> Columns:
        """Halves are halved again if the product of their own halves' sums still fits."""
        middle = 2 * (len(a) + 1) * max(x.top for x in a) * max(y.top for y in b)
        shortest = 2 * KARATSUBA_LIMBS if a is b else KARATSUBA_LIMBS  # a square has half to save
        if len(a) < shortest or (len(a) < self.n and middle >> 64):
            return super().product(a, b)
        if len(a) % 2 == 0:
            return self._karatsuba(a, b)
        # Uneven halves would waste sums, so an odd length's top limbs go the plain way.
        top, below = len(a) - 1, self._karatsuba(a[:-1], b[:-1])

        def column(k: int) -> Value:
            pairs = antidiagonal(a, b, k) if k >= top else []
            ends = pairs[:1] + pairs[1:][-1:]
            return self.ir.sum([below(k), *(self.ir.mul(x, y) for x, y in ends)])

        # All before the fold: then the factors' registers are free for it.
        columns = [column(k) for k in range(2 * len(a))]
        return lambda k: columns[k] if k < len(columns) else self.ir.zero

    def _wrapped_square(self, a: Element) -> Columns | None:
        """Where the wrap is 2w and all fits, a high product x y is (2x)(w y), and needs no fold.

        One that comes twice is (4x)(w y).
        """
        ir, n, (_, wrap), top = self.ir, self.n, self.wraps[0], max(limb.top for limb in a)
        overflows = top * max(wrap // 2, 4) >> 32 or (1 + (n - 1) * wrap) * top**2 >> 64
        if wrap % 2 or wrap.bit_count() == 1 or overflows:  # a power of 2 folds cheaply as it is
            return None

        def wrapped(k: int) -> list[Pair]:
            pairs = antidiagonal(a, a, k + n)
            half, odd = divmod(len(pairs), 2)
            high = [
                (ir.shift_left(x, 2 if i < half else 1), ir.mul(y, ir.constant(wrap // 2)))
                for i, (x, y) in enumerate(pairs[: half + odd])
            ]
            return self.pairs(a, a, k) + high if k < n else []

        return self.columns(wrapped)

    def _golden(self, a: Element, b: Element) -> Columns:
        """Karatsuba's method where t = R^(n/2) has t^2 = t + 1, so that nothing is left to fold:

            a b = low + high + t (middle - low),  with middle = (a0 + a1)(b0 + b1)

        Each of the three has a lower half and an upper, which is worth one t more. So the result's
        halves are low0 - low1 + high0 + middle1, and high1 - low0 + middle0 + middle1.
        """
        ir, h = self.ir, self.n // 2
        halves = [[ir.zero] * h, [ir.zero] * h]

        def gather(part: Callable[[Element], Element], *uses: tuple[int, int, str]) -> None:
            x = part(a)
            column = self._polynomial_product(x, x if a is b else part(b))
            for k in range(h):
                for source, to, op in uses:
                    total, term = halves[to][k], column(k + source * h)
                    if term.top:
                        halves[to][k] = ir.wrapping(op, total, term) if total.top else term

        gather(lambda x: x[h:], (0, 0, "add"), (1, 1, "add"))
        gather(lambda x: self.add(x[:h], x[h:]), (1, 0, "add"), (0, 1, "add"), (1, 1, "add"))
        gather(lambda x: x[:h], (0, 0, "add"), (1, 0, "sub"), (0, 1, "sub"))
        columns = [ir.exact(total, {*a, *b}) for half in halves for total in half]
        return lambda k: columns[k] if k < self.n else ir.zero

    def _karatsuba(self, a: Element, b: Element) -> Columns:
        """With t = R^h, a = a0 + t a1 and b = b0 + t b1; low = a0 b0 and high = a1 b1:

            a b = (1 - t)(low - t high) + t (a0 + a1)(b0 + b1)

        `mixed` is where low and t high overlap, and serves twice. The differences may wrap;
        multiplied out, a column is bounded.
        """
        ir, h = self.ir, len(a) // 2

        def product_of(part: Callable[[Element], Element]) -> Columns:
            x = part(a)
            return self._polynomial_product(x, x if a is b else part(b))

        low, high = product_of(lambda x: x[:h]), product_of(lambda x: x[h:])
        lows, highs = [low(k) for k in range(2 * h - 1)], [high(k) for k in range(2 * h - 1)]
        mixed = [ir.wrapping("sub", x, y) for x, y in zip(lows[h:], highs)]
        middle = product_of(lambda x: self.add(x[:h], x[h:]))
        limbs = {*a, *b}

        @cache
        def column(k: int) -> Value:
            block, i = divmod(k, h)
            if block == 0 or k >= 3 * h - 1:
                return high(k - 2 * h) if block else low(k)
            total = ir.wrapping("sub", middle(k - h), lows[i] if block == 1 else highs[h + i])
            if i == h - 1:  # low has no such column, so `mixed` would be -high
                total = ir.wrapping("sub", total, highs[i])
            else:
                total = ir.wrapping("add" if block == 1 else "sub", total, mixed[i])
            return ir.exact(total, limbs)

        return column


Term = tuple[Callable[[Value, Value, Value], Value], Value, Value]
Group = tuple[int, list[Term]]  # terms, and by how many bits their sum is shifted


class Ifma52(LimbField):
    """A product's high half has weight 2^52, so it joins the next column shifted by 52 - radix."""

    headroom = 2  # R is at most 2^51, and the multiplier reads 52 bits

    def add_multiple(self, total: Value, a: Value, factor: int) -> Value:
        if factor.bit_count() == 1 or a.top * factor >> IFMA_BITS:
            return self.ir.add(total, self.shifted_sum(a, factor))
        return self.ir.madd_low(total, a, self.ir.constant(factor))

    def pieces(self, column: Value, factor: int, onto: Value) -> tuple[Value, Value]:
        """A wrap that is too wide for shifts, or would need many, goes through the multiplier."""
        ir, ones = self.ir, factor.bit_count()
        is_narrow = factor << self.radix < ir.capacity // 8  # room for sums of a few such limbs
        if ones == 1 or (is_narrow and (ones <= MOST_SHIFTS or self.layout.word_products)):
            return super().pieces(column, factor, onto)
        rest, wrap = ir.low_bits(column, self.radix), ir.constant(factor)
        above = ir.shift_left(ir.madd_high(ir.zero, rest, wrap), IFMA_BITS - self.radix)
        above = self.add_multiple(above, ir.shift_right(column, self.radix), factor)
        return ir.madd_low(ir.zero, rest, wrap), above

    def _horner(self, groups: list[Group], starts: Mapping[int, Value] | None = None) -> Value:
        """The sum of the groups' terms, each group shifted left by its number of bits.

        An IFMA instruction adds to a total for nothing, but cannot shift. So the group with the
        largest shift goes first, and the total moves up before the next joins it, as in Horner's
        rule: 2^s A + 2^t B = 2^t (2^(s - t) A + B). `position` is the shift that is still owed.

        Each instruction waits for the one before on the same total. When `depth` are `waiting`,
        the total is put `aside`, and a fresh chain starts: from zero, or from starts[shift].
        """
        ir, depth, starts = self.ir, self.layout.depth, dict(starts or {})
        total, waiting, position = ir.zero, 0, 0
        for shift, terms in sorted(groups, key=lambda group: -group[0]):
            if not terms:
                continue
            total, position = ir.shift_left(total, max(position - shift, 0)), shift
            for first in range(0, len(terms), depth):
                chain, aside = terms[first : first + depth], ir.zero
                start = starts.pop(shift, None) if first + depth >= len(terms) else None
                if start or waiting + len(chain) > depth:
                    aside, total, waiting = total, start or ir.zero, 0
                for madd, x, y in chain:
                    total, waiting = madd(total, x, y), waiting + 1
                total = ir.add(aside, total)
        assert not starts
        return ir.shift_left(total, position)

    def _halves(self, pairs: Callable[[int], Sequence[Pair]], k: int, shift: int) -> list[Group]:
        """Column k has the low halves of its products, and the high halves of column k - 1's."""
        high: list[Term] = [(self.ir.madd_high, x, y) for x, y in pairs(k - 1)]
        low: list[Term] = [(self.ir.madd_low, x, y) for x, y in pairs(k)]
        return [(shift + IFMA_BITS - self.radix, high), (shift, low)]

    def columns(self, pairs: Callable[[int], Sequence[Pair]]) -> Columns:
        return cache(lambda k: self._horner(self._halves(pairs, k, 0)))

    def _groups(self, a: Element, b: Element, k: int) -> list[Group]:
        """Of column k of a b."""
        if a is not b:
            return self._halves(lambda k: antidiagonal(a, b, k), k, 0)

        def cross(k: int) -> list[Pair]:
            pairs = antidiagonal(a, a, k)
            return pairs[: len(pairs) // 2]

        def diagonal(k: int) -> list[Pair]:
            return [(a[k // 2], a[k // 2])] if k % 2 == 0 and 0 <= k < 2 * self.n else []

        # Cross terms count twice: by a doubled factor if that fits, or else by one more shift.
        if 2 * max(limb.top for limb in a) >> IFMA_BITS == 0:
            return self._halves(
                lambda k: [(x, self.ir.add(y, y)) for x, y in cross(k)] + diagonal(k), k, 0
            )
        return self._halves(cross, k, 1) + self._halves(diagonal, k, 0)

    def _starts(self, high: Value, wrap: int, groups: list[Group]) -> dict[int, Value]:
        """high times the wrap, shared between the first chain of a column and its last.

        A chain's total is shifted anyway, and adds for nothing. So 144 h = 2 (64 h) + 16 h costs
        just two shifts, and 19 h = 2 (9 h) + h a shift and a sum.
        """
        shifts = [shift for shift, terms in groups if terms]
        first, last = max(shifts), min(shifts)
        late = wrap % 2**first
        if not late and not self.layout.word_products and wrap.bit_count() > 1:
            late = wrap & -wrap
        if first == last or (late and self.layout.word_products):
            late = wrap
        parts = {first: wrap - late} | {last: late}
        return {s: self.shifted_sum(high, x >> s) for s, x in parts.items() if x}

    def product(self, a: Element, b: Element) -> Columns:
        """Where it fits, a high column comes first, and a low one's chains start from its fold."""
        ir, n = self.ir, self.n
        plain = cache(lambda k: self._horner(self._groups(a, b, k)))
        (_, wrap), *others = self.wraps
        if not self.layout.folds_first or others:
            return plain
        highs = [plain(k + n) for k in range(n)]
        if not all(self.fits(high, wrap, highs[0]) for high in highs):
            return plain

        @cache
        def folded(k: int) -> Value:
            if k >= n:
                return ir.zero
            groups = self._groups(a, b, k)
            if any(terms for shift, terms in groups if shift == 0):
                return self._horner(groups, self._starts(highs[k], wrap, groups))
            return self.add_multiple(plain(k), highs[k], wrap)

        return folded

    def scale(self, a: Element, factor: int | Lanes) -> Element:
        """Multiplies and carries in one round.

        A limb r + R c, times k, leaves r k mod R in its place, and gives floor(r k / R) + c k to
        the next. That floor is a high half, once k is `aligned` by 2^52 / R.
        """
        ir, radix = self.ir, self.radix
        constant = ir.constant(factor)
        if self.layout.word_products and max(limb.top for limb in a) > self.limit:
            a = self.carry(a)
            if max(limb.top for limb in a) * constant.top < ir.capacity // 4:
                return [ir.mul_words(limb, constant) for limb in a]
        aligned = ir.constant(x << IFMA_BITS - radix for x in ir.lanes(factor))
        rests = [ir.low_bits(limb, radix) if limb.top >> IFMA_BITS else limb for limb in a]
        result = [ir.low_bits(ir.madd_low(ir.zero, rest, constant), radix) for rest in rests]
        for i in reversed(range(self.n)):
            terms: list[Term] = [(ir.madd_high, rests[i], aligned)]
            if rests[i] is not a[i]:
                carry = ir.shift_right(a[i], radix)
                assert carry.top * constant.top >> IFMA_BITS == 0
                terms.append((ir.madd_low, carry, constant))
            if self.layout.word_products and i + 1 < self.n:
                for madd, x, y in terms:
                    result[i + 1] = madd(result[i + 1], x, y)
            else:
                self.add_at(result, i + 1, ir.sum(madd(ir.zero, x, y) for madd, x, y in terms))
        return result


def field_on(program: Program, prime: Prime, layout: LimbLayout) -> LimbField:
    kinds: dict[int, type[LimbField]] = {32: Vector32, IFMA_BITS: Ifma52, 64: Scalar64}
    return kinds[program.target.factor_bits](program, prime, layout)
