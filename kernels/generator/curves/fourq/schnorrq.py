"""SchnorrQ [CL16]: (R, s) = ([n]G, n - k h). A scalar is the first half of a digest."""

from __future__ import annotations

from ...rows import Signature
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ...stages.values import Words
from ..scheme import Scheme
from . import encoding
from .curve import FourQ


class SchnorrQ(Scheme):
    def __init__(self, op: Operation, row: Signature) -> None:
        super().__init__(op, row)
        self.curve = FourQ(op)

    def private_scalar(self, digest: Pointer) -> Words:
        return self.curve.scalar(digest)

    def nonce(self, digest: Pointer) -> Words:
        return self.curve.scalar(digest)

    def challenge(self, digest: Pointer) -> Words:
        return self.scalars.from_bytes(digest, self.scalar_size)

    def encode_base_multiple(self, scalar: Words) -> Words:
        return encoding.encode(*self.curve.multiply_base(scalar).affine())

    def check_public_key(self, key: Pointer) -> None:
        words = Words.read(self.op, key, self.row.public_size)
        self.curve.is_neutral(words).refuse("NEUTRAL_RESULT")

    def response(self, nonce: Words, challenge: Words, private: Words) -> Words:
        return self.scalars.multiply_add(private, self.scalars.complement(challenge), nonce)
