"""The group law as operations see it, in each of the three ways that a kernel may lay points out.

A point is completed, (E, G, H, F) for x = E/G and y = H/F, unless it is said to be extended or a
Niels point: see formulas/edwards.py. Only a Niels point depends on whether the curve is FourQ or
the isogenous one.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...fields.mersenne_rings import QuadraticRing
from ...fields.residues import Residue
from ...stages.kernel import Kernel
from ...stages.memory import Count, Pointer
from ...stages.operation import Operation
from ...stages.stage import Stage
from ...stages.values import Words
from . import stages, tables
from .entries import BLOCK, ELEMENT_BYTES, IMAGES, Table
from .kernels import IFMA, IFMA_X8
from .stages import PACKED_WORDS, STREAM_LENGTH

ENTRIES = 2**IMAGES.bits


class Points(ABC):
    """Each of the `kernel`'s lanes has a point. `one` is that element, in all of them."""

    def __init__(self, op: Operation, kernel: Kernel, one: Words) -> None:
        self.op, self.kernel, self.one, self.field = op, kernel, one, QuadraticRing(op)
        self.words = 4 * one.count

    def new(self, count: int = 1) -> Words:
        """Room for that many points. It stands for the first."""
        return Words(self.op, self.op.scratch("point", count * self.words), self.words)

    def nth(self, points: Words, index: Count) -> Words:
        return Words(self.op, points.at.at(index, 8 * self.words), self.words)

    def of(self, coordinates: Sequence[Words]) -> Words:
        point = self.new()
        for i, coordinate in enumerate(coordinates):
            self.op.copy(point.at.at(i, 8 * coordinate.count), coordinate.at, coordinate.count)
        return point

    def copy(self, point: Words) -> Words:
        return self.of([point])

    def neutral(self) -> Words:
        point = self.of([self.one] * 4)
        self.op.clear(point.at, self.one.count)
        return point

    def apply(self, job: str, *points: Words, into: Words | None = None) -> Words:
        """One of stages.formula()'s."""
        r = into or self.new()
        self.op.call(stages.formula(self.kernel, job), r.at, *(point.at for point in points))
        return r

    def niels(self, point: Words, isogenous: bool = False) -> Words:
        return self.apply("to_niels" + "_isogenous" * isogenous, self.apply("extend", point))

    # ---- These change their first point ----

    def double(self, point: Words, times: int = 1) -> None:
        self.op.call(stages.double(self.kernel), point.at, times)

    def add(self, point: Words, niels: Words) -> None:
        self.apply("add", self.apply("extend", point), niels, into=point)

    @abstractmethod
    def double_and_add(self, point: Words, masks: Pointer, table: Words, count: int) -> None:
        """For `count` digits from `masks` down: doubles, and adds the digit's entry."""

    @abstractmethod
    def add_blocks(self, point: Words, masks: Pointer) -> None:
        """One pass of the comb."""

    def add_comb(self, point: Words, masks: Pointer) -> None:
        """Doubles the point, and adds the multiple of G that recoding.for_comb() stands for."""
        assert tables.PASSES == 2
        self.add_blocks(point, masks + self.kernel.lanes)
        self.double(point)
        self.add_blocks(point, masks)

    # ---- The way to the endomorphisms ----

    def clear_cofactor(self, point: Words) -> Words:
        """tau([14]point), on the isogenous curve. 14 is 2 (2 (2 + 1) + 1).

        The points of small order form Z/56 x Z/7, and tau is half of a [4]. All that can be left
        of them is (0, -1). That only negates both coordinates of a sum, and tau_dual ignores it.
        """
        with self.op.shared("clear_cofactor"):
            niels, multiple = self.niels(point), self.copy(point)
            with self.op.loop(2):
                self.double(multiple)
                self.add(multiple, niels)
            self.double(multiple, 2)  # the second is the start of tau
            return self.apply("finish_tau", multiple)

    def tau_dual(self, point: Words) -> Words:
        """The way back, which multiplies by 4 in all. It uses the point up."""
        self.double(point)
        return self.apply("finish_tau_dual", point)

    def table(self, q: Words, into: Words | None = None) -> Words:
        """For such a point, the Niels points Q + u1 phi(Q) + u2 psi(Q) + u3 psi(phi(Q))."""
        table = into or self.new(ENTRIES)
        with self.op.shared("table"):
            phi = self.apply("phi", q)
            self._add_up(table, [q, phi, self.apply("psi", q), self.apply("psi", phi)])
        return table

    def _add_up(self, table: Words, images: Sequence[Words]) -> None:
        """Each image doubles the number of entries."""
        sums: list[Words] = []

        def keep(point: Words) -> None:
            sums.append(self.apply("extend", point))
            self.apply("to_niels_isogenous", sums[-1], into=self.nth(table, len(sums) - 1))

        keep(images[0])
        for image in images[1:]:
            niels = self.niels(image, isogenous=True)
            for earlier in sums.copy():
                keep(self.apply("add", earlier, niels))


