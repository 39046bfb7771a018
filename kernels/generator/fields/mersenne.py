"""GF(p) for p = 2^127 - 1, where 2^127 = 1: to reduce is to add the high bits to the low ones.

In words, a carried element is at most p, so zero has two forms.

GF(p^2) has a product by Gauss's three: (x + yi)(u + vi) = (k - y (u + v)) + (k + x (v - u)) i,
where k = (x + y) u.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..ir.bounds import fold_range
from ..ir.numbers import Number, Numbers
from ..ir.program import IFMA_BITS, WORD, BoundError, Program, Value
from ..rows import Prime
from ..stages.kernel import LimbLayout
from .field import Element, Field
from .limbs import Pair, antidiagonal
from .multipliers import Ifma52
from .quadratic import Quadratic

BITS = 127
PRIME = Prime("p127", BITS, 1)
P = PRIME.size
WordOperation = Callable[[Value, Value, Value], tuple[Value, Value]]


class TwoWords(Field):
    """On a carry flag and a 64 x 64 multiplier. A sum stays unfolded until something needs less."""

    n, value_bytes = 2, 8

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.numbers = Numbers(program)

    def ceilings(self) -> list[int]:
        return [WORD, P >> 64]

    def _element(self, a: Number) -> Element:
        return self.numbers.padded(a, self.n)

    def _folded(self, a: Number) -> Number:
        while a.low < 0 or a.high > P:
            a = self.numbers.fold(a, BITS)
        return a

    def _carried(self, a: Element) -> Number:
        return self.ir.remember(tuple(a), lambda: self._folded(self.numbers.of(a)))

    def carry(self, a: Element) -> Element:
        return self._element(self._carried(a))

    def constant(self, value: int) -> Element:
        return self._element(self.numbers.constant(value % P))

    def add(self, a: Element, b: Element) -> Element:
        return self._element(self.numbers.add(self._carried(a), self._carried(b)))

    def sub(self, a: Element, b: Element) -> Element:
        return self._element(self._folded(self.numbers.sub(self._carried(a), self._carried(b))))

    def negate(self, a: Element) -> Element:
        return self._element(self.numbers.complement(self._carried(a), BITS))

    def reduce(self, wide: Number) -> Element:
        """Adds bits 0 to 126, bits 127 to 253, and bit 254."""
        low, high = self.numbers.split(wide, BITS)
        return self._element(self._folded(self.numbers.fold(high, BITS, onto=low)))

    def product(self, a: Element, b: Element, onto: Number | None = None) -> Number:
        """a b + onto, unreduced. a b = (a0 b0 + 2^128 a1 b1) + 2^64 (a0 b1 + a1 b0)."""
        numbers, (a0, a1), (b0, b1) = self.numbers, a, b
        low = numbers.product(a0, b0)
        cross = numbers.add(numbers.product(a0, b1), numbers.product(a1, b0))
        outer = numbers.join(low, numbers.product(a1, b1), 2)
        return numbers.add(numbers.add(outer, onto) if onto else outer, cross, 1)

    def mul(self, a: Element, b: Element) -> Element:
        """A product may reach 2^255, so b may be an unfolded sum."""
        return self.reduce(self.product(self.carry(a), b))

    def square(self, a: Element) -> Element:
        numbers, (low, high) = self.numbers, self.carry(a)
        cross = numbers.product(low, self.ir.add(high, high))
        outer = numbers.join(numbers.product(low, low), numbers.product(high, high), 2)
        return self.reduce(numbers.add(outer, cross, 1))


class TwoWordsByFlag(TwoWords):
    """Where testing a bit costs two operations. A result's last fold is then by the carry out of
    bit 127, which the flag holds already, and that bit is masked off afterwards.
    """

    def _around(self, operation: WordOperation, a: Element, b: Element, flag: Value) -> Element:
        """Adds or subtracts b, and then the carry that this leaves."""
        low, high = a
        for x, y in b, self.constant(0):
            low, flag = operation(low, x, flag)
            high, flag = operation(high, y, flag)
        return [low, self.ir.low_bits(high, BITS - 64)]

    def sub(self, a: Element, b: Element) -> Element:
        """With a borrow, a - b + 2^128 - 1 has bit 127 set, and without that bit is a - b + p."""
        return self._around(self.ir.sub_words, self.carry(a), self.carry(b), self.ir.zero)

    def reduce(self, wide: Number) -> Element:
        """The parts' sum s is at most 2p. With bit 127 set beforehand, it carries if s > p."""
        if wide.high <= P * P:  # as in a power, which the mask would hold up
            return super().reduce(wide)
        ir, (w0, w1, *above) = self.ir, self.numbers.padded(wide, 4)
        if fold_range(0, wide.high >> BITS, BITS, 1)[1] > P:
            raise BoundError(f"{ir.name}: {wide.high:#x} needs more than one round of folding")
        w1, flag = ir.take_top_bit(w1, leaving=1)
        w2, flag = ir.add_words(above[0], above[0], flag)
        w3, _ = ir.add_words(above[1], above[1], flag)
        w3, flag = ir.take_top_bit(w3)
        return self._around(ir.add_words, [w0, w1], [w2, w3], flag)


