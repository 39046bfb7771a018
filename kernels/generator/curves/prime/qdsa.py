"""qDSA [RS17] on Kummer lines, after Karati and Sarkar [KS17], with two changes.

The nonce is uniform mod l, as a clamped one leaks the private key to lattice reduction. And s is
even, so that l - s is no second signature.
"""

from __future__ import annotations

from ...fields.residues import Projective, Residue
from ...rows import KummerLine, Signature
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ...stages.values import Mask, Words
from ..scheme import Scheme
from .curve import PrimeCurve


class Qdsa(Scheme):
    checks_commitment = True

    def __init__(self, op: Operation, row: Signature) -> None:
        super().__init__(op, row)
        assert isinstance(row.group, KummerLine)
        self.line, self.curve = row.group, PrimeCurve(op, row.group)

    def private_scalar(self, digest: Pointer) -> Words:
        return self.curve.scalar(digest)

    def challenge(self, digest: Pointer) -> Words:
        return self.curve.scalar(digest)

    def encode_base_multiple(self, scalar: Words) -> Words:
        return self.curve.multiply_base(scalar).affine()[0].canonical()

    def check_public_key(self, key: Pointer) -> None:
        words = Words.read(self.op, key, self.row.public_size)
        self.curve.is_neutral(self.curve.field.at(words.at, True)).refuse("NEUTRAL_RESULT")

    def response(self, nonce: Words, challenge: Words, private: Words) -> Words:
        """The even one of r - h d and h d - r."""
        s = self.scalars.multiply_add(challenge, private, self.scalars.complement(nonce))
        return s.bit(0).select(self.scalars.complement(s), s)

    # ---- Verifying ----

    def read_signature(self, signature: Pointer) -> tuple[Residue, Words]:
        """R must not have small order, but only the neutral point needs a test.

        [s]base has order l, and [h]Q has no small part if it is on the curve: so their sum and
        difference have none either. If Q is on the twist, they have an x in the field only when
        they equal [s]base, up to order 2.
        """
        words = Words.read(self.op, signature, self.row.public_size)
        s = Words.read(self.op, signature + self.row.public_size, self.scalar_size)
        r = self.curve.field.truncated(words)
        (self.curve.field.is_reduced(words) & self.scalars.is_reduced(s)).require("BAD_SIGNATURE")
        (s.bit(0) | s.is_zero() | self.curve.is_neutral(r)).refuse("BAD_SIGNATURE")
        return r, s

    def is_sum_or_difference(self, r: Residue, a: Projective, b: Projective) -> Mask:
        """Whether r is a root of the quadratic that has the coordinates of a + b and a - b.

        With the ladder's s = (x + z)(x' + z') and t = (A^2 / B^2)(x - z)(x' - z'), that is

            ((s - t) r + (s + t))^2 = 16 A^4 / (a^2 b^2) r x z x' z'

        It is the equation of docs/formats.md, brought back from the Legendre curve.
        """
        ((x,), z), ((other_x,), other_z) = a, b
        a2, b2, fraction = self.line.a2, self.line.b2, self.curve.field.fraction
        with self.op.shared("relation"):
            s = (x + z) * (other_x + other_z)
            t = (x - z) * (other_x - other_z) * fraction(a2 + b2, a2 - b2)
            right = r * fraction(16 * (a2 + b2) ** 2, a2 * b2) * (x * z) * (other_x * other_z)
            return ((s - t) * r + (s + t)).squared().equals(right)
