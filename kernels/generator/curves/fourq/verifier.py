"""The multiplications that verify SchnorrQ. All is public, so a table is indexed, not scanned.

A prepared key is the tables of Q = tau([14]A) and of [2^31]Q. The second takes the upper half of a
scalar's digits, which saves half of the doublings.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...fields.residues import Projective
from ...stages.memory import Count, Pointer
from ...stages.values import Array, Words
from . import recoding, stages
from .affine import COFACTOR, N
from .curve import MASK_BITS, FourQ
from .entries import BLOCK, ELEMENT_BYTES, IMAGES, Table
from .kernels import PORTABLE
from .points import ENTRIES, PackedPoints, PointsInLanes, PointsInWords
from .recoding import TOP_DIGIT
from .stages import PACKED_WORDS, STREAM_LENGTH

HALF_DIGITS = TOP_DIGIT // 2


class _PublicPoints(PointsInWords):
    def find(self, kind: Table, entry: Pointer, masks: Pointer, table: Pointer) -> None:
        counts = kind.bits, kind.spacing, kind.elements
        self.op.statement("gather_vartime({}, {}, {}, {}, {}, {});", entry, masks, table, *counts)


class Verifier:
    """On words. Its tables are affine, which saves a product in each addition."""

    kind = Table(IMAGES.bits, BLOCK.elements, IMAGES.spacing, IMAGES.step)

    def __init__(self, curve: FourQ) -> None:
        self.op, self.curve, self.points = curve.op, curve, curve.points
        self.public, self.scalars = _PublicPoints(curve.op), recoding.scalars_of(curve.op)

    def over(self, divisor: int, scalar: Words) -> Pointer:
        """The masks of scalar / divisor mod N."""
        factor = self.scalars.constant(f"over_{divisor}", pow(divisor, -1, N))
        q = self.scalars.multiply_add(scalar, factor, self.scalars.constant("zero", 0))
        return recoding.decompose(q).spread(MASK_BITS)

    def tables(self, q: Words) -> Words:
        both, shifted = self.points.new(2 * ENTRIES), self.points.copy(q)
        self.points.double(shifted, HALF_DIGITS)
        self._fill(both, [q, shifted])
        return both

    def _fill(self, tables: Words, points: Sequence[Words]) -> None:
        for i, point in enumerate(points):
            self.points.table(point, into=self.points.nth(tables, ENTRIES * i))

    def prepare(self, q: Words) -> Words:
        """The Z share one inversion in GF(p), by Montgomery's trick on their norms."""
        op, field, both, count = self.op, self.curve.field, self.tables(q), 2 * ENTRIES
        affine = Words.new(op, "affine", count * self.kind.entry_bytes // 8)
        product, items = field.base.constant(1).variable(), Array[Projective](op, count)
        with op.loop(count) as i:
            z = self.points.coordinate(self.points.nth(both, i), 3)
            items[i] = Projective([field.scaled(field.conjugate(z), product)], field.norm(z))
            product.assign(product * items[i].denominator)
        inverse = field.base.inverse(product).variable()
        with op.loop(count, backwards=True) as i:
            factor = field.scaled(items[i].numerators[0], inverse)
            inverse.assign(inverse * items[i].denominator)
            for j, c in enumerate(self.points.coordinates(self.points.nth(both, i))[:3]):
                entry = affine.at.at(i, self.kind.entry_bytes)
                field.at(entry.at(j, ELEMENT_BYTES)).assign(c * factor)
        return affine

    def _top(self, masks: Pointer, table: Pointer) -> Words:
        niels = self.points.new()
        self.public.find(self.kind, niels.at, masks + TOP_DIGIT, table)
        return self.points.from_niels(niels, is_affine=self.kind.elements == 3)

    def _find(self, entry: Pointer, masks: Pointer, table: Pointer, done: Count) -> None:
        """The next of a half's digits, from the top."""
        self.public.find(self.kind, entry, masks.at(f"{HALF_DIGITS - 1} - ({done})", 1), table)

    def multiply(self, masks: Pointer, key: Pointer) -> Words:
        """[392 q]A, for the masks of q. The two tables share their doublings."""
        op, kernel, size = self.op, self.points.kernel, self.kind.entry_bytes
        halves = (masks + HALF_DIGITS, key + self.kind.size), (masks, key)
        total = self._top(masks, key + self.kind.size)
        if kernel is PORTABLE:  # compiled as one loop, a round would overflow the instruction cache
            with op.loop(HALF_DIGITS) as done:
                pair = op.scratch("pair", 2 * size // 8)
                for i, half in enumerate(halves):
                    self._find(pair.at(i, size), *half, done)
                self.points.double(total)
                op.call(stages.stream(kernel, "sum"), total.at, pair, 2)
        else:
            pairs = stages.stream(kernel, "pairs")
            with self.points.stream(pairs, total, HALF_DIGITS, 2 * size) as (pair, done):
                for i, half in enumerate(halves):
                    self._find(pair.at(i, size), *half, done)
        return self.points.tau_dual(total)

    def commitment(self, s: Words, h: Words, key: Pointer) -> Projective:
        """[s]G + [h]A. The comb doubles the point that it starts from."""
        total = self.multiply(self.over(2 * COFACTOR, h), key)
        self.public.add_comb(total, recoding.for_comb(s).spread(MASK_BITS))
        return self.curve.projective(total)


class PackedVerifier(Verifier):
    """On IFMA, which runs two loops at once, and has a lane to spare for an entry's Z."""

    kind = IMAGES
    points: PackedPoints

    def prepare(self, q: Words) -> Words:
        return Words(self.op, self.tables(q).at, 2 * self.kind.size // 8)

    def _fill(self, tables: Words, points: Sequence[Words]) -> None:
        """Both at once, in four lanes each, by the sums of formulas/endomorphisms.py's table()."""
        op, wide, coordinate = self.op, PointsInLanes(self.op), self.points.coordinate

        def move(to: Words, source: Words, lanes: dict[int, int]) -> Words:
            """Each of these lanes, one after another, takes a lane of the source."""
            for lane, other in lanes.items():
                pointers = to.at.at(lane, 8), source.at.at(other, 8)
                op.statement("move_lanes_vartime({}, {});", *pointers)
            return to

        def extended_and_niels(point: Words, entries: dict[int, int]) -> tuple[Words, Words]:
            """Some lanes have entries of the tables."""
            extended = wide.apply("extend", point)
            niels = wide.apply("to_niels_isogenous", extended)
            with op.loop(len(points)) as half, op.loop(4) as i:
                for lane, index in entries.items():
                    entry = self.points.nth(tables, f"{ENTRIES} * {half} + {index}")
                    wide.get(niels, i, f"4 * {half} + {lane}", into=coordinate(entry, i).at)
            return extended, niels

        images = wide.neutral()
        with op.loop(4) as i:
            for half, point in enumerate(points):
                wide.put(images, i, 4 * half, coordinate(point, i))
        move(move(images, wide.apply("phi", images), {1: 0, 3: 0}), images, {2: 0})
        move(images, wide.apply("psi", images), {2: 2, 3: 3})  # (0, a, b, c)
        left, right = extended_and_niels(images, {0: 0})
        move(left, left, {1: 0, 2: 0, 0: 3, 3: 1})  # (c, 0, 0, 0)
        move(right, right, {0: 2})  # (b, a, b, c)
        left, firsts = extended_and_niels(wide.apply("add", left, right), {1: 1, 2: 2, 3: 4})
        move(left, left, {0: 1, 1: 2, 2: 3, 3: 0})  # (1, 2, 4, 1)
        move(right, firsts, {0: 0})  # (s, a, b, c)
        extended_and_niels(wide.apply("add", left, right), {0: 7, 1: 3, 2: 6, 3: 5})

    def multiply(self, masks: Pointer, key: Pointer) -> Words:
        """Points.double_and_add() on both halves of the digits, side by side."""
        points, size = self.points, self.kind.entry_bytes
        upper, lower = totals = self._top(masks, key + self.kind.size), points.neutral()
        halves = (masks + HALF_DIGITS, key + self.kind.size), (masks, key)
        packed = Words.new(self.op, "packed", 2 * PACKED_WORDS)
        for i, total in enumerate(totals):
            points.pack(total, packed.at.at(i, 8 * PACKED_WORDS))
        with points.stream(stages.two_streams(), packed, HALF_DIGITS, size, 2) as (entry, done):
            for i, half in enumerate(halves):
                self._find(entry.at(i, STREAM_LENGTH * size), *half, done)
        for i, total in enumerate(totals):
            points.unpack(packed.at.at(i, 8 * PACKED_WORDS), total)
        points.add(upper, points.niels(lower, isogenous=True))
        return points.tau_dual(upper)

    def commitment(self, s: Words, h: Words, key: Pointer) -> Projective:
        total = self.multiply(self.over(COFACTOR, h), key)
        (x, y), z = self.curve.multiply_base(s)
        self.points.add(total, self.points.niels(self.points.of([x, z, y, z])))
        return self.curve.projective(total)
