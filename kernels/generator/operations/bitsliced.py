"""BBK251: Karati's bitsliced batch [Kar23] on the Kummer line, an item in each bit of a vector.

At 512 items an element takes 16 KiB, so there is little room for scratch. Each product is added
to one polynomial of double length, which reduce() empties.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

from ..curves.binary.curve import BinaryCurve
from ..curves.binary.weierstrass import Row
from ..fields.binary import ELEMENT_BITS, ELEMENT_WORDS, wrap_of
from ..fields.residues import Projective
from ..formulas import slices
from ..formulas.slices import BLOCK
from ..ir.program import Program
from ..stages.function import Function
from ..stages.kernel import Kernel
from ..stages.memory import Count, Pointer
from ..stages.operation import Operation
from ..stages.stage import Stage
from ..stages.unit import Members
from ..stages.values import Words
from ..targets.tuned import Settings
from .batches import OUTPUTS, PEERS, PRIVATE_KEYS, SharedDivision
from .entry import Entry, entry, members
from .exchange import deliver

FEWEST_ITEMS = 52  # a pass costs as much as this many portable ladders
SHARING = 64  # so many items share a division


class Slices:
    """Polynomials in the operation `op`, as pointers to their lowest slices."""

    def __init__(self, op: Operation) -> None:
        self.op, self.lanes = op, op.kernel.target.lanes

    def at(self, a: Pointer, i: Count, stride: int = 1) -> Pointer:
        return a.at(i, 8 * self.lanes * stride)

    def new(self, name: str, length: int = ELEMENT_BITS) -> Pointer:
        zero = self.op.scratch(name, length * self.lanes)
        self.op.clear(zero, length * self.lanes)
        return zero

    def call(self, job: str, body: Callable[[Program], None], **arguments: Pointer) -> None:
        kernel = self.op.kernel
        assert kernel.base
        name, meaning = f"kummer_slices_{job}_{kernel.base.name}", f"See formulas/slices.py: {job}."

        def trace(_: Settings) -> Program:
            body(program := Program(name, kernel.target, list(arguments), True, meaning))
            return program

        self.op.call(Stage(name, trace), *arguments.values())

    def add(self, c: Pointer, a: Pointer, length: int = ELEMENT_BITS, factor: int = 1) -> None:
        """c += factor a, for a public factor. It goes from the top down."""
        with self.op.loop(length // BLOCK, backwards=True) as block:
            c, a = (self.at(x, block, BLOCK) for x in (c, a))
            self.call(f"add_{factor:#x}", partial(slices.add_multiple, factor=factor), c=c, a=a)

    def add_product(self, c: Pointer, a: Pointer, b: Pointer, length: int = ELEMENT_BITS) -> None:
        """c += a b. The factors must differ, and end as they began."""
        if length == BLOCK:
            self.call("add_product", slices.add_product, c=c, a=a, b=b)
        else:
            self.op.call(_karatsuba(self.op.kernel, length), c, a, b)

    def transpose(self, a: Pointer, length: int = ELEMENT_BITS) -> None:
        """In each lane, and each run of 64 slices, bit i of word j and bit j of word i swap."""
        with self.op.shared("transpose"):
            for distance in (2**i for i in range(6)):
                with self.op.loop(length, step=2 * distance) as run, self.op.loop(distance) as i:
                    low = self.at(self.at(a, run), i)
                    butterfly = partial(slices.butterfly, distance=distance)
                    self.call(f"butterfly{distance}", butterfly, a=low, b=self.at(low, distance))

    def word(self, a: Pointer, item: Count, k: int) -> Pointer:
        """Where an item's word k lies while the polynomial is transposed."""
        return self.at(a, f"({item}) % 64 + {64 * k}").at(f"({item}) / 64", 8)

    def fill(self, a: Pointer, source: Callable[[Count], Pointer], words: int = 4) -> Pointer:
        """With so many words of each item, from source(item)."""
        self.op.clear(a, 64 * words * self.lanes)
        with self.op.loop(self.op.count) as item, self.op.item(str(item)):
            number = source(item)
            for k in range(words):
                self.op.copy(self.word(a, item, k), number.at(k, 8), 1)
        self.transpose(a, 64 * words)
        return a


