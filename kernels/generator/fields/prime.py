"""GF(p) for p = 2^m - c, as operations see it: on whole words, and to and from the loops' limbs."""

from __future__ import annotations

from ..c_text import word_count
from ..ir.program import Program
from ..primes import odd_part, root_of_unity
from ..rows import Prime
from ..stages.kernel import LimbLayout
from ..stages.memory import Pointer
from ..stages.operation import Operation
from ..stages.values import Mask, Words, load_words, store_words
from . import division
from .residues import Residue, Ring
from .saturated import Saturated


class PrimeRing(Ring):
    def __init__(self, op: Operation, prime: Prime) -> None:
        super().__init__(op, prime.name, word_count(prime.bits))
        self.prime = prime

    def field(self, program: Program) -> Saturated:
        return Saturated(program, self.prime)

    def constant(self, value: int) -> Residue:
        return super().constant(value % self.prime.size)

    def fraction(self, numerator: int, denominator: int) -> Residue:
        return self.constant(numerator * pow(denominator, -1, self.prime.size))

    def is_reduced(self, words: Words) -> Mask:
        return words.is_below(f"{self.name}_is_reduced", self.prime.size)

    def truncated(self, words: Words) -> Residue:
        """The number's low m bits."""
        return self.at(words.low_bits(self.prime.bits).at)

    def reduce(self, a: Residue) -> Residue:
        def body(ir: Program) -> None:
            f, p = self.field(ir), self.prime.size
            number = f.numbers.of(f.load("a"))
            while number.high >= 2 * p:
                number = f.numbers.fold(number, f.m, f.c)
            store_words(ir, "r", f.numbers.reduce_once(number, p))

        r = self.new()
        self.compute("reduce", "r = a mod p, below p", body, r=r.at, a=a.at)
        return r

    def divide(self, a: Residue, b: Residue) -> Residue:
        return division.divide(self.prime, a, b)

    def square_root(self, a: Residue) -> Residue:
        """A root, if there is one. For p = 5 mod 8 this is Atkin's formula."""
        p = self.prime.size
        if p % 4 == 3:
            return a ** ((p + 1) // 4)
        if p % 8 == 1:
            return self._tonelli_shanks(a)
        twice = a + a
        power = twice ** ((p - 5) // 8)
        root_of_minus_one = twice * power * power
        return a * power * (root_of_minus_one - 1)

    def _tonelli_shanks(self, a: Residue) -> Residue:
        """In constant time, for p - 1 = q 2^s. Always root^2 = a error, where error is a root of
        unity. Each round halves the most that its order can be, by a `unit` of twice that order.
        """
        p = self.prime.size
        (odd, twos), unit = odd_part(p - 1), root_of_unity(p)
        power = a ** (odd // 2)
        root = a * power
        error = root * power
        for squarings in reversed(range(twos - 1)):
            is_halved = (error.squared(squarings) if squarings else error).equals(1)
            root, unit = is_halved.select(root, root * unit), unit * unit % p
            error = is_halved.select(error, error * unit) if squarings else error
        return root

    # ---- Limbs, which lie `stride` words apart ----

    def _job(self, direction: str, layout: LimbLayout, stride: int) -> str:
        return f"{direction}_{layout.limbs}x{layout.radix}_by{stride}"

    def to_limbs(self, limbs: Pointer, a: Residue, layout: LimbLayout, stride: int = 1) -> None:
        """For an element that is canonical, or truncated()."""

        def body(ir: Program) -> None:
            words, m = load_words(ir, "a", self.words), self.prime.bits
            for i, start in enumerate(range(0, m, layout.radix)):
                limb = ir.bit_field(words, start, min(layout.radix, m - start))
                ir.store("limbs", 8 * stride * i, limb)

        job = self._job("to_limbs", layout, stride)
        self.compute(job, "The limbs of a's low m bits.", body, limbs=limbs, a=a.at)

    def from_limbs(self, limbs: Pointer, layout: LimbLayout, stride: int = 1) -> Residue:
        def body(ir: Program) -> None:
            f = self.field(ir)
            total = f.numbers.constant(0)
            for i in range(layout.limbs):
                index, shift = divmod(layout.radix * i, 64)
                limb = f.numbers.of([ir.load("limbs", 8 * stride * i)])
                total = f.numbers.add(total, f.numbers.shift_left(limb, shift), index)
            f.store("r", f.numbers.padded(total, f.n))

        r, job = self.new(), self._job("from_limbs", layout, stride)
        self.compute(job, "r = the sum of limbs of any size.", body, r=r.at, limbs=limbs)
        return r
