"""The formulas and loops on points, each as a stage for one kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...fields.field import Element
from ...fields.mersenne_rings import stage
from ...fields.quadratic import Quadratic
from ...formulas import edwards, endomorphisms, lane_combs
from ...formulas.edwards import Completed, Extended
from ...ir.program import WORD, Program, Value
from ...stages.kernel import Kernel
from ...stages.stage import Stage
from ...targets.machine import Tuning
from ...targets.x86.halves import ifma_halves
from . import entries
from .affine import P
from .endomorphisms import MAP_CONSTANTS
from .entries import BLOCK, ELEMENT_BYTES, ELEMENT_WORDS, IMAGES, Table
from .kernels import IFMA, IFMA_X4, IFMA_X8, SCANNERS

Point = list[Element]  # completed: four elements, or one if it is packed
STREAM_LENGTH = 16  # entries that are found at a time: few calls, and little stack
PACKED_WORDS = 4 * 2 * IFMA.layout.limbs


def _load(f: Quadratic, pointer: str, count: int = 4) -> list[Element]:
    return [f.load(pointer, i) for i in range(count)]


def _constants(f: Quadratic) -> endomorphisms.Constants:
    return lambda name: f.constant(MAP_CONSTANTS[name].re, MAP_CONSTANTS[name].im)


# ---- Straight formulas. Their results overlap no input. ----


def formula(kernel: Kernel, job: str) -> Stage:
    """r = job(point), from and to completed points unless its meaning says otherwise."""
    twice_d = {"to_niels": "twice_d", "to_niels_isogenous": "twice_isogenous_d"}.get(job)

    def result(f: Quadratic, point: Point) -> Sequence[Element]:
        if twice_d:
            return edwards.prepare(f, Extended(*point), _constants(f)(twice_d))
        if job == "add":
            return edwards.add(f, Extended(*point), lambda i: f.load("niels", i), True)
        if job == "extend":
            return edwards.extend(f, Completed(*point))
        image: Completed = getattr(endomorphisms, job)(f, _constants(f), Completed(*point))
        return image

    def body(f: Quadratic) -> None:
        f.store("r", *result(f, _load(f, "point")))

    meaning = {
        "extend": "r = the completed point, extended.",
        "add": "r = the extended point plus the Niels point, completed.",
    }.get(job, "r = the extended point as a Niels point." if twice_d else f"r = {job}(point).")
    arguments = "r point niels" if job == "add" else "r point"
    return stage(replace(kernel, tuning=Tuning(early_stores=True)), job, arguments, meaning, body)


def table() -> Stage:
    def body(f: Quadratic) -> None:
        f.store("r", *endomorphisms.table(f, _constants(f), Completed(*_load(f, "images"))))

    meaning = "r = two Niels points, whose lanes are the entries (0, 1, 2, 4) and (7, 3, 6, 5) of\n"
    meaning += "the table of the completed points in the lanes of `images`."
    return stage(IFMA_X4, "table", "r images", meaning, body, moves_lanes=True)


def select(kernel: Kernel, table: Table) -> Stage:
    name = f"kummer_fourq_select{'_affine' * (table is BLOCK)}_{kernel.name}"
    meaning = f"r = the digit's signed entry, of {2**table.bits}. See curves/fourq/entries.py."

    def trace(_: object) -> Program:
        ir = Program(name, SCANNERS[kernel], ("r", "masks", "table"), False, meaning)
        pieces = [piece for element in entries.look_up(ir, table) for piece in element]
        for i, piece in enumerate(pieces):
            high = P if ir.target.lanes == 1 else WORD
            ir.store("r", i * table.entry_bytes // len(pieces), piece, high)
        return ir

    return Stage(name, trace)


# ---- Loops, on the completed point r ----


def _loop(
    kernel: Kernel,
    job: str,
    meaning: str,
    step: Callable[[Quadratic, Point], Point],
    **strides: int,
) -> Stage:
    def body(f: Quadratic) -> None:
        moving = {pointer: stride for pointer, stride in strides.items() if stride}
        start = _load(f, "r", 1 if kernel.packed else 4)
        f.store("r", *f.loop("count", start, lambda point: step(f, point), moving))

    meaning = f"`count` times: {meaning}" + " r's lanes are (H, E, G, F)." * kernel.packed
    return stage(kernel, job, " ".join(["r", *strides, "count"]), meaning, body)


def _doubled(f: Quadratic, point: Point) -> Point:
    if len(point) == 1:
        return [edwards.double_packed(f, *point)]
    return list(edwards.double(f, edwards.extend(f, Completed(*point))))


def _plus_packed(f: Quadratic, point: Point, niels: Element) -> Point:
    return [edwards.add_packed(f, edwards.extend_packed(f, point[0]), niels)]


def _plus_streamed(f: Quadratic, point: Point, elements: int, first: int) -> Point:
    if len(point) == 1:
        vectors = [f.ir.load("stream", ELEMENT_BYTES * (first + i)) for i in range(elements)]
        return _plus_packed(f, point, entries.packed(f, vectors))
    extended = edwards.extend(f, Completed(*point))
    return list(edwards.add(f, extended, lambda i: f.load("stream", first + i), elements == 4))


def _plus_looked_up(f: Quadratic, point: Point, table: Table) -> Point:
    """Points side by side have a table of images each, but share the comb's."""
    if len(point) == 1:
        vectors = [whole for (whole,) in entries.look_up(f.ir, table)]
        return _plus_packed(f, point, entries.packed(f, vectors))
    digit = entries.Digit(f.ir, table, per_lane=True)

    def own(i: int) -> Element:
        choices = [f.load("table", table.elements * entry + i) for entry in range(2**table.bits)]
        return [digit.pick(column.__getitem__) for column in zip(*choices)]

    def shared(i: int) -> Element:
        def word(offset: int) -> Value:
            return digit.pick(lambda at: f.ir.load_all("table", table.entry_bytes * at + offset))

        return entries.from_words(f, [word(ELEMENT_BYTES * i + 8 * j) for j in range(4)])

    extended, has_z = edwards.extend(f, Completed(*point)), table is IMAGES
    return list(edwards.add(f, extended, own if has_z else shared, has_z, digit.positive))