class QuadraticOnWords(Quadratic):
    """Each part is a sum of two products, with one reduction."""

    base: TwoWords

    def mul(self, a: Element, b: Element) -> Element:
        f, (re, im), (other_re, other_im) = self.base, *map(self.parts, map(self.carry, (a, b)))
        real = f.reduce(f.product(re, other_re, f.product(f.negate(im), other_im)))
        return real + f.reduce(f.product(re, other_im, f.product(im, other_re)))

    def cross_products(self, a: Element, b: Element, c: Element, d: Element) -> list[Element]:
        """By Gauss's products. His three sums cost more than a fourth product, unless shared."""
        f, once = self.base, self.ir.remember

        def gauss(left: Element, right: Element) -> Element:
            (x, y), (u, v) = self.parts(self.carry(left)), self.parts(self.carry(right))
            total = once(("sum", *left), lambda: f.carry(f.add(x, y)))
            for_y, for_x = once(("sums", *right), lambda: (f.sub(f.negate(u), v), f.sub(v, u)))
            k = f.product(total, u)
            return f.reduce(f.product(y, for_y, k)) + f.reduce(f.product(x, for_x, k))

        return [gauss(a, c), gauss(b, d), gauss(a, d), gauss(b, c)]


class DoubleWord(Field):
    """In C, where an element is one number of 128 bits."""

    n, value_bytes = 1, 16

    def ceilings(self) -> list[int]:
        return [P]

    def constant(self, value: int) -> Element:
        return [self.ir.constant(value % P)]

    def add(self, a: Element, b: Element) -> Element:
        return [self.ir.fold(self.ir.add(*a, *b), BITS)]

    def negate(self, a: Element) -> Element:
        return [self.ir.xor(*a, self.ir.constant(P))]

    def sub(self, a: Element, b: Element) -> Element:
        return self.add(a, self.negate(b))

    def mul(self, a: Element, b: Element) -> Element:
        """a b = (low mod 2^64) + 2^64 middle + 2^128 a1 b1, and 2^128 = 2."""
        ir = self.ir
        (a0, a1), (b0, b1) = ((ir.low_bits(x, 64), ir.shift_right(x, 64)) for x in a + b)
        low = ir.mul(a0, b0)
        twice_b1 = ir.add(b1, b1)
        cross = ir.mul(a0, twice_b1) if a is b else ir.add(ir.mul(a0, b1), ir.mul(a1, b0))
        middle = ir.add(cross, ir.shift_right(low, 64))
        below = ir.logic("or", ir.shift_left(ir.low_bits(middle, 63), 64), ir.low_bits(low, 64))
        return self.add([below], [ir.add(ir.mul(a1, twice_b1), ir.shift_right(middle, 63))])


class Totals(NamedTuple):
    """For each column: the sum of its products' low halves, and that of their high halves."""

    low: Element
    high: Element


