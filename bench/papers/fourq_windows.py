"""The variant of [CL15] without endomorphisms, to show what those are worth.

It is a fixed window over the eight odd multiples of the peer: as many additions as the product's
loop, and four times the doublings, by the same stages.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from generator.curves.fourq import recoding, stages
from generator.curves.fourq.affine import ROW
from generator.curves.fourq.curve import MASK_BITS, XY, FourQ
from generator.curves.fourq.entries import IMAGES
from generator.curves.fourq.kernels import KERNELS
from generator.curves.fourq.lattice import FACTOR
from generator.curves.fourq.points import ENTRIES, PackedPoints
from generator.curves.fourq.tables import HALF
from generator.families import fourq as product
from generator.fields.residues import Projective
from generator.operations.entry import members
from generator.operations.exchange import shared_secret
from generator.stages.memory import Pointer
from generator.stages.unit import Unit
from generator.stages.values import Words

WINDOW_BITS, WINDOWS = IMAGES.bits + 1, 62  # for a number below N < 2^246


class FixedWindow(FourQ):
    def _masks(self, scalar: Words) -> Pointer:
        """If each of n bits stands for +1 or -1, then (k + 2^n - 1)/2 stands for k.

        Four bits make an odd digit from -15 to 15, whose sign and index are as entries.py has them.
        """
        scalars, offset = recoding.scalars_of(self.op), (2 ** (WINDOW_BITS * WINDOWS) - 1) * HALF
        factor = scalars.constant("window_factor", FACTOR * HALF)  # the rest of the cofactor
        number = scalars.multiply_add(scalar, factor, scalars.constant("window_offset", offset))
        return number.spread(MASK_BITS)

    def _odd_multiples(self, point: Words) -> Words:
        points = self.points
        table, twice = points.new(ENTRIES), points.copy(point)
        points.double(twice)
        step = points.niels(twice)
        with self.op.loop(ENTRIES) as i:
            extended = points.apply("extend", point)
            points.apply("to_niels", extended, into=points.nth(table, i))
            points.apply("add", extended, step, into=point)
        return table

    def multiply(self, scalar: Words, point: XY) -> Projective:
        op, points, masks = self.op, self.points, self._masks(scalar)
        table = self._odd_multiples(points.tau_dual(self.cleared(point)))
        total, digit = points.neutral(), op.scratch("digit", WINDOW_BITS * IMAGES.spacing // 8)
        packed = op.scratch("packed", stages.PACKED_WORDS)
        if isinstance(points, PackedPoints):  # whose own loops would pack the point at each call
            points.pack(total, packed)
        with op.loop(WINDOWS, backwards=True) as window:
            for bit in range(WINDOW_BITS):
                to, mask = digit.at(bit, IMAGES.spacing), masks.at(window, WINDOW_BITS) + bit
                op.statement("memcpy({}, {}, 1);", to, mask)
            if op.kernel.packed:
                op.call(stages.double(op.kernel), packed, WINDOW_BITS - 1)
                op.call(stages.double_and_add(op.kernel), packed, digit, table.at, 1)
            else:
                points.double(total, WINDOW_BITS - 1)
                points.double_and_add(total, digit, table, 1)
        if isinstance(points, PackedPoints):
            points.unpack(packed, total)
        _, _, h, f = points.coordinates(total)
        return Projective([h], f)


def unit(architecture: str) -> Unit:
    found = Unit("fourq_windows", architecture, [product.unit(architecture)])
    found.headers.append("isolate.h")
    rows = [
        (
            k,
            members("windows", ROW.symbol, k, FixedWindow, shared_secret)
            | {"name": f'"{k.name}-no-endo"'},
        )
        for k in filter(found.runs, KERNELS)
    ]
    found.list_kernels("fourq_paper", rows)
    lists = [["&kummer_fourq", "kummer_fourq_paper"], ["NULL", "NULL"]]
    found.define("const kernel_list kummer_fourq_windows[]", lists)
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {"fourq_windows": partial(unit, architecture)}
