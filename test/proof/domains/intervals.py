"""Linear forms over the integers, and their bounds.

Every bound is that of some equal form, with its atoms taken as independent.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import or_

from .base import ONE, Atom, Defined, Form, Product, Quotient

# How far back a chain of carries is followed: as a rule, and for a sum that only just may overflow.
NEAR, FAR = 24, 160


def combine(a: Form, b: Form, factor: int) -> Form:
    """a + factor b"""
    total = dict(a)
    for atom, c in b.items():
        if c := total.get(atom, 0) + factor * c:
            total[atom] = c
        else:
            total.pop(atom, None)
    return total


class Number:
    """A form, whose value is from `low` to `high`."""

    __slots__ = "form", "low", "high", "as_factor"

    def __init__(self, form: Form, low: int, high: int) -> None:
        self.form, self.low, self.high = form, low, high
        self.as_factor: tuple[int, Defined] | None = None

    @staticmethod
    def of(form: Form) -> Number:
        return Number(form, *interval(form))

    def plus(self, other: Number, factor: int = 1) -> Number:
        low, high = (other.low, other.high) if factor > 0 else (other.high, other.low)
        form = combine(self.form, other.form, factor)
        return Number(form, self.low + factor * low, self.high + factor * high)

    def times(self, factor: int) -> Number:
        return ZERO.plus(self, factor)

    def divided(self, divisor: int) -> Number:
        """For a positive divisor of every coefficient."""
        form = {atom: c // divisor for atom, c in self.form.items()}
        return Number(form, -(-self.low // divisor), self.high // divisor)

    def within(self, low: int, high: int) -> Number:
        return Number(self.form, max(self.low, low), min(self.high, high))

    def named(self) -> Number:
        """The same as one atom, so that forms that it becomes part of keep its bounds."""
        return self if self.is_constant else Number.of({Sum(self.low, self.high, self.form): 1})

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    @property
    def trailing_zeros(self) -> int:
        bits = reduce(or_, self.form.values(), 0)
        return max((bits & -bits).bit_length() - 1, 0)


ZERO = Number({}, 0, 0)


class Remainder(Defined):
    def __init__(self, dividend: Number, quotient: Number, bits: int) -> None:
        super().__init__(0, 2**bits - 1, combine(dividend.form, quotient.form, -(2**bits)))
        self.dividend, self.quotient, self.bits = dividend, quotient, bits

    @property
    def has_wrapped(self) -> bool:
        return any(map(is_overflow, self.quotient.form))


class Floor(Quotient):
    """(dividend - remainder) / 2^bits"""

    remainder: Remainder
    is_overflow = False  # whether it came out of the top of a register

    def __init__(self, dividend: Number, bits: int, instruction: object) -> None:
        super().__init__(dividend.low >> bits, dividend.high >> bits)
        self.dividend, self.bits, self.instruction = dividend, bits, instruction


class Sum(Defined):
    """A name for a sum whose bounds are tighter than its parts' would make them."""


def is_overflow(atom: Atom) -> bool:
    return isinstance(atom, Floor) and atom.is_overflow


def is_carry(atom: Atom) -> bool:
    return isinstance(atom, Floor) and (atom.is_overflow or atom.high - atom.low == 1)


def interval(form: Form) -> tuple[int, int]:
    low = high = 0
    for atom, c in form.items():
        low += c * (atom.low if c > 0 else atom.high)
        high += c * (atom.high if c > 0 else atom.low)
    return low, high


def _common(intervals: list[tuple[int, int]]) -> tuple[int, int]:
    return max(low for low, _ in intervals), min(high for _, high in intervals)


def tightened(form: Form) -> tuple[int, int]:
    found = [interval(form)]
    if any(isinstance(atom, Product) and c < 0 for atom, c in form.items()):
        found.append(_multiplied_out(form))
        if any(isinstance(atom, Sum) for atom in form):  # a name may hide a term that cancels
            found.append(_multiplied_out(_without_names(form)))
    if any(map(is_carry, form)):
        found += islice(_along_carries(form, 0, {}), NEAR)
    return _common(found)


def _without_names(form: Form) -> Form:
    """One level of named sums is replaced by their parts."""
    parts = {atom: c for atom, c in form.items() if not isinstance(atom, Sum)}
    for atom, c in form.items():
        if isinstance(atom, Sum):
            parts = combine(parts, atom.form, c)
    return parts


