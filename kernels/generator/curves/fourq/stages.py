"""Instantiates FourQ's formulas for each kernel. kernels/fourq/formulas.h declares the routines."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from ...fields.field import Element
from ...fields.mersenne import quadratic_on
from ...fields.quadratic import Quadratic
from ...formulas import edwards, endomorphisms, lane_combs
from ...formulas.edwards import Completed, Extended
from ...ir.program import WORD, Program, Target
from ...targets.aarch64.machines import A64, NEON
from ...targets.c import PORTABLE
from ...targets.machine import Tuning
from ...targets.x86.halves import ifma_halves
from ...targets.x86.machines import AVX2, IFMA_YMM, IFMA_ZMM, MULX
from . import across, entries
from .affine import P
from .endomorphisms import MAP_CONSTANTS
from .entries import BLOCK, ELEMENT_BYTES, MULTIPLES, Table

Routine = tuple[Program, Tuning]
Point = list[Element]  # completed: four elements, or one if it is packed

IN_WORDS = "An element is (real, imaginary), each two words and at most p = 2^127 - 1."
IN_LIMBS = "An element is [real, imaginary][3 limbs of radix 2^43][lane]."
DIGITS = "`masks` is [round][bits of the index, then positive][point], of 0 and 0xFF."


@dataclass(frozen=True)
class Kernel:
    name: str
    target: Target
    layout: str
    tuning: Tuning = Tuning()
    packed: bool = False  # one point across the lanes
    staggered: bool = False  # see StaggeredQuadratic

    def field(self, job: str, arguments: str, meaning: str, moves: bool = False) -> Quadratic:
        """`moves` says that elements move between the lanes, as a packed point's always do."""
        name, meaning = f"kummer_fourq_{job}_{self.name}", f"{meaning}\n{self.layout}"
        program = Program(name, self.target, arguments.split(), not (moves or self.packed), meaning)
        return quadratic_on(program, self.staggered)


def _load(f: Quadratic, pointer: str, count: int = 4) -> list[Element]:
    return [f.load(pointer, i) for i in range(count)]


def _constants(f: Quadratic) -> endomorphisms.Constants:
    return lambda name: f.constant(MAP_CONSTANTS[name].re, MAP_CONSTANTS[name].im)


def _maps(kernel: Kernel) -> Iterator[Routine]:
    """The straight routines. r must not overlap an input."""
    formulas: dict[str, tuple[str, Callable[[list[Element]], tuple[Element, ...] | Point]]] = {
        "extend": ("completed to extended", lambda a: edwards.extend(f, Completed(*a))),
        "prepare": (
            "extended to addend",
            lambda a: edwards.prepare(f, Extended(*a), constant("twice_d")),
        ),
        "prepare_isogenous": (
            "extended to addend",
            lambda a: edwards.prepare(f, Extended(*a), constant("twice_isogenous_d")),
        ),
        "add": (
            "extended plus the addend, to completed",
            lambda a: edwards.add(f, Extended(*a), lambda i: f.load("addend", i), scaled=True),
        ),
        "tau": ("both completed", lambda a: endomorphisms.tau(f, constant, Completed(*a))),
        "psi": ("both completed", lambda a: endomorphisms.psi(f, constant, Completed(*a))),
        "phi": ("both completed", lambda a: endomorphisms.phi(f, constant, Completed(*a))),
        "tau_dual": (
            "both completed",
            lambda a: endomorphisms.tau_dual(f, constant, Completed(*a)),
        ),
    }
    for job, (forms, formula) in formulas.items():
        arguments = "r point addend" if job == "add" else "r point"
        f = kernel.field(job, arguments, f"r = {job}(point): {forms}. r overlaps no input.")
        constant = _constants(f)
        f.store("r", *formula(_load(f, "point")))
        yield f.ir, Tuning(early_stores=True)


def _table(kernel: Kernel) -> Routine:
    meaning = "r = two addends, whose lanes are the entries (0, 1, 2, 4) and (7, 3, 6, 5) of the\n"
    meaning += "table of the completed points in the lanes of `images`. r overlaps no input."
    f = kernel.field("table", "r images", meaning, moves=True)
    f.store("r", *endomorphisms.table(f, _constants(f), Completed(*_load(f, "images"))))
    return f.ir, kernel.tuning


