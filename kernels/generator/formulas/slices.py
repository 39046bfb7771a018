"""The stages of bitslicing. A *slice* is a vector with one bit of each item of a batch, and a
polynomial is a slice for each coefficient. So xor adds and `and` multiplies, for all items at once.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.program import WORD, Program, Value

BLOCK = 16  # the slices of each operand that a stage takes
Polynomial = Sequence[Value]


def _load(ir: Program, pointer: str, i: int) -> Value:
    return ir.load(pointer, 8 * ir.target.lanes * i)


def _store(ir: Program, pointer: str, i: int, value: Value) -> None:
    ir.store(pointer, 8 * ir.target.lanes * i, value)


def _add_to(ir: Program, pointer: str, i: int, *terms: Value) -> None:
    _store(ir, pointer, i, ir.xor(_load(ir, pointer, i), *terms))


def _product(ir: Program, a: Polynomial, b: Polynomial) -> Polynomial:
    """By the refined Karatsuba identity [Ber09], down to four terms. Its top coefficient is 0."""
    n, half = len(a), len(a) // 2
    if n == 4:
        c = [ir.zero] * 8
        for i, j in ((i, j) for i in range(n) for j in range(n)):
            c[i + j] = ir.xor(c[i + j], ir.logic("and", a[i], b[j]))
        return c
    c = [*_product(ir, a[:half], b[:half]), *_product(ir, a[half:], b[half:])]
    middle = _product(ir, *(list(map(ir.xor, x[:half], x[half:])) for x in (a, b)))
    for i in range(half):
        shared = ir.xor(c[i + half], c[i + n])
        c[i + half] = ir.xor(shared, c[i], middle[i])
        c[i + n] = ir.xor(shared, c[i + n + half], middle[i + half])
    return c


def add_product(ir: Program) -> None:
    """c += a b"""
    a, b = ([_load(ir, name, i) for i in range(BLOCK)] for name in "ab")
    for i, term in enumerate(_product(ir, a, b)[:-1]):
        _add_to(ir, "c", i, term)


def add_multiple(ir: Program, factor: int) -> None:
    """c += factor a"""
    shifts = [e for e in range(factor.bit_length()) if factor >> e & 1]
    for i in range(shifts[0], BLOCK + shifts[-1]):
        _add_to(ir, "c", i, *(_load(ir, "a", i - e) for e in shifts if 0 <= i - e < BLOCK))


def add_neighbours(ir: Program, order: Sequence[int]) -> None:
    """c_k += c_(k - 1), of four blocks, for each k in turn."""
    for i in range(BLOCK):
        c = [_load(ir, f"c{k}", i) for k in range(4)]
        for k in order:
            c[k] = ir.xor(c[k], c[k - 1])
            _store(ir, f"c{k}", i, c[k])


def swap(ir: Program) -> None:
    """a and b change places in the items whose two `bits` differ."""
    differs = ir.xor(_load(ir, "bits", 0), _load(ir, "bits", 1))
    for i in range(BLOCK):
        change = ir.logic("and", differs, ir.xor(_load(ir, "a", i), _load(ir, "b", i)))
        _add_to(ir, "a", i, change)
        _add_to(ir, "b", i, change)


def butterfly(ir: Program, distance: int) -> None:
    """Of each 2 `distance` bits, a's upper half and b's lower half change places."""
    a, b, lower = _load(ir, "a", 0), _load(ir, "b", 0), WORD // (2**distance + 1)
    change = ir.logic("and", ir.xor(ir.shift_right(a, distance), b), ir.constant(lower))
    _add_to(ir, "a", 0, ir.shift_left_word(change, distance))
    _add_to(ir, "b", 0, change)
