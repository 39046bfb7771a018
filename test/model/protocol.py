"""What every group and scheme offers, in bytes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import IntEnum

from generator import rows


class Status(IntEnum):
    """kummer.h's kummer_status."""

    OK = 0
    WRONG_ALGORITHM = 1
    NOT_CANONICAL = 2
    NOT_ON_CURVE = 3
    SMALL_ORDER = 4
    NEUTRAL_RESULT = 5
    BAD_SIGNATURE = 6
    HASH_FAILED = 7
    BAD_DOMAIN = 8
    FAULT = 9


class Refused(Exception):
    def __init__(self, status: Status) -> None:
        super().__init__(status.name)
        self.status = status


def refuse_if(condition: object, status: Status) -> None:
    if condition:
        raise Refused(status)


def number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def octets(value: int, size: int) -> bytes:
    return value.to_bytes(size, "little")


class Group(ABC):
    def __init__(self, row: rows.Group) -> None:
        self.row = row
        self.order = row.order
        self.private_size = row.private_size
        self.public_size = row.public_size

    @abstractmethod
    def public(self, private: bytes) -> bytes: ...

    @abstractmethod
    def shared(self, private: bytes, peer: bytes) -> bytes: ...

    @abstractmethod
    def check_peer(self, peer: bytes) -> None:
        """Raises Refused for a peer that no private key can use."""


class Scheme(ABC):
    group: Group

    @abstractmethod
    def public(self, private: bytes) -> bytes: ...

    @abstractmethod
    def sign(self, private: bytes, message: bytes) -> bytes: ...

    @abstractmethod
    def verify(self, public: bytes, message: bytes, signature: bytes) -> bool: ...