def _multiplied_out(form: Form) -> tuple[int, int]:
    """Sees that (a + b)(c + d) - ac - bd is ad + bc."""
    pairs: dict[tuple[Atom, Atom], int] = {}
    for atom, c in form.items():
        left, right = {atom: 1}, {ONE: 1}
        if isinstance(atom, Product):
            left, right = atom.left.form, atom.right.form
        for x, m in left.items():
            for y, n in right.items():
                pair = (x, y) if x.serial < y.serial else (y, x)
                pairs[pair] = pairs.get(pair, 0) + c * m * n
    low = high = 0
    for (x, y), c in pairs.items():
        if c:
            corners = c * x.low * y.low, c * x.low * y.high, c * x.high * y.low, c * x.high * y.high
            low, high = low + min(corners), high + max(corners)
    return low, high


def _earlier_forms(form: Form, scale: int, known: Form) -> Iterator[tuple[Form, int]]:
    """Forms equal to form / 2^scale, each with its own scale, which avoids fractions.

    Each quotient is replaced by its definition, which brings in the word below; when none is left,
    so is each named sum. That bounds a top word by the whole number that it belongs to.
    """
    while True:
        for atom in known.keys() & form.keys():
            form = combine(form, {atom: -1, ONE: known[atom]}, form[atom])
        yield form, scale
        if floors := [atom for atom in form if isinstance(atom, Floor)]:
            shift = max(floor.bits for floor in floors)
            scale += shift
            following = {atom: c << shift for atom, c in form.items() if atom not in floors}
            for floor in floors:
                exact = combine(floor.dividend.form, {floor.remainder: 1}, -1)
                following = combine(following, exact, form[floor] << shift - floor.bits)
        elif any(isinstance(atom, Sum) for atom in form):
            following = _without_names(form)
        else:
            return
        form = following


def _along_carries(form: Form, scale: int, known: Form) -> Iterator[tuple[int, int]]:
    for earlier, shift in _earlier_forms(form, scale, known):
        low, high = interval(earlier)
        yield -(-low >> shift), high >> shift


def along_all_carries(form: Form) -> tuple[int, int]:
    return _common(list(islice(_along_carries(form, 0, {}), FAR)))


def fits(form: Form, bits: int) -> bool:
    """Tries harder than tightened() to show that the form is from 0 to 2^bits - 1."""
    low, high = _by_cases(form)
    for bounds in islice(_along_carries(form, 0, {}), FAR):
        low, high = _common([(low, high), bounds])
        if low >= 0 and high >> bits == 0:
            return True
    return False


def _is_folded_back(floor: Floor, weight: int, form: Form) -> bool:
    """Whether a carry stands beside its remainder at a new weight: at its own, they make up x."""
    share = form.get(floor.remainder, 0)
    return floor.high - floor.low == 1 and share != 0 and weight != share << floor.bits


def _cases(form: Form) -> tuple[Floor, list[tuple[int, int]]] | None:
    """A carry that was folded back in, as in (x mod 2^256) + 38 carry, and the form's bounds for
    each of that carry's two values.
    """
    for earlier, scale in islice(_earlier_forms(form, 0, {}), NEAR):
        for seen in earlier, _without_names(earlier):  # a name may hide the remainder
            for floor, c in seen.items():
                if isinstance(floor, Floor) and _is_folded_back(floor, c, seen):
                    return floor, [_given(seen, scale, floor, v) for v in (floor.low, floor.high)]
    return None


def _by_cases(form: Form) -> tuple[int, int]:
    if not (found := _cases(form)):
        return interval(form)
    lows, highs = zip(*found[1])
    return min(lows), max(highs)


def top_bit_by_cases(word: Number) -> Number | None:
    """Bit 63 of a word, where such a carry settles it. It is then linear in that carry."""
    if not (found := _cases(word.form)):
        return None
    carry, bounds = found
    bits = [{max(low, word.low) >> 63, min(high, word.high) >> 63} for low, high in bounds]
    if any(len(possible) > 1 for possible in bits):
        return None
    (first,), (second,) = bits
    slope = second - first
    return Number.of(combine({}, {carry: slope, ONE: first - slope * carry.low}, 1))


def _given(form: Form, scale: int, floor: Floor, value: int) -> tuple[int, int]:
    """Without a carry, the remainder's own bounds are enough. With one, the dividend's are."""
    definition = combine(floor.remainder.form, {floor.remainder: 1}, -1)
    found: list[tuple[int, int]] = []
    for way in form, combine(form, definition, form[floor.remainder]):
        found += islice(_along_carries(way, scale, {floor: value}), NEAR)
    return _common(found)
