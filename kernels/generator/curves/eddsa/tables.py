"""A key's tables for the combs of kernels/eddsa/combs.c. They hold words, so suit every kernel."""

from __future__ import annotations

from ...ir.program import Program
from ...stages.memory import Pointer
from . import stages
from .curve import HALF_STREAM, KEY_TEETH, key_tables
from .scheme import Eddsa, Extended

ENTRIES = 2 ** (KEY_TEETH - 1)
MINUS, PLUS = (Pointer(f'(const uint8_t *)"{mask * 2 * HALF_STREAM}"') for mask in (r"\0", r"\377"))


def to_limbs(scheme: Eddsa, point: Extended) -> Pointer:
    layout = scheme.op.kernel.layout
    limbs = scheme.op.scratch("point", 4 * layout.limbs)
    for i, coordinate in enumerate(point):
        scheme.field.to_limbs(limbs.at(i, 8), coordinate.canonical(), layout, 4)
    return limbs


def from_limbs(scheme: Eddsa, limbs: Pointer) -> Extended:
    layout = scheme.op.kernel.layout
    y, x, z, t = (scheme.field.from_limbs(limbs.at(i, 8), layout, 4) for i in range(4))
    return y, x, z, t


def write_niels(scheme: Eddsa, to: Pointer, point: Extended) -> None:
    """A table takes eleven of these, so it is one stage."""

    def body(ir: Program) -> None:
        f = scheme.field.field(ir)
        y, x, z, t = map(f.load, "yxzt")
        twice_d = f.constant(2 * scheme.curve.twisted.d)
        for i, part in enumerate((f.add(y, x), f.sub(y, x), f.add(z, z), f.mul(t, twice_d))):
            number = f.numbers.of(f.carry(part))
            while number.high >> f.m:
                number = f.numbers.fold(number, f.m, f.c)
            for j, word in enumerate(f.numbers.padded(number, f.n)):
                ir.store("niels", 32 * j + 8 * i, word)

    meaning = "niels = [word][Y + X, Y - X, 2Z, 2dT], each below 2^m."
    coordinates = {name: coordinate.at for name, coordinate in zip("yxzt", point)}
    scheme.op.compute(f"{scheme.row.symbol}_niels", meaning, body, niels=to, **coordinates)


def write_tables(scheme: Eddsa, tables: Pointer, first_tooth: Extended) -> None:
    """Entry j of each is its top tooth, plus each other tooth t if bit t of j is set, and minus it
    if not. Ed25519's tables are followed by the point itself. Some kernels fill two at once.
    """
    op, row, words = scheme.op, scheme.row, 4 * scheme.field.words
    halves = 2 if stages.has_combs_in_halves(row, op.kernel) else 1
    double = stages.rounds(row, stages.DOUBLE, op.kernel)
    add = stages.rounds(row, stages.ADD, op.kernel, in_halves=halves == 2)
    count, size, point_words = key_tables(row), 8 * words, 4 * op.kernel.layout.limbs
    spacing = scheme.curve.bits // (count * KEY_TEETH)
    if not scheme.curve.isogenous:
        write_niels(scheme, tables.at(count * ENTRIES, size), first_tooth)
    tooth = to_limbs(scheme, first_tooth)
    with op.loop(count // halves) as first:
        # For each half: its lower teeth, and then two copies of one of them.
        teeth = op.scratch("teeth", (HALF_STREAM * (halves - 1) + KEY_TEETH + 1) * words)
        twice, totals = teeth.at(KEY_TEETH - 1, size), op.scratch("totals", halves * point_words)
        with op.loop(halves) as half:
            with op.when(f"{first} + {half} > 0"):
                op.call(double, tooth, tooth, spacing)
            with op.loop(KEY_TEETH - 1) as t:
                own = teeth.at(half, HALF_STREAM * size).at(t, size)
                write_niels(scheme, own, from_limbs(scheme, tooth))
                op.call(double, tooth, tooth, spacing)
            op.copy(totals.at(half, 8 * point_words), tooth, point_words)
        op.call(add, totals, totals, MINUS, teeth, KEY_TEETH - 1)
        # In the order of Gray's code, each entry differs from the last by twice one tooth.
        with op.loop(ENTRIES) as step:
            j, changed = f"({step} ^ {step} >> 1)", f"__builtin_ctz({step})"
            with op.when(f"{step} > 0"):
                with op.loop(halves) as half, op.loop(2) as i:
                    own = teeth.at(half, HALF_STREAM * size)
                    op.copy(own.at(KEY_TEETH - 1, size).at(i, size), own.at(changed, size), words)
                op.call(add, totals, totals, f"{j} >> {changed} & 1 ? {PLUS} : {MINUS}", twice, 2)
            with op.loop(halves) as half:
                entry = tables.at(f"{first} + {half}", ENTRIES * size).at(j, size)
                write_niels(scheme, entry, from_limbs(scheme, totals.at(half, 8 * point_words)))
