"""Instantiates the binary curves' formulas for each kernel. binary/routines.h declares them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ...fields.binary import Binary, BinaryWithGfni, BinaryWithTable
from ...fields.field import Element
from ...formulas import binary
from ...formulas.binary import Point
from ...ir.program import Program, Target
from ...table import GF251
from ...targets.aarch64.machines import NEON
from ...targets.c import PORTABLE_PAIRS
from ...targets.machine import Tuning
from ...targets.x86.machines import AVX2, AVX2_XMM, AVX512_XMM, AVX512_YMM, AVX512_ZMM

Routine = tuple[Program, Tuning]

LAYOUT = "An element of GF(2^251) is four words: any polynomial of degree under 256."
POINTS = "Points are [X, Z, S, T][place], with {} place(s)."


@dataclass(frozen=True)
class Kernel:
    name: str
    target: Target
    tuning: Tuning = Tuning()
    arithmetic: type[Binary] = Binary

    def field(self, job: str, arguments: str, meaning: str) -> Binary:
        name, meaning = f"kummer_{job}_{self.name}", f"{meaning}\n{LAYOUT}"
        return self.arithmetic(Program(name, self.target, arguments.split(), False, meaning), GF251)


def product(kernel: Kernel) -> Routine:
    f = kernel.field("gf251_multiply", "r a b", "r = a b.")
    f.store("r", f.mul(f.load("a"), f.load("b")))
    return f.ir, Tuning()


def squares(kernel: Kernel) -> Routine:
    f = kernel.field("gf251_square", "r a count", "r = a^(2^count).")
    f.store("r", *f.loop("count", [f.load("a")], lambda state: [f.square(*state)], {}))
    return f.ir, Tuning()


def ladder(kernel: Kernel, arrangement: Callable[[Binary], None]) -> Routine:
    f = kernel.field("binary_ladder", "out masks in count", binary.LADDER_MEANING)
    arrangement(f)
    return f.ir, kernel.tuning


def sums(kernel: Kernel) -> Iterator[Routine]:
    """Each place adds up its share of the terms; then the places are added to each other."""
    places = kernel.target.lanes // 2
    meaning = f"""Each place of `out` gets the sum of `count` + 1 affine points (X, S).
Place j takes the terms of `xs` and `ss` whose index is j modulo the number of places.
{POINTS.format(places)}"""
    f = kernel.field("binary_sum", "out xs ss b count", meaning)

    def term(index: int) -> Point:
        x = f.load("xs", index)
        return Point(x, f.constant(1), f.load("ss", index), x)

    def step(total: list[Element]) -> Point:
        return binary.add(f, f.ir.load_all("b", 0), Point(*total), term(1), affine=True)

    f.store("out", *f.loop("count", term(0), step, {"xs": f.size, "ss": f.size}))
    yield f.ir, kernel.tuning
    if places == 1:
        return
    meaning = f"Place j of r gets the sum of places 2j and 2j + 1, modulo {places}. "
    f = kernel.field("binary_halve", "r b", meaning + POINTS.format(places))

    def half(parity: int) -> Point:
        order = [(2 * j + parity) % places for j in range(places)]
        return Point(*(f.gather(f.load("r", i), order) for i in range(4)))

    f.store("r", *binary.add(f, f.ir.load_all("b", 0), half(0), half(1), affine=False))
    yield f.ir, kernel.tuning


def one_at_a_time(kernel: Kernel) -> list[Routine]:
    return [
        product(kernel),
        squares(kernel),
        ladder(kernel, binary.ladder_in_each_place),
        *sums(kernel),
    ]


def portable() -> list[Routine]:
    return one_at_a_time(Kernel("portable", PORTABLE_PAIRS))


def aarch64() -> Iterator[Routine]:
    yield from one_at_a_time(Kernel("pmull", NEON))


def x86() -> Iterator[Routine]:
    yield from one_at_a_time(Kernel("avx2", AVX2_XMM))
    yield from one_at_a_time(Kernel("avx512", AVX512_XMM))
    yield ladder(Kernel("vpclmul", AVX2, Tuning(24), BinaryWithTable), binary.ladder_across_two)
    yield from sums(Kernel("vpclmul", AVX2, Tuning(16)))
    yield squares(Kernel("ifma", AVX512_XMM, Tuning(), BinaryWithGfni))
    four = Kernel("ifma", AVX512_ZMM, Tuning(16), BinaryWithGfni)
    yield from sums(four)
    # Intel's cores have no port to spare for GFNI in a single ladder.
    yield ladder(replace(four, arithmetic=Binary), binary.ladder_across_four)
    yield ladder(replace(four, name="zen5"), binary.ladder_across_four_by_halves)
    zen4 = Kernel("zen4", AVX512_YMM, Tuning(24, wider=2, quick=-1), BinaryWithTable)
    yield ladder(zen4, binary.ladder_across_two)
    yield ladder(
        Kernel("ifmax4", AVX512_ZMM, Tuning(64), BinaryWithGfni), binary.ladder_in_each_place
    )