class ThreeLimbs(Ifma52):
    """On IFMA, with limbs of 43, 43 and 41 bits. Sums of carried limbs are factors as they are."""

    LAYOUT, WIDTHS = LimbLayout(limbs=3, radix=43), (43, 43, 41)
    CEILINGS = tuple(3 << width - 1 for width in WIDTHS)  # half as much again
    WRAP_BITS = 2  # R^3 = 2^129 = 4
    FACTOR_LIMIT = 2**46
    PRODUCT_LIMIT = 2**56  # of a limb, from such factors

    def __init__(self, program: Program) -> None:
        super().__init__(program, PRIME, self.LAYOUT)

    def ceilings(self) -> list[int]:
        return list(self.CEILINGS)

    def carry(self, a: Element) -> Element:
        """One round. What passes the top limb has the weight 2^127, which is 1."""
        if all(limb.top <= most for limb, most in zip(a, self.ceilings())):
            return a
        ir, widths = self.ir, self.WIDTHS
        return [
            ir.add(ir.low_bits(a[i], widths[i]), ir.shift_right(a[i - 1], widths[i - 1]))
            for i in range(self.n)
        ]

    def factor(self, a: Element) -> Element:
        return a if max(limb.top for limb in a) <= self.FACTOR_LIMIT else self.carry(a)

    def start(self, floor: int = 0) -> Totals:
        """Totals that stand for zero, and whose limbs will be at least `floor`."""
        bias = [self.ir.constant(limb) for limb in self.bias([floor] * self.n)]
        return Totals(bias, self.constant(0))

    def accumulate(self, onto: Totals, a: Element, b: Element) -> Totals:
        """Adds a b. The products of columns 3 and 4 wrap round, with b's limb shifted."""
        ir, low, high = self.ir, list(onto.low), list(onto.high)

        def pairs(k: int) -> list[Pair]:
            above = antidiagonal(a, b, k + self.n)
            return antidiagonal(a, b, k) + [(x, ir.shift_left(y, self.WRAP_BITS)) for x, y in above]

        for totals, madd in (high, ir.madd_high), (low, ir.madd_low):
            for k in range(self.n):
                for x, y in pairs(k):
                    totals[k] = madd(totals[k], x, y)
        return Totals(low, high)

    def joined(self, totals: Totals) -> Element:
        """A high half has the weight 2^52 in its own column. The last column's wraps round."""
        shifts = (IFMA_BITS - self.radix + self.WRAP_BITS * (k == 0) for k in range(self.n))
        above = [self.ir.shift_left(totals.high[k - 1], shift) for k, shift in enumerate(shifts)]
        return self.add(totals.low, above)

    def mul(self, a: Element, b: Element) -> Element:
        return self.joined(self.accumulate(self.start(), self.factor(a), self.factor(b)))


class QuadraticOnLimbs(Quadratic):
    """With a point in each lane, other products fill any wait, so the fewest operations win."""

    base: ThreeLimbs

    def factors(self, a: Element) -> tuple[Element, Element]:
        re, im = map(self.base.factor, self.parts(a))
        return re, im

    def mul(self, a: Element, b: Element) -> Element:
        """By Gauss's products, which only ever add: both parts' totals start from those of k."""
        f, ir, (x, y), (u, v) = self.base, self.ir, self.factors(a), self.factors(b)
        bias = f.bias([p.top + q.top for p, q in zip(u, v)])
        minus_u = [ir.sub(ir.constant(c), limb) for c, limb in zip(bias, u)]
        k = f.accumulate(f.start(), f.add(x, y), u)
        real = f.joined(f.accumulate(k, y, list(map(ir.sub, minus_u, v))))
        return real + f.joined(f.accumulate(k, x, f.add(minus_u, v)))

    def square(self, a: Element) -> Element:
        f, (x, y) = self.base, self.factors(a)
        imaginary = f.mul(f.add(x, x), y)
        return f.mul(f.sub(x, y), f.add(x, y)) + imaginary


class StaggeredQuadratic(QuadraticOnLimbs):
    """With one point across the lanes, each product waits for the one before."""

    def mul(self, a: Element, b: Element) -> Element:
        """By Karatsuba's products. The real part is done after two of the three, and the next
        multiplication's first needs only real parts. So one part is carried while the multiplier
        works on the other.
        """
        f, (x, y), (u, v) = self.base, self.factors(a), self.factors(b)

        def product(left: Element, right: Element, floor: int) -> Element:
            return f.joined(f.accumulate(f.start(floor), left, right))

        xu, yv = product(x, u, f.PRODUCT_LIMIT), product(y, v, 0)
        real = list(map(self.ir.sub, xu, yv))
        both = product(f.add(x, y), f.add(u, v), 4 * f.PRODUCT_LIMIT)
        return real + list(map(self.ir.sub, both, f.add(xu, yv)))


def quadratic_on(program: Program, staggered: bool = False) -> Quadratic:
    """GF(p^2), in the form that suits the program's target."""
    if program.target.factor_bits == IFMA_BITS:
        return (StaggeredQuadratic if staggered else QuadraticOnLimbs)(ThreeLimbs(program))
    if program.target.value_bits > 64:
        return Quadratic(DoubleWord(program))
    return QuadraticOnWords((TwoWordsByFlag if program.target.bit_to_flag else TwoWords)(program))
