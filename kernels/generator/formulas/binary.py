"""The curve y^2 + xy = x^3 + b^4 over a binary field, for a b of one word.

The ladder is that of [LD99]. Point 1 is always the latest double and point 2 the latest sum. A
sum does not care about order, so nothing is moved: where a bit differs from the last, the mask
`swap` makes the ladder double point 2. With d for the point to double, and x for the difference:

    X1 = (Xd + b Zd)^4      P = X1 Z2       X2 = PQ + x Z2, with the new Z2
    Z1 = (Xd Zd)^2          Q = X2 Z1       Z2 = (P + Q)^2

It is arranged as a ladder in each slot, or as one ladder across two slots or four.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..fields.binary import ELEMENT_BYTES, Binary
from ..fields.field import Element
from ..ir.program import WORD, Program, Value

WINDOW_BITS, WINDOW_ENTRIES, ENTRY_BYTES = 5, 16, 2 * ELEMENT_BYTES

LADDER_MEANING = """[k]P and [k + 1]P, for a scalar k of `count` bits. No input is exceptional.
`in` is each ladder's x, the coordinate of P, and then b.
`masks` points at k's top bit in an array of 0 and 0xFF; a row of 0 follows it.
A row has one byte, or two equal ones for each of several ladders.
`out` gets [X, Z, X', Z'][ladder]. Z is zero for the neutral point alone."""

LOOK_UP_MEANING = """(x, s) = [d]P, for the odd digit d = sum(2^i (2 b_i - 1)) of five bits.
`masks` has the bits as 0 and 0xFF. `window` has (X, S) of P, [3]P, ..., [31]P; all are read."""

SUM_MEANING = """Each slot adds up `count` + 1 affine points (X, S). `out` gets [X, Z, S, T][slot].
Slot j takes the terms of `xs` and `ss` whose index is j modulo the number of slots."""

JOIN_MEANING = """In r, which is [X, Z, S, T][slot], slot j gets the sum of slots 2j and 2j + 1."""


def _ladder(
    f: Binary,
    per_slot: bool,
    start: list[Element],
    step: Callable[[list[Element], Value], list[Element]],
) -> tuple[list[Element], Value]:
    """The last state, and a mask of whether its points are the wrong way round."""
    ir, row = f.ir, f.ir.target.lanes if per_slot else 1

    def bit(rows_up: int) -> Value:
        return ir.load_mask("masks", row * rows_up, per_slot)

    state = f.loop("count", start, lambda now: step(now, ir.xor(bit(0), bit(1))), {"masks": -row})
    ir.phase("put [k]P first")
    return state, bit(1)


def ladder_in_each_slot(f: Binary) -> None:
    """Neighbouring lines are independent where possible, so that they overlap."""

    def step(state: list[Element], swap: Value) -> list[Element]:
        x1, z1, x2, z2 = state
        f.ir.phase("P, Q, and the point d")
        p, xd, zd = f.mul(x1, z2), f.select(swap, x2, x1), f.select(swap, z2, z1)
        root = f.add(xd, f.times_word(zd, f.ir.load_all("in", f.size)))
        q = f.mul(x2, z1)
        f.ir.phase("the double and the sum")
        root, product = f.square(root), f.mul(xd, zd)
        z2, x1, z1 = f.square(f.add(p, q)), f.square(root), f.square(product)
        return [x1, z1, f.sum_of_products([(p, q), (x, z2)]), z2]

    x, one = f.load("in"), f.constant(1)
    (x1, z1, x2, z2), odd = _ladder(f, f.width > 1, [one, f.constant(0), x, one], step)
    (x1, x2), (z1, z2) = f.swap_if(odd, x1, x2), f.swap_if(odd, z1, z2)
    f.store("out", x1, z1, x2, z2)


def _alone(f: Binary, a: Element, *slots: int) -> Element:
    return f.blend(f.constant(0), a, *slots)


def _b_alone(f: Binary, slot: int) -> Element:
    return [f.ir.blend(f.ir.zero, f.ir.load_all("in", ELEMENT_BYTES), (2 * slot,)), f.ir.zero]


def ladder_across_two(f: Binary) -> None:
    """The state is (X1, Z1) and (X2, Z2)."""
    x, b = f.load_one("in", 0), f.ir.load_all("in", ELEMENT_BYTES)
    rows = f.rows(x)

    def step(state: list[Element], swap: Value) -> list[Element]:
        first, second = state
        f.ir.phase("(P, Q) = (X1, Z1) * (Z2, X2); b Zd")
        d = f.select(swap, second, first)
        pq = f.mul(first, f.gather(second, (1, 0)))
        root = f.add(d, f.times_word_across(d, 1, b))
        f.ir.phase("(v, Z2) = (Xd + b Zd, P + Q)^2")
        squares = f.square(f.blend(root, f.add(pq, f.gather(pq, (1, 0))), 1))
        f.ir.phase("(PQ, Xd Zd) = (P, Zd) * (Q, Xd); x Z2")
        products = f.mul(f.blend(pq, d, 1), f.gather(pq, (1, 0), d))
        shares = f.times_rows(f.halves(squares, 1), rows)
        f.ir.phase("(X1, Z1) = (v, Xd Zd)^2; X2")
        first = f.square(f.blend(squares, products, 1))
        x2 = f.add(f.add(shares, products), f.gather(shares, (1, 0)))
        return [first, f.blend(x2, squares, 1)]

    one = f.constant(1)
    (first, second), odd = _ladder(f, False, [_alone(f, one, 0), f.blend(x, one, 1)], step)
    f.store("out", *f.swap_if(odd, first, second))


def ladder_across_four(f: Binary) -> None:
    """The state is Xs = (x Z2, PQ, 0, X1) and Zs = (Z2, Z2, Z1, v): X2 is the sum of two slots.

    (P, Q, Xd Zd, b Zd) = (X1, X2, Xd, b) * (Z2, Z1, Zd, Zd)
    Zs = (P + Q, Q + P, Xd Zd, b Zd + Xd)^2
    Xs = (Z2, Q, Z1, v) * (x, P, 0, v)
    """
    x, b = _alone(f, f.load_one("in", 0), 0), _b_alone(f, 3)

    def step(state: list[Element], swap: Value) -> list[Element]:
        xs, zs = state
        f.ir.phase("(P, Q, Xd Zd, b Zd)")
        right = f.gather_if(zs, swap, (0, 2, 0, 0), (0, 2, 2, 2))
        shares = (
            f.gather_if(xs, swap, (3, 0, 0, 2), (3, 0, 3, 2)),
            f.gather_if(xs, swap, (2, 1, 1, 2), (2, 1, 2, 2)),
        )
        left = f.add(*shares)  # (X1, X2, Xd, 0)
        products = f.mul(f.add(shares[0], f.add(shares[1], b)), right)
        f.ir.phase("Zs")
        terms = f.gather(products, (1, 0, 3, 2), left)  # (Q, P, 0, Xd)
        zs = f.square(f.add(products, terms))
        f.ir.phase("Xs")
        return [f.mul(f.blend(zs, products, 1), f.blend(f.blend(x, terms, 1), zs, 3)), zs]

    one = f.constant(1)
    (xs, zs), odd = _ladder(f, False, [f.blend(x, one, 3), _alone(f, one, 0, 1)], step)
    both = f.add(f.gather(xs, (3, 0, 0, 0)), f.gather(xs, (2, 1, 1, 1)))
    both = f.blend(both, f.gather(zs, (2, 2, 0, 0)), 1, 3)
    f.store("out", f.gather_if(both, odd, (2, 3, 0, 1), (0, 1, 2, 3)))


def ladder_across_four_by_halves(f: Binary) -> None:
    """More operations than the last, but a shorter chain of them, and fewer carry-less products.

    The state is Xs, whose slots add up to X2; Zs = (Z2, Z2, Z1, v); and (0, b, 0, X1).

    (P, Q, Xd Zd, b Zd) = (X1, X2, Xd, b) * (Z2, Z1, Zd, Zd)
    Zs = (P + Q, Q + P, Xd Zd, b Zd + Xd)^2
    Xs = x Z2 across two slots, and P Q across the other two; X1 = v^2
    """
    ir, x, b = f.ir, f.load_one("in", 0), _b_alone(f, 1)

    def step(state: list[Element], swap: Value) -> list[Element]:
        xs, zs, x1 = state
        ir.phase("(P, Q, Xd Zd, b Zd)")
        right = f.gather_if(zs, swap, (0, 2, 0, 0), (0, 2, 2, 2))
        left = f.add(f.gather_if(x1, swap, (3, 0, 0, 1), (3, 0, 3, 1)), xs)
        for share in 0, 2, 3:  # Where X2 is not wanted, a slot gets its own share four times.
            left = f.add(left, f.gather_if(xs, swap, (0, share, share ^ 3, 3), (0, share, 2, 3)))
        products = f.mul(left, right)
        ir.phase("Zs")
        zs = f.square(f.add(products, f.gather(products, (1, 0, 3, 2), _alone(f, left, 2))))
        ir.phase("Xs and X1")
        rows = f.rows(f.gather(x, (0, 0, 0, 0), products))
        q = f.gather(products, (1, 1, 1, 1))
        q_halves = ir.blend(q[0], q[1], (6, 7))
        halves = ir.blend(ir.blend(q_halves, zs[1], (2, 3)), zs[0], (0, 1))
        return [f.times_rows(halves, rows), zs, f.blend(b, f.square(zs), 3)]

    one = f.constant(1)
    start = [_alone(f, x, 0), _alone(f, one, 0, 1), f.blend(b, one, 3)]
    (xs, zs, x1), odd = _ladder(f, False, start, step)
    for order in (1, 0, 3, 2), (2, 3, 0, 1):
        xs = f.add(xs, f.gather(xs, order))
    both = f.blend(f.gather(x1, (3, 3, 0, 0), xs), f.gather(zs, (2, 2, 0, 0)), 1, 3)
    f.store("out", f.gather_if(both, odd, (2, 3, 0, 1), (0, 1, 2, 3)))


class Point(NamedTuple):
    """A point P of odd order, as in [Por22]. With (x, y) for P + (0, b^2):

    X / Z = x / b        S / Z^2 = (y + x^2) / b        T = XZ

    Where Z is 1, the neutral point has (X, S) = (0, b), and -P has (X, S + X).
    """

    x: Element
    z: Element
    s: Element
    t: Element


def add(f: Binary, b: Value, point: Point, other: Point, affine: bool) -> Point:
    """The formulas of [Por22], complete on points of odd order. If `affine`, other.z is 1.

    F = b (X X')^2      P = S S'                X = P + Q       S = GP + FQ
    G = b (Z Z')^2      Q = (S + T)(S' + T')    Z = F + G       T = XZ
    """
    f.ir.phase("F, G, P and Q")
    xx = f.mul(point.x, other.x)
    zz = f.square(point.z if affine else f.mul(point.z, other.z))
    q = f.mul(f.add(point.s, point.t), f.add(other.s, other.t))
    xx, g = f.square(xx), f.times_word(zz, b)
    p, f_ = f.mul(point.s, other.s), f.times_word(xx, b)
    f.ir.phase("the sum")
    x, z = f.add(p, q), f.add(f_, g)
    return Point(x, z, f.sum_of_products([(g, p), (f_, q)]), f.mul(x, z))


def sum_in_each_slot(f: Binary) -> None:
    def term(index: int) -> Point:
        x = f.load("xs", index)
        return Point(x, f.constant(1), f.load("ss", index), x)

    def step(total: list[Element]) -> Point:
        return add(f, f.ir.load_all("b", 0), Point(*total), term(1), affine=True)

    f.store("out", *f.loop("count", term(0), step, {"xs": f.size, "ss": f.size}))


def join(f: Binary) -> None:
    def every_other(first: int) -> Point:
        order = [(2 * j + first) % f.width for j in range(f.width)]
        return Point(*(f.gather(f.load("r", i), order) for i in range(4)))

    f.store("r", *add(f, f.ir.load_all("b", 0), every_other(0), every_other(1), affine=False))


def look_up(ir: Program) -> None:
    """Flipping its bits negates a digit. A positive one is twice its low four bits, plus 1."""
    is_double = ir.target.value_bits > 64  # C selects two words at once
    size, high = (16, ir.capacity) if is_double else (8 * ir.target.lanes, WORD)
    load = ir.load_double if is_double else ir.load
    *low, is_positive = (ir.load_mask("masks", i, False) for i in range(WINDOW_BITS))
    is_negative = ir.xor(is_positive, ir.constant(WORD))
    index = [ir.xor(bit, is_negative) for bit in low]

    def picked(offset: int) -> Value:
        """Entries are read upwards, which suits a prefetcher."""
        return ir.choose(index, lambda i: load("window", offset + i * ENTRY_BYTES, high))

    for offset in range(0, ELEMENT_BYTES, size):
        x, s = picked(offset), picked(ELEMENT_BYTES + offset)
        ir.store("x", offset, x, high)
        ir.store("s", offset, ir.select(is_negative, ir.xor(s, x), s), high)
