"""The kernels of [Kar23] that no CPU would pick: the contest of the Kummer line with the Edwards
curve, on karati.py's ladders; and bitslicing, for public keys and in wider vectors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from generator.c_text import split
from generator.curves.binary.curve import Arguments, BinaryCurve
from generator.curves.binary.kernels import avx2, avx512, kernel
from generator.curves.binary.weierstrass import Row
from generator.families import binary as product
from generator.fields.binary import ELEMENT_BYTES, ELEMENT_WORDS, Binary
from generator.fields.binary_ring import Plan
from generator.fields.residues import Projective, Residue
from generator.operations import bitsliced
from generator.operations.entry import members
from generator.operations.exchange import public_key, shared_secret
from generator.rows import BinaryKummerLine
from generator.stages.kernel import Kernel
from generator.stages.memory import Constant, Pointer
from generator.stages.unit import Members, Unit
from generator.stages.values import Words
from generator.targets.x86.machines import AVX2, AVX2_XMM, AVX512_ZMM

from . import karati

PCLMUL = {"avx2": Plan(AVX2_XMM)}  # the instructions that the paper used
WIDE_SLICES = (
    kernel("bbk251_256", avx2.needs, AVX2, avx2),
    kernel("bbk251_512", avx512.needs, AVX512_ZMM, avx512),
)


class LeftToRight(BinaryCurve):
    def _run(
        self, job: str, meaning: str, formula: Callable[[karati.Contestant], None], given: Arguments
    ) -> Projective:
        def body(f: Binary) -> None:
            kind = karati.KummerLine if self.curve.is_line else karati.EdwardsCurve
            formula(kind(f, self.curve.b))

        out = self.op.scratch("product", 2 * ELEMENT_WORDS)
        self.field.call(f"{self.row.symbol}_{job}", PCLMUL, meaning, body, {"out": out, **given})
        return Projective([self.field.at(out)], self.field.at(out + ELEMENT_BYTES))

    def multiply(self, scalar: Words, point: Residue, one_word: int | None = None) -> Projective:
        bits, formula = self.row.scalar.bits, partial(karati.left_to_right, one_word_base=one_word)
        given: Arguments = {
            "masks": scalar.spread(bits) + (bits - 1),
            "in": point.at,
            "count": bits,
        }
        return self._run("l2r_base" if one_word else "l2r", karati.LEFT_TO_RIGHT, formula, given)

    def multiply_base(self, scalar: Words) -> Projective:
        base = self.row.base
        return self.multiply(scalar, self.field.constant(base), base if base < 2**64 else None)


class RightToLeft(LeftToRight):
    def multiply_base(self, scalar: Words) -> Projective:
        rule = self.row.scalar
        masks = scalar.spread(rule.bits) + rule.skipped
        self.op.statement("memset({} - 1, 0xFF, 1);", masks)
        table = Pointer(Constant(f"kummer_{self.row.symbol}_doublings", self._doublings))
        given: Arguments = {"masks": masks, "in": table, "count": rule.top + 1}
        return self._run("r2l", karati.RIGHT_TO_LEFT, karati.right_to_left, given)

    def _doublings(self) -> list[int]:
        """The keys of base - S, and of the base's doublings."""
        curve, f, b = self.curve, self.curve.field, self.curve.b
        start = curve.lift(b) if curve.is_line else (0, f.square(b))  # S, of either sign
        points = [curve.add(curve.base(), start), curve.base()]
        for _ in range(self.row.scalar.top):
            points.append(curve.multiple(2, points[-1]))
        keys = (f.divide(x, b) if curve.is_line else f.divide(b, x ^ b) for x, _ in points)
        return [word for key in keys for word in split(key, 64, ELEMENT_WORDS)]


def _kernels(row: Row) -> Iterator[tuple[Kernel, Members]]:
    if isinstance(row, BinaryKummerLine):
        yield bitsliced.operations(row, product.BITSLICED, bitsliced.public_key_batch)
        both = bitsliced.public_key_batch, bitsliced.shared_secret_batch
        yield from (bitsliced.operations(row, wide, *both) for wide in WIDE_SLICES)
    for name, curve, entries in (
        ("l2r", LeftToRight, [public_key, shared_secret]),
        ("r2l", RightToLeft, [public_key]),
    ):
        paper = kernel(name, avx2.needs, AVX2_XMM, avx2)
        found = members(row.symbol, row.field.name, paper, partial(curve, row=row), *entries)
        yield paper, {**found, "name": f'"paper-{name}"'}


def unit(architecture: str) -> Unit:
    found, lists = Unit("contest", architecture, [product.unit(architecture)]), []
    found.headers.append("isolate.h")
    for row in product.CURVES:
        found.list_kernels(f"{row.symbol}_paper", (k for k in _kernels(row) if found.runs(k[0])))
        lists.append([f"&kummer_{row.symbol}", f"kummer_{row.symbol}_paper"])
    found.define("const kernel_list kummer_binary_contest[]", [*lists, ["NULL", "NULL"]])
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {"contest": partial(unit, architecture)}