def double(kernel: Kernel) -> Stage:
    return _loop(kernel, "double", "r = 2r.", _doubled)


# Whether a round doubles, how many Niels points it then adds, and how many elements those have.
STREAMS = {"steps": (True, 1, 4), "sum": (False, 1, 3), "pairs": (True, 2, 3)}


def stream(kernel: Kernel, job: str) -> Stage:
    doubles, additions, elements = STREAMS[job.removeprefix("two_")]

    def step(f: Quadratic, point: Point) -> Point:
        point = _doubled(f, point) if doubles else point
        for i in range(additions):
            point = _plus_streamed(f, point, elements, i * elements)
        return point

    meaning = (
        f"r = {'2' * doubles}r + the next {additions} of `stream`, of {elements} elements each."
    )
    return _loop(kernel, job, meaning, step, stream=additions * elements * ELEMENT_BYTES)


def two_streams() -> Stage:
    """`steps` twice at once: for two packed points, and two streams of STREAM_LENGTH entries."""
    apart = {"r": 8 * PACKED_WORDS, "stream": STREAM_LENGTH * IMAGES.entry_bytes}
    return stream(replace(IFMA, target=ifma_halves(apart)), "two_steps")


def double_and_add(kernel: Kernel) -> Stage:
    def step(f: Quadratic, point: Point) -> Point:
        return _plus_looked_up(f, _doubled(f, point), IMAGES)

    meaning = "r = 2r + the next digit's signed entry. See curves/fourq/entries.py."
    return _loop(kernel, "double_and_add", meaning, step, masks=IMAGES.step * kernel.lanes, table=0)


def comb(kernel: Kernel) -> Stage:
    meaning = (
        "r = r + the next digit's signed entry of the next block. See curves/fourq/entries.py."
    )
    step = partial(_plus_looked_up, table=BLOCK)
    return _loop(kernel, "comb", meaning, step, masks=BLOCK.step * kernel.lanes, table=BLOCK.size)


def shares_and_join() -> tuple[Stage, Stage]:
    """Of the comb across eight lanes."""
    kernel, lc = replace(IFMA_X8, tuning=Tuning(128)), lane_combs

    def shares(f: Quadratic) -> None:
        lc.shares(f, ELEMENT_WORDS, partial(entries.from_words, f))

    def join(f: Quadratic) -> None:
        lc.join(f, ELEMENT_WORDS, partial(entries.from_words, f))

    return (
        stage(kernel, "shares", " ".join(lc.SHARES_ARGUMENTS), lc.SHARES_MEANING, shares),
        stage(kernel, "join", " ".join(lc.JOIN_ARGUMENTS), lc.JOIN_MEANING, join, moves_lanes=True),
    )