def _power_step(kernel: Kernel) -> Routine:
    f = kernel.field("power_step", "r a b count", "r = a^(2^count) b, in GF(p): real parts.").base
    (power,) = f.loop("count", [f.load("a")], lambda state: [f.square(*state)], {})
    f.store("r", f.mul(f.carry(power), f.load("b")))
    return f.ir, kernel.tuning


def _mul(kernel: Kernel) -> Routine:
    f = kernel.field("mul", "r a b", "r = a b.")
    f.store("r", f.mul(f.load("a"), f.load("b")))
    return f.ir, kernel.tuning


def _doubled(f: Quadratic, point: Point) -> Point:
    if len(point) == 1:
        return [edwards.double_packed(f, *point)]
    return list(edwards.double(f, edwards.extend(f, Completed(*point))))


def _plus_streamed(f: Quadratic, point: Point, table: Table, position: int) -> Point:
    """Adds the addend at this place in the stream."""
    first = position * table.elements
    if len(point) == 1:
        places = range(first, first + table.elements)
        addend = entries.packed(f, [f.ir.load("addends", ELEMENT_BYTES * i) for i in places])
        return [edwards.add_packed(f, edwards.extend_packed(f, point[0]), addend)]
    extended, scaled = edwards.extend(f, Completed(*point)), table is MULTIPLES
    return list(edwards.add(f, extended, lambda i: f.load("addends", first + i), scaled))


def _plus_looked_up(f: Quadratic, point: Point, table: Table) -> Point:
    """Adds the digit's entry. Points side by side have a table each, but share the comb's."""
    ir = f.ir
    if len(point) == 1:
        addend = entries.packed(f, [whole for (whole,) in entries.look_up(ir, table)])
        return [edwards.add_packed(f, edwards.extend_packed(f, point[0]), addend)]
    digit = entries.Digit(ir, table, per_lane=True)

    def own(i: int) -> Element:
        choices = [f.load("table", table.elements * entry + i) for entry in range(2**table.bits)]
        return [ir.choose(digit.index, column.__getitem__) for column in zip(*choices)]

    def shared(i: int) -> Element:
        offsets = range(ELEMENT_BYTES * i, ELEMENT_BYTES * (i + 1), 8)
        loads = (lambda start, at=at: ir.load_all("table", start + at) for at in offsets)
        return entries.from_words(f, [digit.pick(load, table.entry_bytes) for load in loads])

    extended, scaled = edwards.extend(f, Completed(*point)), table is MULTIPLES
    return list(edwards.add(f, extended, own if scaled else shared, scaled, digit.positive))


def _rounds(
    kernel: Kernel,
    job: str,
    meaning: str,
    step: Callable[[Quadratic, Point], Point],
    **strides: int,
) -> Routine:
    """A routine that repeats one step on the completed point r."""
    f = kernel.field(job, " ".join(["r", *strides, "count"]), f"`count` times: {meaning}")
    moving = {pointer: stride for pointer, stride in strides.items() if stride}
    start = _load(f, "r", 1 if kernel.packed else 4)
    f.store("r", *f.loop("count", start, lambda point: step(f, point), moving))
    return f.ir, kernel.tuning


def _double(kernel: Kernel) -> Routine:
    return _rounds(kernel, "double", "r = 2r.", _doubled)


def _stream(kernel: Kernel, job: str, table: Table, doubles: bool, additions: int) -> Routine:
    def step(f: Quadratic, point: Point) -> Point:
        point = _doubled(f, point) if doubles else point
        for position in range(additions):
            point = _plus_streamed(f, point, table, position)
        return point

    addends = f"the next {additions} of `addends`, of {table.elements} elements each"
    meaning = f"r = {'2' * doubles}r + {addends}."
    return _rounds(kernel, job, meaning, step, addends=additions * table.entry_bytes)


def _sum(kernel: Kernel) -> Routine:
    return _stream(kernel, "sum", BLOCK, False, 1)


def _pairs(kernel: Kernel) -> Routine:
    return _stream(kernel, "pairs", BLOCK, True, 2)


def _mask_bytes(kernel: Kernel, table: Table) -> int:
    return (table.bits + 1) * (1 if kernel.packed else kernel.target.lanes)


