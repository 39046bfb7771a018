"""The kinds of row in the algorithm table, and what follows from each row's parameters."""

from __future__ import annotations

import re
from dataclasses import dataclass

OID_PREFIX = "2.25.211264534415914415365703474322597400614"


def byte_length(bits: int) -> int:
    return (bits + 7) // 8


@dataclass(frozen=True)
class Prime:
    """The prime 2^bits - offset."""

    name: str
    bits: int
    offset: int

    @property
    def size(self) -> int:
        return 2**self.bits - self.offset


@dataclass(frozen=True)
class BinaryField:
    """GF(2)[t] modulo the sum of t^e over `exponents`."""

    exponents: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"gf{self.bits}"

    @property
    def bits(self) -> int:
        return max(self.exponents)

    @property
    def size(self) -> int:
        return 2**self.bits


@dataclass(frozen=True)
class QuadraticField:
    """GF(p)(i) with i^2 = -1."""

    prime: Prime

    @property
    def name(self) -> str:
        return f"{self.prime.name}sq"

    @property
    def bits(self) -> int:
        return 2 * self.prime.bits

    @property
    def size(self) -> int:
        return self.prime.size**2


@dataclass(frozen=True)
class ScalarRule:
    """A private key k stands for the scalar factor * (2^top + k' mod 2^free).

    k' is k without its low `skipped` bits.
    """

    factor: int
    top: int
    free: int
    skipped: int = 0

    def __call__(self, key: int) -> int:
        return self.factor * (2**self.top + (key >> self.skipped) % 2**self.free)

    @property
    def bits(self) -> int:
        return self(-1).bit_length()


def clamp(field: Prime | BinaryField, factor: int) -> ScalarRule:
    """Clears the key's bits below `factor` and above the field's length, and sets the top one."""
    low = factor.bit_length() - 1
    return ScalarRule(factor, top=field.bits - 1 - low, free=field.bits - 1 - low, skipped=low)


@dataclass(frozen=True, kw_only=True)
class Row:
    name: str
    tls_id: int

    @property
    def symbol(self) -> str:
        return self.name.lower().replace("-", "_")


@dataclass(frozen=True, kw_only=True)
class Standard:
    """What RFC 8410, RFC 9180 and OpenSSL's own key types say of X25519 and X448."""

    oid: str
    kem_id: int
    bits: int
    security_bits: int


@dataclass(frozen=True, kw_only=True)
class Group(Row):
    """A Diffie-Hellman group. `trace` and `cofactor` are those of the curve that holds the base."""

    field: Prime | BinaryField | QuadraticField
    trace: int
    cofactor: int
    twist_cofactor: int
    arc: int = 0
    standard: Standard | None = None
    file_oid: str = ""  # of a curve from a file, which has no arc

    @property
    def symbol(self) -> str:
        """A file may choose any name, so one that is unlike ours could mean something in C."""
        symbol = super().symbol
        is_foreign = self.file_oid and not re.fullmatch(r"(m|kl)\d[\d_]*", symbol)
        return f"{symbol}_curve" if is_foreign else symbol

    @property
    def order(self) -> int:
        return (self.field.size + 1 - self.trace) // self.cofactor

    @property
    def oid(self) -> str:
        return self.standard.oid if self.standard else self.file_oid or f"{OID_PREFIX}.{self.arc}"

    @property
    def public_size(self) -> int:
        return byte_length(self.field.bits)

    @property
    def private_size(self) -> int:
        return self.public_size

    @property
    def bits(self) -> int:
        return self.standard.bits if self.standard else self.order.bit_length()

    @property
    def security_bits(self) -> int:
        return self.standard.security_bits if self.standard else self.bits // 2

    @property
    def kem_id(self) -> int:
        return self.standard.kem_id if self.standard else self.tls_id

    @property
    def kem_digest(self) -> str:
        return "SHA256" if self.field.bits <= 266 else "SHA512"


@dataclass(frozen=True, kw_only=True)
class LadderGroup(Group):
    """A group whose keys are one coordinate. Its scalars are clamped unless a rule is given."""

    field: Prime | BinaryField
    base: int
    rule: ScalarRule | None = None

    @property
    def scalar(self) -> ScalarRule:
        return self.rule or clamp(self.field, self.cofactor)

    @property
    def private_size(self) -> int:
        return byte_length(self.scalar.bits)


@dataclass(frozen=True, kw_only=True)
class KummerLine(LadderGroup):
    """Squared coordinates, with the neutral point [a2 : b2]."""

    field: Prime
    a2: int
    b2: int


@dataclass(frozen=True, kw_only=True)
class MontgomeryCurve(LadderGroup):
    """y^2 = x^3 + a x^2 + x, or its twist."""

    field: Prime
    a: int


@dataclass(frozen=True, kw_only=True)
class BinaryKummerLine(LadderGroup):
    """The Kummer line of Y^2 + XY = X^3 + b^4."""

    field: BinaryField
    b: int


@dataclass(frozen=True, kw_only=True)
class BinaryEdwardsCurve(LadderGroup):
    """d(x + x^2 + y + y^2) = (x + x^2)(y + y^2), in the coordinate w = x + y."""

    field: BinaryField
    d: int


@dataclass(frozen=True, kw_only=True)
class FourQCurve(Group):
    """-x^2 + y^2 = 1 + d x^2 y^2. An element is a pair (real, imaginary)."""

    field: QuadraticField
    d: tuple[int, int]
    base: tuple[tuple[int, int], tuple[int, int]]


@dataclass(frozen=True, kw_only=True)
class Signature(Row):
    group: Group
    digest: str
    arc: int
    private_size = 32
    hash_size = 64

    @property
    def oid(self) -> str:
        return f"{OID_PREFIX}.{self.arc}"

    @property
    def public_size(self) -> int:
        return self.group.public_size

    @property
    def signature_size(self) -> int:
        return self.group.public_size + self.group.private_size


@dataclass(frozen=True, kw_only=True)
class EdDSA(Row):
    """RFC 8032's scheme on a x^2 + y^2 = 1 + d x^2 y^2, which has `group`'s field and order.

    `d` is a fraction. `domain_label` opens the hashes of signatures that have a context.
    """

    group: MontgomeryCurve
    digest: str
    oid: str
    a: int
    d: tuple[int, int]
    base: tuple[int, int]
    domain_label: str

    @property
    def public_size(self) -> int:
        """y, and a bit for the sign of x."""
        return byte_length(self.group.field.bits + 1)

    @property
    def private_size(self) -> int:
        return self.public_size

    @property
    def signature_size(self) -> int:
        return 2 * self.public_size

    @property
    def hash_size(self) -> int:
        return 2 * self.public_size


@dataclass(frozen=True, kw_only=True)
class Hybrid(Row):
    """A TLS group that puts one of OpenSSL's KEMs in front of one of our groups."""

    kem: str
    group: Group
    security_bits: int
