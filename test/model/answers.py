"""python -m model.answers FILE: what kernels/from_file/compare.c expects of a file's curves."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from . import FILE_ROWS, GROUPS, Refused, Status, octets
from .ladders import Kummer, PrimeLadder
from .legendre import Legendre

ITEMS = 13


def _array(data: bytes | None) -> str:
    return f"{{{', '.join(map(str, data or [0]))}}}"


def _answer(call: Callable[..., bytes | None], *arguments: object) -> str:
    try:
        return f"{{KUMMER_OK, {_array(call(*arguments))}}}"
    except Refused as refusal:
        return f"{{KUMMER_{refusal.status.name}, {{0}}}}"


def _items(group: PrimeLadder) -> Iterator[str]:
    """Peers at the field's edges, one that is neutral on a Kummer line, and random ones."""
    rng, size, p = Random(group.order), group.public_size, group.p
    peers = [
        0,
        1,
        p - 1,
        p,
        group.base,
        p - 2,
        group.affine((group.neutral[0], group.neutral[1] or 1)),
    ]
    peers += [rng.randrange(p) for _ in range(ITEMS - len(peers))]
    keys = [*(rng.randbytes(size) for _ in range(ITEMS - 2)), bytes(size), b"\xff" * size]

    def point(peer: bytes) -> bytes:
        if not isinstance(group, Kummer):
            raise Refused(Status.WRONG_ALGORITHM)
        return Legendre(group).from_key(peer, 1)

    def multiple(key: bytes, peer: bytes) -> bytes:
        start = point(peer)
        assert isinstance(group, Kummer)
        return Legendre(group).multiply(key, start)

    for key, peer in zip(keys, (octets(x, size) for x in peers)):
        parts = _array(key), _array(peer), _answer(group.public, key)
        answers = _answer(group.shared, key, peer), _answer(group.check_peer, peer)
        points = _answer(point, peer), _answer(multiple, key, peer)
        yield f"{{{', '.join([*parts, *answers, *points])}}},\n"


if __name__ == "__main__":
    curves = []
    for row in FILE_ROWS:
        model = GROUPS[row.name]
        assert isinstance(model, PrimeLadder)
        curves.append(f"{{&kummer_{row.symbol}, {{\n{''.join(_items(model))}}}}},\n")
    Path(sys.argv[1]).write_text("".join(curves))