def _walk(kernel: Kernel, job: str = "walk") -> Routine:
    return _rounds(
        kernel,
        job,
        f"r = 2r +- an entry of `table`.\n{DIGITS}",
        lambda f, point: _plus_looked_up(f, _doubled(f, point), MULTIPLES),
        masks=_mask_bytes(kernel, MULTIPLES),
        table=0,
    )


def _comb(kernel: Kernel) -> Routine:
    return _rounds(
        kernel,
        "comb",
        f"r = r +- an entry of the next block of `table`.\n{DIGITS}",
        lambda f, point: _plus_looked_up(f, point, BLOCK),
        masks=_mask_bytes(kernel, BLOCK),
        table=BLOCK.entry_bytes << BLOCK.bits,
    )


def _two_walks(kernel: Kernel) -> Routine:
    """Two points, each with its own digits, on one table."""
    apart = {"r": 192, "masks": 256, "table": 0}  # a packed point, and 64 digits
    layout = f"{kernel.layout}\nIt runs twice at once, for two of r and of `masks`."
    return _walk(replace(kernel, target=ifma_halves(apart), layout=layout), "two_walks")


def _comb_across(kernel: Kernel) -> Iterator[Routine]:
    f = kernel.field("shares", " ".join(lane_combs.SHARES_ARGUMENTS), lane_combs.SHARES_MEANING)
    lane_combs.shares(f, across.WORDS, partial(entries.from_words, f))
    yield f.ir, Tuning(128)
    f = kernel.field("join", " ".join(lane_combs.JOIN_ARGUMENTS), lane_combs.JOIN_MEANING, True)
    lane_combs.join(f, across.WORDS, partial(entries.from_words, f))
    yield f.ir, Tuning(128)


def _select(kernel: Kernel, job: str, table: Table) -> Routine:
    meaning = f"r = +- one of {2**table.bits} addends, of {table.elements} elements each.\n{DIGITS}"
    name, lanes = f"kummer_fourq_{job}_{kernel.name}", kernel.target.lanes
    ir = Program(name, kernel.target, ("r", "masks", "table"), False, f"{meaning}\n{IN_WORDS}")
    pieces = [piece for element in entries.look_up(ir, table) for piece in element]
    for i, piece in enumerate(pieces):
        ir.store("r", i * table.entry_bytes // len(pieces), piece, P if lanes == 1 else WORD)
    return ir, Tuning()


def _on_words(kernel: Kernel, vectors: Target) -> Iterator[Routine]:
    """Words are slow to select, so vectors look the entries up, and walks take them as a stream."""
    yield from [*_maps(kernel), _mul(kernel), _power_step(kernel), _double(kernel)]
    yield from [_stream(kernel, "steps", MULTIPLES, True, 1), _sum(kernel)]
    selector = replace(kernel, target=vectors)
    yield from [_select(selector, "select", MULTIPLES), _select(selector, "select_affine", BLOCK)]


def portable() -> Iterator[Routine]:
    """words.c makes `pairs` from two of the others."""
    return _on_words(Kernel("portable", PORTABLE, IN_WORDS), PORTABLE)


def aarch64() -> Iterator[Routine]:
    words = Kernel("a64", A64, IN_WORDS)
    yield from [*_on_words(words, NEON), _pairs(words)]


def x86() -> Iterator[Routine]:
    words = Kernel("mulx", MULX, IN_WORDS)
    yield from [*_on_words(words, AVX2), _pairs(words)]
    layout = f"{IN_LIMBS} r's lanes are (H, E, G, F). Addends are in words."
    one = Kernel("ifma", IFMA_YMM, layout, Tuning(32, wider=1, slow=2), packed=True, staggered=True)
    yield from [_double(one), _walk(one), _two_walks(one), _sum(one), _pairs(one)]
    yield _table(Kernel("ifmax4", IFMA_YMM, IN_LIMBS, Tuning(early_stores=True)))
    eight = Kernel("ifmax8", IFMA_ZMM, IN_LIMBS, Tuning(32))
    yield from [*_maps(eight), _power_step(eight), _double(eight), _walk(eight), _comb(eight)]
    yield from _comb_across(eight)
