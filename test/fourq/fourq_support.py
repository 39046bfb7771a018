"""What FourQ's tests share: the model, the probe, and awkward values."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from functools import cache
from random import Random

import model
from model.fields import P127, Complex
from model.fourq import NEUTRAL, FourQ, Point
from support.build import BUILD
from support.kernels import each_kernel

CURVE = model.GROUPS["FourQ"]
assert isinstance(CURVE, FourQ)
N = CURVE.order
# The eigenvalues in Costello and Longa's Section 3.3 include the isogeny and its dual, and so a 4.
PHI = 0x0006D9069DC876C883C18F03C13D737624874F0B5E4DAA9BCDF0E63CE8997864 * pow(4, -1, N) % N
PSI = 0x0018C475353519268C4C2510AB53B51ECB3688CA09EF0E885DC7F2B7CDFD2A88 * pow(4, -1, N) % N

every_kernel = each_kernel(["FourQ"], "public_key")


def scalar_bytes(scalar: int) -> bytes:
    return scalar.to_bytes(32, "little")


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(BUILD.program("fourq", "probe.so")))


def probe(name: str, width: int, count: int, *arguments: bytes | int) -> list[int]:
    """Calls a function of probe.c, whose result is `count` integers of `width` bytes."""

    def aligned(data: bytes) -> object:  # Python's allocator aligns to 16 bytes
        return ctypes.create_string_buffer(data, len(data) + 32)

    output = ctypes.create_string_buffer(width * count + 32)
    inputs = [aligned(value) if isinstance(value, bytes) else value for value in arguments]
    getattr(_library(), f"probe_{name}")(output, *inputs)
    raw = output.raw
    return [int.from_bytes(raw[width * i : width * (i + 1)], "little") for i in range(count)]


def pack(elements: Iterable[Complex]) -> bytes:
    return b"".join(scalar_bytes(e.re | e.im << 128) for e in elements)


def probe_elements(name: str, count: int, *arguments: bytes | int) -> list[Complex]:
    parts = probe(name, 16, 2 * count, *arguments)
    assert max(parts) <= P127, "field.h's bound is broken"
    return [Complex(parts[2 * i] % P127, parts[2 * i + 1] % P127) for i in range(count)]


# Both forms of zero, and the ends of the 64-bit words and of the 43-bit limbs.
EDGES = sorted(
    {
        value
        for bit in (0, 1, 43, 63, 64, 86, 126)
        for near in (2**bit - 1, 2**bit)
        for value in (near, P127 - near)
    }
)


def awkward_element(rng: Random) -> Complex:
    def part() -> int:
        return rng.choice([rng.choice(EDGES), rng.choice(EDGES[-3:]), rng.getrandbits(127)])

    return Complex(part(), part())


@cache
def small_order_points() -> list[Point]:
    """All 392: the group that [N]P generates, over enough points P."""
    group, rng = [NEUTRAL], Random(392)
    while len(group) < 392:
        try:
            generator = CURVE.multiply(N, CURVE.decode(rng.randbytes(32)))
        except model.Refused:
            continue
        known, shift = list(group), generator
        while shift not in known:
            group += [CURVE.add(point, shift) for point in known]
            shift = CURVE.add(shift, generator)
    assert len(set(group)) == len(group) == 392
    return group
