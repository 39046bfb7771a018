"""Words as integers. Each has an exact linear form, and an interval.

Splitting x at bit k gives two atoms, with x = remainder + 2^k quotient. Masks, shifts, the halves
of a product, the carry flag and overflow are all such splits. If the interval settles the quotient,
there is no new atom; so an overflow that cannot happen leaves no trace, and one that can leaves a
quotient that nothing cancels.
"""

from __future__ import annotations

from collections.abc import Container, Hashable
from math import gcd

from .. import solver, terms
from ..terms import Term, Value
from . import intervals
from .base import ONE, Atom, Chosen, Defined, Domain, Form, Product
from .intervals import ZERO, Floor, Number, Remainder, combine, is_carry, is_overflow

Split = tuple[Number, Number]  # the quotient and the remainder
NEARBY = 300  # the terms that the solver sees, when it is asked about a carry


class Integers(Domain[Number]):
    """`live` is the terms that matter, and is a hint: a carry that is not there must be 0."""

    def __init__(self, live: Container[Value] | None = None) -> None:
        super().__init__()
        self.live = live
        # Equal numbers share these, by whichever instructions they came about.
        self.choices: dict[Hashable, Chosen] = {}
        self.factors: dict[Hashable, Defined] = {}
        self.products: dict[Hashable, Product] = {}
        self.splits: dict[Hashable, Split] = {}
        self.overflows: dict[Hashable, Split] = {}

    def constant(self, value: int) -> Number:
        return Number({ONE: value}, value, value) if value else ZERO

    def unknown(self, limit: int) -> Number:
        return Number.of({Atom(0, limit): 1}) if limit else ZERO

    def choice(self, bit: Hashable, if_set: Number, if_clear: Number) -> Number:
        low, high = min(if_set.low, if_clear.low), max(if_set.high, if_clear.high)
        key = bit, frozenset(if_set.form.items()), frozenset(if_clear.form.items())
        atom = self.choices.setdefault(key, Chosen(low, high, bit, if_set.form, if_clear.form))
        return Number({atom: 1}, low, high)

    def form(self, number: Number) -> Form:
        return number.form

    def operation(self, op: str, a: Number, b: Number) -> Number | None:
        if op in ("add", "sub"):
            return a.plus(b, 1 if op == "add" else -1)
        if op in ("wrap", "low"):
            return (self._overflow if op == "wrap" else self._split)(a, b.low)[1]
        if op in ("carry", "shr"):
            quotient = (self._overflow if op == "carry" else self._split)(a, b.low)[0]
            self._account_for(quotient.form)
            # Parts of either sign would spoil the bounds of a product that is multiplied out.
            has_mixed_parts = (
                op == "shr" and intervals.interval(quotient.form)[0] < 0 <= quotient.low
            )
            return quotient.named() if has_mixed_parts else quotient
        if op == "mul":
            return self._product(a, b)
        if op == "shl":
            return a.times(2**b.low)
        if op == "and" and b.is_constant:
            return self._masked(a, b.low)
        is_all_ones = b.is_constant and b.low == 2 ** b.low.bit_length() - 1
        if op == "xor" and is_all_ones and a.low >= 0 and a.high <= b.low:
            return b.plus(a, -1)
        if op in ("or", "xor"):  # of bits that do not overlap
            for x, y in (a, b), (b, a):
                if x.low >= 0 and x.high >> y.trailing_zeros == 0:
                    return a.plus(b)
        return None

    def _masked(self, a: Number, mask: int) -> Number | None:
        """a & mask, where a has only two values or the mask is one run of bits."""
        if len(a.form) == 1:
            ((atom, c),) = a.form.items()
            if atom.high - atom.low == 1:  # such as a carry: any function of it is linear
                first, second = c * atom.low & mask, c * atom.high & mask
                above = Number.of({atom: 1}).plus(self.constant(atom.low), -1)
                return self.constant(first).plus(above, second - first)
        start, end = (mask & -mask).bit_length() - 1, mask.bit_length()
        if mask != 2**end - 2**start:
            return None
        return self._split(self._split(a, start)[0], end - start)[1].times(2**start)

    # ---- Carries that intervals cannot rule out ----

    def _evaluate(self, term: Term) -> Number:
        number = super()._evaluate(term)
        if term.op != "wrap" or self.live is None:
            return number
        whole, bits = self._number(term.args[0]), term.args[1]
        if (
            whole.low >= 0
            and any(map(is_carry, whole.form))
            and terms.carry(*term.args) not in self.live
        ):
            lost = self._overflow(whole, bits)[0].form
            if lost.keys() & self.suspects.keys() and self._fits(term.args[0], bits):
                self._account_for(lost)
                return whole.within(0, 2**bits - 1).named()
        return number

    def _fits(self, total: Term, bits: int) -> bool:
        """Asks the solver. Products, and whatever came long before, are known by their bounds."""
        cone = terms.cone([total])
        oldest = sorted(term.serial for term in cone)[-NEARBY:][0]
        edge = {
            term
            for term in cone
            if term.serial < oldest or term.op == "state" or terms.is_product_of_unknowns(term)
            if self.known[term].low >= 0
        }
        args = (arg for term in terms.cone([total], edge) for arg in term.args)
        limits: dict[Value, int] = {arg: self.known[arg].high for arg in args if arg in edge}
        return solver.is_linear_and_true(terms.less(total, 2**bits), limits)

    # ---- Products ----

    def _factor(self, a: Number) -> tuple[int, Defined]:
        """a, as a multiple of a name that its other multiples share."""
        if a.as_factor is None:
            multiple = gcd(*a.form.values())
            part = a.divided(multiple)
            name = Defined(part.low, part.high, part.form)
            a.as_factor = multiple, self.factors.setdefault(frozenset(part.form.items()), name)
        return a.as_factor

    def _product(self, a: Number, b: Number) -> Number:
        if a.is_constant or b.is_constant:
            return b.times(a.low) if a.is_constant else a.times(b.low)
        (m, x), (n, y) = self._factor(a), self._factor(b)
        names = (x, y) if x.serial <= y.serial else (y, x)
        if names not in self.products:
            corners = x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high
            self.products[names] = Product(min(corners), max(corners), *names)
        product = self.products[names]
        return Number({product: m * n}, m * n * product.low, m * n * product.high)

    # ---- Splits ----

    def _split(self, x: Number, bits: int) -> Split:
        if x.low >> bits == x.high >> bits:
            quotient = self.constant(x.low >> bits)
            return quotient, x if quotient is ZERO else x.plus(quotient, -(2**bits)).named()
        if (
            bits == 63
            and x.low >= 0
            and x.high >> 64 == 0
            and (top := intervals.top_bit_by_cases(x))
        ):
            return top, x.plus(top, -(2**63)).within(0, 2**63 - 1).named()
        quotient, remainder = self._normal_split(x, bits) if bits else (x, ZERO)
        return quotient.within(x.low >> bits, x.high >> bits), remainder.within(0, 2**bits - 1)

    def _normal_split(self, x: Number, bits: int) -> Split:
        """Takes the split to its simplest form, so that equal quotients share an atom."""
        size = max(x.high, ~x.low).bit_length()
        if size < bits:  # the quotient is just the sign
            sign, rest = self._split(x, size)
            return sign, rest.plus(sign, 2**size - 2**bits)
        if whole := {atom: c >> bits for atom, c in x.form.items() if c % 2**bits == 0}:
            quotient, remainder = self._split(Number.of(combine(x.form, whole, -(2**bits))), bits)
            return quotient.plus(Number.of(whole)), remainder
        if zeros := x.trailing_zeros:
            quotient, remainder = self._split(x.divided(2**zeros), bits - zeros)
            return quotient, remainder.times(2**zeros)
        key = frozenset(x.form.items()), bits
        if key not in self.splits:
            self.splits[key] = self._new_split(x, bits)
        return self.splits[key]

    def _new_split(self, x: Number, bits: int) -> Split:
        inner = next(iter(x.form)) if list(x.form.values()) == [1] else None
        # A split of a remainder is a split of the original; but a word of a long number stays one.
        if isinstance(inner, Remainder) and inner.bits > bits and not inner.has_wrapped:
            above, rest = self._split(inner.dividend, bits)
            return Number.of({Remainder(above, inner.quotient, inner.bits - bits): 1}), rest
        if isinstance(inner, Floor):  # so is a split of a quotient
            quotient = self._split(inner.dividend, inner.bits + bits)[0]
            return quotient, Number.of({Remainder(x, quotient, bits): 1})
        floor = Floor(x, bits, self.instruction)
        floor.remainder = Remainder(x, Number.of({floor: 1}), bits)
        return floor.remainder.quotient, Number.of({floor.remainder: 1})

    def _account_for(self, overflows: Form) -> None:
        for atom in overflows:
            self.suspects.pop(atom, None)

    def _overflow(self, x: Number, bits: int) -> Split:
        """A split whose quotient had better be known, so that it is worth tighter bounds."""
        has_carry = any(is_carry(atom) and abs(c) == 1 for atom, c in x.form.items())
        if x.low >> bits == x.high >> bits and not has_carry:
            return self._split(x, bits)
        if (x, bits) not in self.overflows:
            self.overflows[x, bits] = self._tight_split(x, bits, has_carry)
        return self.overflows[x, bits]

    def _tight_split(self, x: Number, bits: int, has_carry: bool) -> Split:
        """`has_carry` says that x is a word of a longer sum, whose bounds may be better."""
        x = x.within(*intervals.tightened(x.form))
        is_close = x.low == -1 or x.high == 2**bits
        if has_carry and is_close and intervals.fits(x.form, bits):
            x = x.within(0, 2**bits - 1)
        if x.low >> bits != x.high >> bits:
            form, lost = _without_overflows(x.form, bits, is_deep=not has_carry)
            whole = Number(form, *intervals.tightened(form)) if lost else x
            if whole.low >> bits == whole.high >> bits:
                quotient, remainder = self._tight_split(whole, bits, has_carry)
                self._account_for(lost)
                return quotient.plus(Number.of(lost)), remainder
        quotient, remainder = self._split(x, bits)
        for atom in quotient.form:
            if isinstance(atom, Floor) and not atom.is_overflow:
                atom.is_overflow = True
                self.suspects[atom] = atom.instruction
        return quotient, remainder.named() if has_carry and quotient is ZERO else remainder


def _without_overflows(form: Form, bits: int, is_deep: bool) -> tuple[Form, Form]:
    """The form as a + 2^bits b, where a is what the sum would be if its parts had not wrapped.

    A later term may undo an overflow, as with Karatsuba's differences. If `is_deep`, the parts'
    own parts count too.
    """
    while parts := {
        atom: c for atom, c in form.items() if isinstance(atom, Remainder) and atom.has_wrapped
    }:
        for atom, c in parts.items():
            form = combine(combine(form, {atom: c}, -1), atom.form, c)
        if not is_deep:
            break
    lost = {atom: c >> bits for atom, c in form.items() if is_overflow(atom) and c % 2**bits == 0}
    return combine(form, lost, -(2**bits)), lost
