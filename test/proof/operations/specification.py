"""What the model's public(), shared() and sign() give, restated for bytes that are unknown.

Each method of `Success` claims something of all the inputs for which a call returned KUMMER_OK.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from model import EDDSA, GROUPS, SCHEMES, Group, Scheme
from model.eddsa import EdDSA
from model.fields import P127
from model.fourq import FourQ
from model.ladders import BinaryEdwards, Standard
from model.signatures import SchnorrQ

from ..contract import where
from ..fields import Field, Polynomial, prime_field
from ..refusal import Refusal
from . import elements, fourq, integers, isogeny, logic, multiples
from .groups import Binary, curve_of, field_of
from .integers import Number, complex_residue, residue, truth
from .logic import Bit

ALGORITHMS: dict[str, Any] = {**GROUPS, **SCHEMES, **EDDSA}
MESSAGE = "the message"
Part = tuple[Number, int] | str  # to hash: a number and its bytes, MESSAGE, or a public byte
Fraction = tuple[Any, Any]


def group_of(name: str) -> Group:
    return GROUPS.get(name) or ALGORITHMS[name].group


class Domain(NamedTuple):
    """Of RFC 8032's variants. The context's bytes are unknown."""

    context: Sequence[str] = ()
    is_prehashed: bool = False

    def prefix(self, scheme: EdDSA) -> list[Part]:
        whole = scheme.domain(bytes(len(self.context)), self.is_prehashed)
        known = whole[: len(whole) - len(self.context)]
        return [(int.from_bytes(known, "little"), len(known)), *self.context]


class Success:
    """`path` holds of those inputs. `digest` is the hash, of parts that the call has hashed."""

    def __init__(self, path: Bit, digest: Callable[[Sequence[Part]], Number]) -> None:
        self.path, self.digest = path, digest

    def require(self, bit: Bit, otherwise: str) -> None:
        if not logic.implies(self.path, bit):
            raise Refusal(f"it may succeed although {otherwise}")

    def is_quotient(self, a: Number, field: Field, fraction: Fraction) -> bool:
        """Whether `a` is the canonical form of numerator / denominator."""
        numerator, denominator = (Polynomial.of(field, each) for each in fraction)
        self.require(logic.negate(elements.is_zero(denominator)), "it divides by zero")
        if field.i is None:
            is_canonical, value = integers.origin(a).canonical_in is field, residue(a, field)
        else:
            is_canonical, value = bool(integers.canonical_pair(a)), complex_residue(a, field)
        return is_canonical and elements.vanishes(value * denominator - numerator, self.path)

    def canonical(self, within: Number, field: Field, fraction: Fraction) -> Number:
        """That form, from among the numbers of which `within` has bits."""
        found = integers.canonical_sources(within)
        for candidate in (
            [x | y << 128 for x, y in permutations(found, 2)] if field.i is not None else found
        ):
            if self.is_quotient(candidate, field, fraction):
                return candidate
        raise Refusal("its output is not the specification's")

    def equal(self, found: Number, wanted: Number) -> None:
        if any(logic.both(self.path, bit) for bit in integers.bits_of(found ^ wanted)):
            raise Refusal("its output is not the specification's")

    def _base_multiple(self, group: Group, scalar: Number) -> multiples.Unknown:
        """The model's scalar is even, or the base has order l. So only its residue matters."""
        return multiples.base_multiple(
            curve_of(group), lambda _: residue(scalar, prime_field(group.order))
        )

    # ---- Groups ----

    def public_key(self, group: Any, output: Number, private: Number) -> None:
        if isinstance(group, FourQ):
            y = self._fourq_point(output, private)
            self.require(truth((y == 1) & (output == 1) ^ 1), "the result is neutral")
        else:
            self._coordinate_of_base_multiple(group, output, group.clamp(private))
            self._require_not_neutral(group, output)

    def shared_secret(self, group: Any, output: Number, private: Number, peer: Number) -> None:
        if isinstance(group, FourQ):
            self._fourq_secret(output, private, peer)
            return
        if not isinstance(group, Standard):
            self.require(truth(peer < group.field_size), "the peer's key is not canonical")
        field, curve = field_of(group), curve_of(group)
        key = residue(peer if field.is_binary else peer % 2**group.bits, field)
        for start, x, z in multiples.ladders_on(group, integers.bits_of(group.clamp(private))[:-1]):
            if self._is_abscissa(group, start, key):
                fraction = curve.key(x, z) if isinstance(curve, Binary) else (x, z)
                self.equal(output, self.canonical(output, field, fraction))
                self._require_not_neutral(group, output)
                return
        raise Refusal("it does not multiply the peer's key by the specification's scalar")

    def _is_abscissa(self, group: Group, x: Polynomial, key: Polynomial) -> bool:
        """BEd251's neutral key has none. x = b stands in: it has order 4, and gives the same."""
        if not isinstance(curve := curve_of(group), Binary):
            return elements.vanishes(x - key, self.path)
        numerator, denominator = curve.key(x, x**0)
        is_neutral = elements.is_zero(key) if isinstance(group, BinaryEdwards) else logic.FALSE
        cases = (is_neutral, denominator), (logic.negate(is_neutral), key * denominator - numerator)
        return all(elements.vanishes(each, logic.both(self.path, when)) for when, each in cases)

    def _coordinate_of_base_multiple(self, group: Group, output: Number, scalar: Number) -> None:
        curve: Any = curve_of(group)
        _, x, y = self._base_multiple(group, scalar)
        fraction = (
            curve.key(x**0 * curve.parameter, x)
            if isinstance(curve, Binary)
            else curve.form.to_line(_Named(y))
        )
        self.equal(output, self.canonical(output, curve.field, fraction))

    def _require_not_neutral(self, group: Any, output: Number) -> None:
        x, z = group.neutral
        is_neutral = elements.is_zero(residue(output, field_of(group)) * z - x)
        self.require(logic.negate(is_neutral), "the result is neutral")

    def _fourq_point(self, output: Number, scalar: Number) -> Number:
        """FourQ.encode() of that multiple of the base. Gives its y."""
        point = self._base_multiple(fourq.CURVE, scalar)
        x = self.canonical(output >> 255, fourq.FIELD, (point.x, 1))
        y = self.canonical(output % 2**255, fourq.FIELD, (point.y, 1))
        self.equal(output, y | where(x % 2**128 == 0, x >> 128, x % 2**128) >> 126 << 255)
        return y

    def _fourq_secret(self, output: Number, private: Number, peer: Number) -> None:
        """Either sign of the peer's x gives the same y. Where y is 1 or -1, x has no sign."""
        real, imaginary = peer % 2**128, (peer >> 128) % 2**127
        has_sign = (peer == 2**255 + 1) | (peer == 2**255 + P127 - 1)
        is_canonical = (real < P127) & (imaginary < P127) & (has_sign ^ 1)
        self.require(truth(is_canonical), "the peer's key is not canonical")
        total, y = fourq.cofactor_multiple(private), real % 2**127 | imaginary << 128
        if not total.peer or not elements.vanishes(
            total.peer.y - complex_residue(y, fourq.FIELD), self.path
        ):
            raise Refusal("it does not multiply the peer's key")
        self.require(total.peer.is_on_curve, "the peer's key is not on the curve")
        self.equal(output, self.canonical(output, fourq.FIELD, (multiples.affine(total).y, 1)))
        self.require(truth(output != 1), "the result is neutral")

    # ---- Signatures ----

    def verifying_key(self, scheme: Any, output: Number, private: Number) -> None:
        group = scheme.group
        first = self.digest([(private, sizes(scheme).private)]) % 256**group.private_size
        if isinstance(scheme, EdDSA):
            self._edwards_point(scheme, output, group.clamp(first))
        else:
            self.public_key(group, output, first)

    def signature(
        self, scheme: Any, output: Number, private: Number, key: Number, domain: Domain
    ) -> None:
        """`key` is the public key, which verifying_key() has checked."""
        group, size, field = scheme.group, sizes(scheme), prime_field(scheme.group.order)
        prefix = domain.prefix(scheme) if isinstance(scheme, EdDSA) else []
        expanded, half = self.digest([(private, size.private)]), size.signature - size.public
        r = self.digest([*prefix, (expanded >> 8 * half, size.digest - half), MESSAGE])
        commitment, s = output % 256**size.public, output >> 8 * size.public
        h = self.digest([*prefix, (commitment, size.public), (key, size.public), MESSAGE])
        d, short = expanded % 256**group.private_size, 256**group.private_size
        if isinstance(scheme, EdDSA):
            self._edwards_point(scheme, commitment, r)
            response = residue(r + h * group.clamp(d), field)
        elif isinstance(scheme, SchnorrQ):
            self._fourq_point(commitment, r % short)
            response = residue(r % short - h % short * d, field)
        else:
            self._coordinate_of_base_multiple(group, commitment, r)
            self._require_not_neutral(group, commitment)
            response = residue(r - group.clamp(h % short) * group.clamp(d), field)
            is_either = elements.vanishes(residue(s, field) ** 2 - response**2, self.path)
            if not is_either or integers.origin(s).high > group.order or truth(s % 2):
                raise Refusal("its s is not the even one of r - h d and h d - r")
            return
        self.equal(s, self.canonical(s, field, (response, 1)))

    def _edwards_point(self, scheme: EdDSA, output: Number, scalar: Number) -> None:
        """EdDSA.encode() of that multiple of the base."""
        curve, field = curve_of(scheme.group), prime_field(scheme.p)

        def times(generator: int) -> Polynomial:
            factor = isogeny.factor(scheme, tuple(map(int, curve.points[generator])))
            return residue(scalar, prime_field(scheme.group.order)) * factor

        point = multiples.base_multiple(curve, times)
        fractions = isogeny.image(scheme, point.x, point.y)
        for _, denominator in fractions:
            is_zero = elements.is_zero(Polynomial.of(field, denominator))
            self.path = logic.both(self.path, logic.negate(is_zero))
        x, y = (self.canonical(output, field, fraction) for fraction in fractions)
        self.equal(output, y | x % 2 << 8 * scheme.size - 1)


class _Named(Polynomial):
    """It names each sum, as stages do. So a formula's result keeps its factors."""

    def __init__(self, element: Polynomial) -> None:
        super().__init__(element.field, elements.named(element).terms)

    def __add__(self, other: Any) -> Polynomial:
        return _Named(super().__add__(other))

    def __mul__(self, other: Any) -> Polynomial:
        return _Named(super().__mul__(other))

    __radd__, __rmul__ = __add__, __mul__


class Sizes(NamedTuple):
    private: int
    public: int
    signature: int
    digest: int


def sizes(scheme: Scheme) -> Sizes:
    if isinstance(scheme, EdDSA):
        return Sizes(scheme.size, scheme.size, 2 * scheme.size, 2 * scheme.size)
    group = scheme.group
    return Sizes(32, group.public_size, group.public_size + group.private_size, 64)
