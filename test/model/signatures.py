"""qDSA and SchnorrQ. A test may swap `hash`, to reach scalars that no real message gives."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from .fourq import NEUTRAL, FourQ
from .ladders import Kummer, Point
from .protocol import Refused, Scheme, number, octets

Hash = Callable[[bytes], bytes]


def shake128(data: bytes) -> bytes:
    return hashlib.shake_128(data).digest(64)


def sha512(data: bytes) -> bytes:
    return hashlib.sha512(data).digest()


@dataclass
class QDSA(Scheme):
    group: Kummer
    hash: Hash = shake128

    def expand(self, private: bytes) -> tuple[int, bytes]:
        """The secret scalar, and the prefix of nonces."""
        digest, size = self.hash(private), self.group.private_size
        return self.group.scalar(digest[:size]), digest[size:]

    def nonce(self, digest: bytes) -> int:
        r = number(digest) % self.group.order
        return r + self.group.order * (r % 2)

    def challenge(self, commitment: bytes, public: bytes, message: bytes) -> int:
        digest = self.hash(commitment + public + message)
        return self.group.scalar(digest[: self.group.private_size])

    def public(self, private: bytes) -> bytes:
        return self.group.multiply(self.expand(private)[0], self.group.base)

    def sign(self, private: bytes, message: bytes) -> bytes:
        line, order = self.group, self.group.order
        d, prefix = self.expand(private)
        r = self.nonce(self.hash(prefix + message))
        commitment = line.multiply(r, line.base)
        s = (r - self.challenge(commitment, self.public(private), message) * d) % order
        return commitment + octets(order - s if s % 2 else s, line.private_size)

    def _to_curve(self, point: Point) -> Point:
        x, z = point
        return self.group.a2 * x, self.group.a2 * x - self.group.b2 * z

    def verify(self, public: bytes, message: bytes, signature: bytes) -> bool:
        line = self.group
        commitment, s = signature[: line.public_size], number(signature[line.public_size :])
        if len(signature) != line.public_size + line.private_size:
            return False
        try:
            line.check_peer(public)
            line.check_peer(commitment)
        except Refused:
            return False
        if s % 2 or not 0 < s < line.order:
            return False
        h = self.challenge(commitment, public, message)
        x0, z0 = self._to_curve(line.ladder(s, line.base))
        x1, z1 = self._to_curve(line.ladder(h, number(public)))
        x, z = self._to_curve((1, number(commitment)))
        mu = line.a2**2 * pow(line.a2**2 - line.b2**2, -1, line.p)
        middle = (x0 * z1 + x1 * z0) * (x0 * x1 + mu * z0 * z1) - 2 * (mu + 1) * x0 * x1 * z0 * z1
        outer = ((x0 * z1 - x1 * z0) * x) ** 2 + ((x0 * x1 - mu * z0 * z1) * z) ** 2
        return (outer - 2 * middle * x * z) % line.p == 0


@dataclass
class SchnorrQ(Scheme):
    group: FourQ
    hash: Hash = sha512

    def _scalar(self, data: bytes) -> int:
        return number(self.hash(data)[:32])

    def public(self, private: bytes) -> bytes:
        return self.group.public(self.hash(private)[:32])

    def sign(self, private: bytes, message: bytes) -> bytes:
        curve = self.group
        nonce = self._scalar(self.hash(private)[32:] + message)
        commitment = curve.encode(curve.multiply(nonce, curve.base))
        h = self._scalar(commitment + self.public(private) + message)
        return commitment + octets((nonce - self._scalar(private) * h) % curve.order, 32)

    def verify(self, public: bytes, message: bytes, signature: bytes) -> bool:
        curve = self.group
        commitment, s = signature[:32], number(signature[32:])
        try:
            key = curve.decode(public)
        except Refused:
            return False
        if key == NEUTRAL or curve.multiply(curve.order, key) != NEUTRAL:
            return False
        if len(signature) != 64 or s >= curve.order:
            return False
        h = self._scalar(commitment + public + message)
        total = curve.add(curve.multiply(s, curve.base), curve.multiply(h, key))
        return curve.encode(total) == commitment
