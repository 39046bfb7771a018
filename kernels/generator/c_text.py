"""Numbers as C initialisers."""

from __future__ import annotations

from collections.abc import Callable, Mapping


def split(value: int, width: int, count: int) -> list[int]:
    """`count` digits of `width` bits, least significant first."""
    assert 0 <= value < 2 ** (width * count)
    return [value >> (width * i) & (2**width - 1) for i in range(count)]


def word_count(bits: int) -> int:
    return (bits + 63) // 64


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
