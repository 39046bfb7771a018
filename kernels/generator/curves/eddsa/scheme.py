"""EdDSA [BDLSY11], as in RFC 8032: its points, and signing. docs/eddsa.md derives what this does.

All arithmetic runs on the twisted Edwards curve of X25519's or X448's comb. That is Ed25519's own
curve. Ed448's points go there and back by a pair of isogenies, and the round trip multiplies them
by 4.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ...c_text import word_count
from ...fields.residues import Projective, Residue
from ...ir.program import Program, Value
from ...rows import EdDSA
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ...stages.values import Mask, Words
from ..comb_across import PointInLimbs
from ..curve import clamp
from ..prime import fixed_base
from ..scheme import Scheme
from .curve import Curve
from .field import field_of

constants = cache(Curve)
Extended = tuple[Residue, Residue, Residue, Residue]  # Y, X, Z, T


class Encoding(NamedTuple):
    """A point as its bytes give it."""

    words: Words
    y: Residue


class Fraction(NamedTuple):
    numerator: Residue
    denominator: Residue


class Eddsa(Scheme):
    row: EdDSA

    def __init__(self, op: Operation, row: EdDSA) -> None:
        super().__init__(op, row)
        self.field, self.curve = field_of(op, row.group.field), constants(row)
        # Ed25519's is empty, but is still a part for kernels/eddsa/domain.c to replace.
        self.domain = f"{row.domain_label}\0\0".encode() if self.curve.isogenous else b""
        # What undoes the round trip, mod l.
        self.quarter = pow(4, -1, row.group.order) if self.curve.isogenous else 1

    def private_scalar(self, digest: Pointer) -> Words:
        """It is clamped just as a private key of X25519 or X448 is."""
        group = self.row.group
        key = Words.read(self.op, digest, group.private_size)
        return clamp(group, key, fixed_base.comb_bits(group))

    def response(self, nonce: Words, challenge: Words, private: Words) -> Words:
        s = self.scalars.multiply_add(challenge, private, nonce)
        return s.widened(word_count(8 * self.scalar_size))

    def encode_base_multiple(self, scalar: Words) -> Words:
        if self.curve.isogenous:
            scalar = self.times(scalar, self.scalars.constant("quarter", self.quarter))
        return self.encode(*self.from_twisted(*self.multiply_base(scalar)).affine())

    def times(self, a: Words, b: Words) -> Words:
        return self.scalars.multiply_add(a, b, self.scalars.constant("zero", 0))

    # ---- The twisted curve ----

    def multiply_base(self, scalar: Words, spares_stack: bool = False) -> list[Residue]:
        return self.coordinates(fixed_base.multiply_base(self.row.group, scalar, spares_stack))

    def coordinates(self, point: PointInLimbs) -> list[Residue]:
        """X, Y and Z."""
        places = point.x, point.y, point.z
        return [self.field.from_limbs(at, self.op.kernel.layout, point.stride) for at in places]

    def to_twisted(self, x: Residue, y: Residue) -> Extended:
        """For Ed448 this is the isogeny. Neither of its denominators is ever 0."""
        if not self.curve.isogenous:
            return y, x, self.field.constant(1), x * y
        xx, yy = x * x, y * y
        x_numerator, x_denominator = self.curve.c * x * y, 2 - xx - yy
        y_numerator, y_denominator = yy - xx, yy + xx
        return (
            y_numerator * x_denominator,
            x_numerator * y_denominator,
            x_denominator * y_denominator,
            x_numerator * y_numerator,
        )

    def from_twisted(self, x: Residue, y: Residue, z: Residue) -> Projective:
        """For Ed448 this is the dual isogeny."""
        if not self.curve.isogenous:
            return Projective([x, y], z)
        c, yy, zz = self.curve.c, y * y, z * z
        e = c * (zz + self.curve.twisted.d * yy)
        n, m = -(x * e), (y + y) * zz
        nn, mm = n * n, m * m
        x_numerator, x_denominator = (n + n) * m, nn + mm
        y_numerator, y_denominator = nn - mm, mm + c * e * (zz + yy) * zz
        numerators = [x_numerator * y_denominator, y_numerator * x_denominator]
        return Projective(numerators, x_denominator * y_denominator)

    # ---- Bytes ----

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

    def read(self, encoded: Pointer) -> Encoding:
        words, field = Words.read(self.op, encoded, self.row.public_size), self.field
        return Encoding(words, field.truncated(replace(words, count=field.words)))

    def is_odd(self, point: Encoding) -> Mask:
        """The sign of x."""
        return point.words.bit(8 * self.row.public_size - 1)

    def is_canonical(self, point: Encoding) -> Mask:
        """Whether y is below p. Ed448's has seven more bits, in a word of their own."""
        is_reduced = self.field.is_reduced(point.y)
        if point.words.count == self.field.words:
            return is_reduced
        last = Words(self.op, point.words.at.at(self.field.words, 8), 1)
        return is_reduced & last.low_bits(7).is_zero()

    def square_of_x(self, yy: Residue) -> Fraction:
        """From the curve's equation. The denominator is never 0."""
        return Fraction(yy - 1, self.curve.d * yy - self.row.a)

    def decode_negated(self, encoded: Pointer) -> Extended:
        """-K on the twisted curve, for the keys K that OpenSSL accepts.

        It takes an Ed25519 key's y mod p, and lets x = 0 have either sign. Ed448's are strict.
        """
        key, p = self.read(encoded), self.curve.p
        if self.curve.isogenous:
            self.is_canonical(key).require("NOT_CANONICAL")
        u, v = self.square_of_x(key.y * key.y)
        x = u * (u * v) ** ((p - 3) // 4 if p % 4 == 3 else (p - 5) // 8)
        square = x * x * v
        has_root = square.equals(u)
        if p % 4 == 1:  # x may be a root of -u / v instead
            x = has_root.select(x, x * pow(2, (p - 1) // 4, p))
            has_root |= (square + u).is_zero()
        has_root.require("NOT_ON_CURVE")
        if self.curve.isogenous:
            x.is_zero().refuse("SMALL_ORDER")
        is_negated = x.canonical().bit(0) ^ self.is_odd(key)
        return self.to_twisted(is_negated.select(x, -x), key.y)