class PointsInWords(Points):
    """One point. Its loops find a few entries at a time, and then add them as a stream."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op, op.kernel.base or op.kernel, QuadraticRing(op).constant(1))

    def coordinate(self, point: Words, index: Count) -> Residue:
        return self.field.at(point.at.at(index, ELEMENT_BYTES))

    def coordinates(self, point: Words) -> list[Residue]:
        return [self.coordinate(point, i) for i in range(4)]

    def from_affine(self, x: Residue, y: Residue) -> Words:
        return self.of([x, self.one, y, self.one])

    def from_niels(self, niels: Words, is_affine: bool = False) -> Words:
        """(Y + X, Y - X, _, 2Z) is the point (2X/2Z, 2Y/2Z)."""
        plus, minus, _, z = self.coordinates(niels)
        denominator = self.one if is_affine else z
        return self.of([plus - minus, denominator, plus + minus, denominator])

    def find(self, kind: Table, entry: Pointer, masks: Pointer, table: Pointer) -> None:
        self.op.call(stages.select(self.kernel, kind), entry, masks, table)

    @contextmanager
    def stream(
        self, stage: Stage, point: Words, count: int, round_bytes: int, copies: int = 1
    ) -> Iterator[tuple[Pointer, str]]:
        """Gives each of the stage's `count` rounds, and where to put the entries that it adds."""
        with self.op.loop(count, step=STREAM_LENGTH) as first:
            entries = self.op.scratch("stream", copies * STREAM_LENGTH * round_bytes // 8)
            length = f"least({STREAM_LENGTH}, {count} - {first})"
            with self.op.loop(length) as i:
                yield entries.at(i, round_bytes), f"{first} + {i}"
            self.op.call(stage, point.at, entries, length)

    def double_and_add(self, point: Words, masks: Pointer, table: Words, count: int) -> None:
        steps, lowest = stages.stream(self.kernel, "steps"), masks + (1 - count)
        with self.stream(steps, point, count, IMAGES.entry_bytes) as (entry, done):
            self.find(IMAGES, entry, lowest.at(f"{count - 1} - ({done})", 1), table.at)

    def add_blocks(self, point: Words, masks: Pointer, first: int = 0) -> None:
        op, comb, count = self.op, Pointer(tables.COMB), tables.BLOCKS - first
        entries = op.scratch("stream", count * BLOCK.entry_bytes // 8)
        masks, comb = masks.at(first, BLOCK.step), comb.at(first, BLOCK.size)
        with op.loop(count) as i:
            entry = entries.at(i, BLOCK.entry_bytes)
            self.find(BLOCK, entry, masks.at(i, BLOCK.step), comb.at(i, BLOCK.size))
        op.call(stages.stream(self.kernel, "sum"), point.at, entries, count)

    def comb(self, masks: Pointer) -> Words:
        """add_comb() on the neutral point, to which the first entry need not be added."""
        self.find(BLOCK, (entry := self.new()).at, masks + 1, Pointer(tables.COMB))
        self.add_blocks(point := self.from_niels(entry, is_affine=True), masks + 1, first=1)
        self.double(point)
        self.add_blocks(point, masks)
        return point


class PackedPoints(PointsInWords):
    """One point, which IFMA's loops spread across four lanes."""

    LANES = 1, 2, 0, 3  # of E, G, H and F

    def pack(self, point: Words, packed: Pointer) -> None:
        with self.op.shared("pack"):
            for lane, coordinate in zip(self.LANES, self.coordinates(point)):
                self.field.to_limbs(packed.at(lane, 8), coordinate, 4)

    def unpack(self, packed: Pointer, point: Words) -> None:
        with self.op.shared("unpack"):
            for lane, coordinate in zip(self.LANES, self.coordinates(point)):
                self.field.from_limbs(packed.at(lane, 8), 4, into=coordinate.at)

    def _run(self, stage: Stage, point: Words, *arguments: Pointer | int) -> None:
        packed = self.op.scratch("packed", PACKED_WORDS)
        self.pack(point, packed)
        self.op.call(stage, packed, *arguments)
        self.unpack(packed, point)

    def double(self, point: Words, times: int = 1) -> None:
        if times <= 2:  # which do not repay the packing
            super().double(point, times)
        else:
            self._run(stages.double(IFMA), point, times)

    def double_and_add(self, point: Words, masks: Pointer, table: Words, count: int) -> None:
        self._run(stages.double_and_add(IFMA), point, masks, table.at, count)

    def _add_up(self, table: Words, images: Sequence[Words]) -> None:
        """Here each lane has a point of its own."""
        op, size = self.op, 8 * PACKED_WORDS
        limbs, sums = op.scratch("images", 4 * PACKED_WORDS), op.scratch("sums", 8 * PACKED_WORDS)
        with op.loop(4) as i:
            for lane, image in enumerate(images):
                self.field.to_limbs(limbs.at(i, size).at(lane, 8), self.coordinate(image, i), 4)
        op.call(stages.table(), sums, limbs)
        with op.loop(4) as i:
            for position, index in enumerate((0, 1, 2, 4, 7, 3, 6, 5)):
                found = sums.at(position // 4, 4 * size).at(i, size).at(position % 4, 8)
                self.field.from_limbs(found, 4, into=self.coordinate(self.nth(table, index), i).at)


class PointsInLanes(Points):
    """Eight points on IFMA."""

    def __init__(self, op: Operation) -> None:
        lanes, limbs = IFMA_X8.lanes, 2 * IFMA_X8.layout.limbs
        ones = sum(1 << 64 * lane for lane in range(lanes))
        super().__init__(op, IFMA_X8, Words.constant(op, "fourq_ones", ones, limbs * lanes))

    def _limbs(self, points: Words, index: Count, lane: Count) -> Pointer:
        return points.at.at(index, 8 * self.one.count).at(lane, 8)

    def put(self, points: Words, index: Count, lane: Count, coordinate: Residue) -> None:
        self.field.to_limbs(self._limbs(points, index, lane), coordinate, self.kernel.lanes)

    def get(self, points: Words, index: Count, lane: Count, into: Pointer | None = None) -> Residue:
        return self.field.from_limbs(self._limbs(points, index, lane), self.kernel.lanes, into)

    def double_and_add(self, point: Words, masks: Pointer, table: Words, count: int) -> None:
        self.op.call(stages.double_and_add(self.kernel), point.at, masks, table.at, count)

    def add_blocks(self, point: Words, masks: Pointer) -> None:
        comb = Pointer(tables.COMB)
        self.op.call(stages.comb(self.kernel), point.at, masks, comb, tables.BLOCKS)
