"""Proves that some words are a remainder, which the solver alone takes too long to see.

Long division subtracts multiples of the modulus, and drops the words that it knows to be empty.
Each such chain of subtractions is checked by itself. Its result's words then count as unknowns
with a bound, until so little is left that the solver can do the rest.
"""

from __future__ import annotations

from . import solver, terms
from .domains import intervals
from .domains.base import Defined, Form
from .domains.integers import Integers
from .domains.intervals import Number, combine
from .symbolic import Integer
from .terms import WORD, Term, Value


def is_remainder(found: Value, dividend: Value, modulus: int, given: Value) -> bool:
    words = [terms.field(dividend, start, 64) for start in range(0, terms.width(dividend), 64)]
    differences, high = _differences(found), 2 ** terms.width(dividend) - 1
    limits: dict[Value, int] = {}
    while high >= 2 * modulus and (following := _after_one_chain(words, differences)):
        bound = _bound_if_congruent(words, following, modulus, limits)
        if bound is None:
            return False
        words, high = following, bound
        limits = {word: min(high >> 64 * i, WORD) for i, word in enumerate(words)}
    result, rest = Integer(found), Integer(terms.join(words, 64))
    rest -= modulus * (rest >> modulus.bit_length())  # all that a prime 2^m - c needs
    claim = (result < modulus) * ((result == rest) + (result == rest - modulus))
    return solver.always(claim.value, given, limits)


def _differences(root: Value) -> dict[Value, Term]:
    """For each word that something is subtracted from, the word that this gives."""
    found = {}
    for term in terms.cone([root]):
        if term.op == "wrap" and term.width == 64 and getattr(term.args[0], "op", "") == "sub":
            minuend = term.args[0]
            while isinstance(minuend, Term) and minuend.op == "sub":
                minuend = minuend.args[0]
            found[minuend] = term
    return found


def _after_one_chain(words: list[Value], differences: dict[Value, Term]) -> list[Value]:
    """A guess at the next number. The words below a chain are left to later ones."""
    chain: list[Term] = []
    for i in reversed(range(len(words))):
        word = differences.get(words[i])
        if chain and (word is None or word.serial > chain[0].serial):
            return [*words[: i + 1], *chain]
        chain[:0] = [word] if word else []
    return list(chain)


def _bound_if_congruent(
    before: list[Value], after: list[Value], modulus: int, limits: dict[Value, int]
) -> int | None:
    """Let W = 2^(64 words of `after`). If before - q modulus = after mod W, for an integer q that
    leaves the left side from 0 to W - 1, then the two sides are equal.
    """
    domain, size = Integers(), 2 ** (64 * len(after))
    domain.known = {w: domain.unknown(limit) for w, limit in limits.items() if isinstance(w, Term)}
    old, new = (_whole(domain.evaluate(words)) for words in (before, after))
    lost, twos = _expanded(combine(old, new, -1)), modulus & -modulus
    if any(c % twos for c in lost.values()):
        return None
    inverse, period = pow(modulus // twos, -1, size), size // twos
    quotient = {
        x: (c // twos * inverse + period // 2) % period - period // 2 for x, c in lost.items()
    }
    low, high = intervals.along_all_carries(combine(old, quotient, -modulus))
    return high if low >= 0 and high < size else None


def _whole(words: list[Number]) -> Form:
    total: Form = {}
    for i, word in enumerate(words):
        total = combine(total, word.form, 2 ** (64 * i))
    return total


def _expanded(form: Form) -> Form:
    while names := [atom for atom in form if isinstance(atom, Defined)]:
        name = max(names, key=lambda atom: atom.serial)
        form = combine(form, combine(name.form, {name: 1}, -1), form[name])
    return form
