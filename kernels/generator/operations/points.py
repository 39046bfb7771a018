"""kummer.h's calls on full points. A point's bytes are those of its coordinates, in order."""

from __future__ import annotations

from collections.abc import Sequence

from ..curves.curve import FullPoints
from ..stages.memory import Pointer
from ..stages.values import Words
from .entry import entry


def _write(curve: FullPoints, out: Pointer, coordinates: Sequence[Words]) -> None:
    for i, coordinate in enumerate(coordinates):
        coordinate.write(out.at(i, curve.row.public_size), curve.row.public_size)


@entry("uint8_t *product, const uint8_t *scalar, const uint8_t *point")
def point_multiply(curve: FullPoints, out: Pointer, scalar: Pointer, point: Pointer) -> None:
    _write(curve, out, curve.multiply_point(scalar, point))


@entry("uint8_t *public_key, const uint8_t *point")
def point_to_key(curve: FullPoints, out: Pointer, point: Pointer) -> None:
    _write(curve, out, [curve.point_to_key(point)])


@entry("uint8_t *point, const uint8_t *public_key, int odd")
def point_from_key(curve: FullPoints, out: Pointer, key: Pointer, odd: Pointer) -> None:
    parity = Words.new(curve.op, "parity", 1)
    curve.op.statement("store_word({}, (unsigned){});", parity.at, odd)
    _write(curve, out, curve.point_from_key(key, parity.bit(0)))


POINTS = point_multiply, point_to_key, point_from_key
