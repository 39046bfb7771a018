"""GF(2^m) as operations see it: its stages on each kernel, its inverse and its half-trace."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import add, mul
from typing import NamedTuple

from ..c_text import split
from ..ir.program import Program, Target, Value
from ..rows import BinaryField
from ..stages.kernel import Kernel
from ..stages.memory import Constant, Count, Pointer
from ..stages.operation import Operation
from ..stages.stage import Stage
from ..stages.values import Mask, Words, load_words, store_words
from ..targets.aarch64.machines import NEON
from ..targets.c import PORTABLE_PAIRS
from ..targets.machine import Tuning
from ..targets.tuned import Settings
from ..targets.x86.machines import AVX2, AVX2_XMM, AVX512_XMM, AVX512_ZMM
from .binary import ELEMENT_BITS, ELEMENT_WORDS, Binary, BinaryWithGfni
from .division import check_quotient
from .field import Element
from .polynomials import Polynomials
from .residues import Residue, Ring


class Plan(NamedTuple):
    """How a kernel compiles one stage."""

    target: Target
    tuning: Tuning = Tuning()
    arithmetic: type[Binary] = Binary


Plans = Mapping[str, Plan]  # by kernel. One that is not named calls the stage of its base.

ONE_SLOT: Plans = {"portable": Plan(PORTABLE_PAIRS), "avx2": Plan(AVX2_XMM), "pmull": Plan(NEON)}
SQUARES: Plans = {**ONE_SLOT, "gfni": Plan(AVX512_XMM, arithmetic=BinaryWithGfni)}
WIDEST: Plans = {
    "portable": Plan(PORTABLE_PAIRS),
    "avx2": Plan(AVX2),
    "gfni": Plan(AVX512_ZMM),
    "pmull": Plan(NEON),
}

# An addition chain for (m - 1) / 2. Each step of 25 or more is a multiple of a matrix's length.
CHAIN = 1, 2, 3, 6, 12, 24, 25, 50, 100, 125
MATRICES = 125, 25  # runs of squarings that are quicker as one linear map

LINEAR_MAP_MEANING = """Each slot of r gets the sum of the images that 256 masks, 0 or 0xFF, select.
`matrix` is [word][image], and all of it is read."""


def planned(kernel: Kernel, plans: Plans) -> tuple[str, Plan]:
    """The name of the kernel whose stage this one calls, and its plan."""
    if kernel.name in plans:
        return kernel.name, plans[kernel.name]
    assert kernel.base
    return planned(kernel.base, plans)


class BinaryRing(Ring):
    def __init__(self, op: Operation, row: BinaryField) -> None:
        super().__init__(op, row.name, ELEMENT_WORDS)
        assert row.bits == 2 * CHAIN[-1] + 1
        self.row = row

    # ---- Stages ----

    def field(self, program: Program) -> Binary:
        return Binary(program, self.row)

    def slots(self, plans: Plans) -> int:
        return planned(self.op.kernel, plans)[1].target.lanes // 2

    def call(
        self,
        stem: str,
        plans: Plans,
        meaning: str,
        body: Callable[[Binary], None],
        arguments: Mapping[str, Pointer | Count],
    ) -> None:
        """Calls kummer_STEM_KERNEL, which `body` records."""
        kernel, plan = planned(self.op.kernel, plans)
        name = f"kummer_{stem}_{kernel}"
        meaning += f"\nAn element of GF(2^{self.row.bits}) is any polynomial of four words."

        def trace(_: Settings) -> Program:
            program = Program(name, plan.target, list(arguments), False, meaning)
            body(plan.arithmetic(program, self.row))
            return program

        self.op.call(Stage(name, trace, plan.tuning), *arguments.values())

    def apply(
        self, job: str, result: str, formula: Callable[..., Element], *elements: Residue
    ) -> Residue:
        if job == "sub":
            return elements[0] + elements[1]
        r, operands = self.new(job), dict(zip("abcde", (element.at for element in elements)))

        def body(f: Binary) -> None:
            f.store("r", formula(f, *map(f.load, operands)))

        self.call(f"{self.name}_{job}", ONE_SLOT, f"r = {result}", body, {"r": r.at, **operands})
        return r

    # ---- The canonical form ----

    def is_reduced(self, words: Words) -> Mask:
        return words.is_below(f"{self.name}_is_reduced", self.row.size)

    def reduce(self, a: Residue) -> Residue:
        m = self.row.bits

        def body(ir: Program) -> None:
            first, *middle, last = load_words(ir, "a", self.words)
            excess = ir.shift_right(last, m % 64)
            folded = (ir.shift_left(excess, e) for e in self.row.exponents if e < m)
            store_words(ir, "r", [ir.xor(first, *folded), *middle, ir.low_bits(last, m % 64)])

        r = self.new()
        self.compute("reduce", f"r = a, with a degree under {m}", body, r=r.at, a=a.at)
        return r

    # ---- Powers ----

    def frobenius(self, a: Residue, times: int) -> Residue:
        """a^(2^times)"""
        for length in MATRICES:
            while times >= length:
                a, times = self._by_matrix(a, length), times - length
        if times == 0:
            return a

        def body(f: Binary) -> None:
            f.store("r", *f.loop("count", [f.load("a")], lambda state: [f.square(*state)], {}))

        r = self.new("square")
        arguments: dict[str, Pointer | Count] = {"r": r.at, "a": a.at, "count": times}
        self.call(f"{self.name}_square", SQUARES, "r = a^(2^count)", body, arguments)
        return r

    def _by_matrix(self, a: Residue, squarings: int) -> Residue:
        def words() -> list[int]:
            images = Polynomials(self.row).frobenius(squarings, ELEMENT_BITS)
            return [w for row in zip(*(split(x, 64, self.words) for x in images)) for w in row]

        matrix = Pointer(Constant(f"kummer_{self.name}_frobenius{squarings}", words))
        r = self.op.scratch("image", self.words * self.slots(WIDEST))
        arguments = {"r": r, "masks": a.spread(ELEMENT_BITS), "matrix": matrix}
        self.call(f"{self.name}_linear_map", WIDEST, LINEAR_MAP_MEANING, _linear_map, arguments)
        return self.at(r)

    def _over_conjugates(
        self, combine: Callable[[Residue, Residue], Residue], a: Residue, step: int, *last: int
    ) -> Residue:
        """The sum or product of a^(2^(step i)) for i < n, as n follows CHAIN and then `last`."""
        known, chain = {1: a}, CHAIN + last
        for earlier, n in zip(chain, chain[1:]):
            more = n - earlier
            known[n] = combine(self.frobenius(known[earlier], step * more), known[more])
        return known[chain[-1]]

    def divide(self, a: Residue, b: Residue) -> Residue:
        """1 / b is b^(2^m - 2), the square of b b^2 b^4 ... b^(2^(m - 2)) [IT88]."""

        def invert(x: Residue) -> Residue:
            ring = x.ring
            assert isinstance(ring, BinaryRing)
            return ring.frobenius(ring._over_conjugates(mul, x, 1, self.row.bits - 1), 1)

        inverse = self.function("invert", invert, b)
        quotient = a * inverse  # which need not wait for the check
        check_quotient(inverse, self.constant(1), b)
        return quotient

    def solve_quadratic(self, c: Residue) -> tuple[Residue, Mask]:
        """A root of s^2 + s = c, and whether there is any.

        The half-trace s = c + c^4 + ... + c^(2^(m - 1)) has s^2 + s + c equal to c's trace, which
        is 0 or 1. As m is odd, s^2 + s = 1 has no root; so a trace of 1 shows that c has none.
        """
        s = self._over_conjugates(add, c, 2, (self.row.bits + 1) // 2)
        trace = (s * s + s + c).canonical()
        self.is_zero_or_one(trace).require("FAULT")
        return s, trace.is_zero()

    def is_zero_or_one(self, a: Residue) -> Mask:
        return a.canonical().is_below(f"{self.name}_is_zero_or_one", 2)


def _linear_map(f: Binary) -> None:
    """Each lane takes a bit of its own, and adds up each word of the images apart."""
    ir, lanes = f.ir, f.ir.target.lanes

    def step(sums: list[Value]) -> Sequence[Value]:
        masks = ir.load_mask("masks", 0, per_lane=True)
        images = (ir.load("matrix", 8 * ELEMENT_BITS * k) for k in range(ELEMENT_WORDS))
        return [ir.xor(total, ir.logic("and", masks, word)) for total, word in zip(sums, images)]

    start, strides = [ir.zero] * ELEMENT_WORDS, {"masks": lanes, "matrix": 8 * lanes}
    f.store("r", f.sum_of_lanes(ir.loop(ELEMENT_BITS // lanes, start, step, strides)))