@cache
def _karatsuba(kernel: Kernel, length: int) -> Function:
    """c += a b, in place. With y = t^half, a b = (1 + y)(a0 b0 + y a1 b1) + y (a0 + a1)(b0 + b1).

    So c is divided by 1 + y modulo y^4, takes two products, is multiplied back, and takes a third.
    """
    op = Operation(f"{kernel.name}_product{length}", kernel, "", [f"uint8_t *{x}" for x in "cab"])
    s, half = Slices(op), length // 2
    c, a, b = ([s.at(Pointer(x), half * i) for i in range(4)] for x in "cab")

    def add_neighbours(job: str, *order: int) -> None:
        with op.loop(half // BLOCK) as block:
            quarters = {f"c{k}": s.at(c[k], block, BLOCK) for k in range(4)}
            s.call(job, partial(slices.add_neighbours, order=order), **quarters)

    add_neighbours("running_sums", 1, 2, 3)
    for i in 0, 1:
        s.add_product(c[i], a[i], b[i], half)
    add_neighbours("differences", 3, 2, 1)
    for x in a, b:
        s.add(x[0], x[1], half)
    s.add_product(c[1], a[0], b[0], half)
    for x in a, b:
        s.add(x[0], x[1], half)
    return op.function


@contextmanager
def _each_bit(curve: BinaryCurve) -> Iterator[Pointer]:
    """From the top: the slices of that bit of the scalars, and of the one above. To save room, only
    one word of the scalars is sliced at a time.
    """
    op, row, s = curve.op, curve.row, Slices(curve.op)
    bits = s.new("bits", 64 + 1)
    with op.loop(ELEMENT_WORDS, backwards=True) as k:
        op.copy(s.at(bits, 64), bits, s.lanes)
        s.fill(bits, lambda i: curve.scalar(PRIVATE_KEYS.at(i, row.private_size)).at.at(k, 8), 1)
        with op.loop(f"least(64, {row.scalar.bits} - 64 * {k})", backwards=True) as bit:
            yield s.at(bits, bit)


def _ladder(
    curve: BinaryCurve, key: Callable[[Count], Words], base_word: int = 0
) -> tuple[Pointer, Pointer]:
    """Point 1 is doubled and point 2 becomes the sum. Their difference is [base : 1].

        x1 = b (x1 + z1)^4     x2 = (x1 x2 + z1 z2)^2
        z1 = (x1 z1)^2         z2 = base (x1 z2 + x2 z1)^2

    The scalars are even, so their products end as point 1.
    """
    op, row, s = curve.op, curve.row, Slices(curve.op)
    size = ELEMENT_BITS * s.lanes
    base = s.fill(op.scratch("base", size), lambda item: key(item).at)
    x1, z1, x2, z2 = (s.new(name) for name in ("x", "z", "x", "z"))
    c = s.new("product", 2 * ELEMENT_BITS)
    op.copy(x2, base, size)
    for one in x1, z2:
        op.statement("memset({}, 0xFF, {});", one, 8 * s.lanes)

    def reduce(r: Pointer) -> None:
        with op.shared("reduce"):
            s.add(c, s.at(c, ELEMENT_BITS), factor=wrap_of(row.field))
            op.copy(r, c, size)
            op.clear(c, 2 * size)

    def square(a: Pointer) -> None:
        with op.shared("spread"), op.loop(ELEMENT_BITS) as i:
            op.copy(s.at(c, f"2 * {i}"), s.at(a, i), s.lanes)
        reduce(a)

    with _each_bit(curve) as bits:
        with op.loop(ELEMENT_BITS, step=BLOCK) as i:
            for a, b in (x1, x2), (z1, z2):
                s.call("swap", slices.swap, a=s.at(a, i), b=s.at(b, i), bits=bits)
        s.add_product(c, x1, x2)
        s.add_product(c, z1, z2)
        s.add(z2, x2)
        reduce(x2)
        s.add_product(c, x1, z1)
        s.add(x1, z1)
        reduce(z1)
        s.add_product(c, x1, z2)  # both now hold x + z
        reduce(z2)
        s.add(z2, x2)
        for a in x1, x1, z1, x2, z2:
            square(a)
        s.add(c, x1, factor=curve.curve.b)
        reduce(x1)
        if base_word:
            s.add(c, z2, factor=base_word)
        else:
            s.add_product(c, z2, base)
        reduce(z2)
    return x1, z1


def _finish(curve: BinaryCurve, product: tuple[Pointer, Pointer], is_public_key: bool) -> None:
    op, s = curve.op, Slices(curve.op)
    for a in product:
        s.transpose(a)
    with op.loop(op.count, step=SHARING) as first:
        division = SharedDivision(curve.field.constant(1), SHARING)
        count = f"least({SHARING}, {op.count} - {first})"
        with op.loop(count) as i:
            x, z = curve.field.new("x"), curve.field.new("z")
            for element, a in zip((x, z), product):
                for k in range(ELEMENT_WORDS):
                    op.copy(element.at.at(k, 8), s.word(a, f"{first} + {i}", k), 1)
            division.add(i, Projective([x], z))
        with division.quotients(count) as (i, point), op.item(item := f"{first} + {i}"):
            deliver(curve, OUTPUTS.at(item, curve.row.public_size), point, is_public_key)


@entry("const kummer_batch *batch")
def shared_secret_batch(curve: BinaryCurve, _: Pointer) -> None:
    product = _ladder(curve, lambda item: curve.decode(PEERS.at(item, curve.row.public_size)))
    _finish(curve, product, is_public_key=False)


@entry("const kummer_batch *batch")
def public_key_batch(curve: BinaryCurve, _: Pointer) -> None:
    base = curve.row.base
    _finish(curve, _ladder(curve, lambda _: curve.field.constant(base), base), is_public_key=True)


def operations(row: Row, kernel: Kernel, *entries: Entry) -> tuple[Kernel, Members]:
    width = 64 * kernel.target.lanes
    found = members(row.symbol, row.field.name, kernel, partial(BinaryCurve, row=row), *entries)
    sizes = {"batch_minimum": FEWEST_ITEMS, "batch_maximum": width}
    return kernel, {**found, **sizes, "name": f'"bbk251-{width}"'}
