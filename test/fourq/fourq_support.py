"""What FourQ's tests share: the model, the built stages, and awkward values."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from functools import cache
from random import Random
from typing import Any

import model
from model.fields import P127, Complex
from model.fourq import NEUTRAL, FourQ, Point
from proof.library import Library
from support.build import BUILD
from support.kernels import each_kernel

CURVE = model.GROUPS["FourQ"]
assert isinstance(CURVE, FourQ)
N = CURVE.order
# The eigenvalues in Costello and Longa's Section 3.3 include the isogeny and its dual, and so a 4.
PHI = 0x0006D9069DC876C883C18F03C13D737624874F0B5E4DAA9BCDF0E63CE8997864 * pow(4, -1, N) % N
PSI = 0x0018C475353519268C4C2510AB53B51ECB3688CA09EF0E885DC7F2B7CDFD2A88 * pow(4, -1, N) % N

every_kernel = each_kernel(["FourQ"], "public_key")


def on_words(kernel: Any) -> str:
    """How the names of its stages on whole words end."""
    return "mulx" if kernel.label == "ifma" else kernel.label


def scalar_bytes(scalar: int) -> bytes:
    return scalar.to_bytes(32, "little")


@cache
def _addresses() -> dict[str, int]:
    """Of every function in the loaded probe, exported or not."""
    path = BUILD.program("kernels", "probe.so")
    symbols = Library.open(path).symbols
    anchor = ctypes.cast(ctypes.CDLL(str(path)).kummer_find, ctypes.c_void_p).value
    return {name: anchor + at - symbols["kummer_find"][0] for name, (at, _) in symbols.items()}


def stage(name: str, result: int | bytes, *arguments: bytes | int) -> bytes:
    """Calls kummer_fourq_NAME(r, ...), and returns r: so many bytes, or these to start from."""
    values = bytes(result), *arguments
    buffers = [ctypes.create_string_buffer(x) if isinstance(x, bytes) else x for x in values]
    words = [x if isinstance(x, int) else ctypes.addressof(x) for x in buffers]
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * len(words))
    function(_addresses()[f"kummer_fourq_{name}"])(*words)
    return buffers[0].raw[:-1]


def pack(elements: Iterable[Complex]) -> bytes:
    return b"".join(scalar_bytes(e.re | e.im << 128) for e in elements)


def numbers(data: bytes, width: int) -> list[int]:
    return [model.number(data[i : i + width]) for i in range(0, len(data), width)]


def unpack(data: bytes) -> list[Complex]:
    parts = numbers(data, 16)
    assert max(parts) <= P127, "a part is above its bound"
    return [Complex(re % P127, im % P127) for re, im in zip(parts[::2], parts[1::2])]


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
