"""Numbers as C initialisers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping


def split(value: int, width: int, count: int) -> list[int]:
    """`count` digits of `width` bits, least significant first."""
    assert 0 <= value < 2 ** (width * count)
    return [value >> (width * i) & (2**width - 1) for i in range(count)]


def signed_split(value: int, width: int, count: int) -> list[int]:
    """The same, with digits of either sign and at most half the size."""
    half = 2 ** (width - 1)
    offset = sum(half << width * i for i in range(count))
    return [digit - half for digit in split(value + offset, width, count)]


def word_count(bits: int) -> int:
    return (bits + 63) // 64


def array(values: Iterable[int]) -> str:
    return "{" + ", ".join(f"{value:#x}" for value in values) + "}"


def initializer(value: object, spell: Callable[[object], str] = str) -> str:
    """A mapping is a struct, a list an array, and a string is C as it stands."""
    if isinstance(value, int):
        return f"{value:d}" if value < 2**16 else f"{value:#x}"
    if isinstance(value, Mapping):
        members = (f"    .{name} = {initializer(x, spell)},\n" for name, x in value.items())
        return "{\n" + "".join(members) + "}"
    if isinstance(value, list | tuple):
        return "{" + ", ".join(initializer(part, spell) for part in value) + "}"
    return value if isinstance(value, str) else spell(value)


def residue(value: int) -> str:
    return "{" + array(split(value, 64, word_count(value.bit_length() or 1))) + "}"


def modulus(value: int) -> str:
    """A `modulus` of modular.h."""
    bits = value.bit_length()
    assert bits % 60 <= 53, "division needs seven spare bits in the top limb"
    r = 2 ** (64 * word_count(bits))
    return (
        f"{{.words = {word_count(bits)}, .bits = {bits}, .value = {residue(value)},\n"
        f" .excess = {residue(2**bits - value)},\n"
        f" .one = {residue(r % value)}, .r_squared = {residue(r * r % value)},\n"
        f" .negated_inverse = {-pow(value, -1, 2**64) % 2**64:#x},\n"
        f" .limbs = {array(signed_split(value, 60, bits // 60 + 1))}}}"
    )
