"""EdDSA [BDLSY11], as in RFC 8032. docs/eddsa.md derives what this does.

All arithmetic runs on the Edwards form of X25519 or X448, whose comb is already there. That is
Ed25519's own curve. Ed448's points go there and back by a pair of isogenies, and the round trip
multiplies them by 4.
"""

from __future__ import annotations

from functools import cache

from ...c_text import word_count
from ...fields.prime import PrimeRing
from ...fields.residues import Projective, Residue
from ...ir.program import Program, Value
from ...rows import EdDSA
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ...stages.values import Words
from ..curve import clamp
from ..prime import fixed_base
from ..scheme import Scheme
from .curve import Curve

constants = cache(Curve)


class Eddsa(Scheme):
    row: EdDSA

    def __init__(self, op: Operation, row: EdDSA) -> None:
        super().__init__(op, row)
        self.field, self.curve = PrimeRing(op, row.group.field), constants(row)
        # Ed25519's is empty, but is still a part for kernels/eddsa/domain.c to replace.
        self.domain = f"{row.domain_label}\0\0".encode() if self.curve.isogenous else b""

    def private_scalar(self, digest: Pointer) -> Words:
        """It is clamped just as a private key of X25519 or X448 is."""
        group = self.row.group
        key = Words.read(self.op, digest, group.private_size)
        return clamp(group, key, fixed_base.comb_bits(group))

    def response(self, nonce: Words, challenge: Words, private: Words) -> Words:
        s = self.scalars.multiply_add(challenge, private, nonce)
        return s.widened(word_count(8 * self.scalar_size))

    def encode_base_multiple(self, scalar: Words) -> Words:
        point = fixed_base.multiply_base(self.row.group, self.unscaled(scalar))
        layout, places = self.op.kernel.layout, (point.x, point.y, point.z)
        x, y, z = (self.field.from_limbs(at, layout, point.stride) for at in places)
        return self.encode(*self.from_form(x, y, z).affine())

    def unscaled(self, scalar: Words) -> Words:
        """For a scalar whose multiple will come back from the form."""
        if not self.curve.isogenous:
            return scalar
        quarter = self.scalars.constant("quarter", pow(4, -1, self.scalars.order))
        return self.scalars.multiply_add(scalar, quarter, self.scalars.constant("zero", 0))

    def from_form(self, x: Residue, y: Residue, z: Residue) -> Projective:
        """For Ed448 this is the dual isogeny, whose constant is c."""
        if not self.curve.isogenous:
            return Projective([x, y], z)
        c, yy, zz = self.curve.slope, y * y, z * z
        e = c * (zz + self.curve.form.d * yy)
        n, m = -(x * e), (y + y) * zz
        nn, mm = n * n, m * m
        x_numerator, x_denominator = (n + n) * m, nn + mm
        y_numerator, y_denominator = nn - mm, mm + c * e * (zz + yy) * zz
        numerators = [x_numerator * y_denominator, y_numerator * x_denominator]
        return Projective(numerators, x_denominator * y_denominator)

    def encode(self, x: Residue, y: Residue) -> Words:
        """y, with the low bit of x at the top of its last byte."""
        index, shift = divmod(8 * self.row.public_size - 1, 64)

        def formula(ir: Program, y: list[Value], x: list[Value]) -> list[Value]:
            words = [*y, ir.zero][: index + 1]
            words[index] = ir.logic("or", words[index], ir.shift_left(ir.low_bits(x[0], 1), shift))
            return words

        meaning = f"r = a, with b's low bit at bit {64 * index + shift}"
        return y.canonical().map(
            f"{self.row.symbol}_encode", meaning, formula, index + 1, x.canonical()
        )
