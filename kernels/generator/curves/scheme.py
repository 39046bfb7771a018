"""What a signature scheme supplies to the operations. Each is Schnorr's, with a hashed nonce."""

from __future__ import annotations

from abc import ABC, abstractmethod

from ..fields.scalars import Scalars
from ..rows import EdDSA, Signature
from ..stages.memory import Pointer
from ..stages.operation import Operation
from ..stages.values import Words


class Scheme(ABC):
    """One scheme on one kernel. A `digest` is the bytes that the hash gave."""

    domain: bytes | None = None  # what comes first in each hash that sees the message
    checks_commitment = False  # as it does a public key: a nonce of 0 reveals the private key

    def __init__(self, op: Operation, row: Signature | EdDSA) -> None:
        self.op, self.row = op, row
        self.scalars = Scalars(op, row.group.symbol, row.group.order, row.hash_size)
        self.scalar_size = row.signature_size - row.public_size

    @abstractmethod
    def private_scalar(self, digest: Pointer) -> Words:
        """From the first `scalar_size` bytes of the private key's. The rest seed the nonces."""

    def nonce(self, digest: Pointer) -> Words:
        return self.scalars.from_bytes(digest, self.row.hash_size)

    def challenge(self, digest: Pointer) -> Words:
        return self.scalars.from_bytes(digest, self.row.hash_size)

    @abstractmethod
    def encode_base_multiple(self, scalar: Words) -> Words:
        """For a private scalar or a nonce."""

    def check_public_key(self, key: Pointer) -> None:  # noqa: B027
        """Refuses a private key by what it gave."""

    @abstractmethod
    def response(self, nonce: Words, challenge: Words, private: Words) -> Words:
        """The signature's second half."""
