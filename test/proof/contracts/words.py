"""The stages on whole words that suit any field, and those on scalars."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from model import EDDSA, GROUPS, Group
from model.ladders import Kummer, Ladder, Montgomery

from ..contract import Buffer, Exact, Input, MaskOutput, Masks, Output, where
from ..terms import COUNT
from . import routines
from .prime import CombTable, window_count

ON_WORDS = "(?:portable|mulx|a64)"
BY_SYMBOL = {group.row.symbol: group for group in GROUPS.values()}


def word_count(bits: int) -> int:
    return -(-bits // 64)


def number(name: str, words: int) -> Input:
    return Input(name, 8 * words)


def mask(name: str) -> Masks:
    """A word that is all ones or zero."""
    return Masks(name, 8, copies=8)


VERDICT = MaskOutput("r", 8, copies=8)


def users(scope: str) -> list[str]:
    """The groups whose stages' names may start with this: a field's name, or an algorithm's."""
    groups = [g for g in GROUPS.values() if scope in (g.row.field.name, g.row.symbol)]
    groups += [s.group for s in EDDSA.values() if s.row.symbol == scope]
    return [group.row.name for group in groups] or list(GROUPS)


def function(
    scope: str, result: Callable[..., Any], output: Output | int, *inputs: Buffer | int
) -> Exact:
    """void stage(r, a, b, ...). An integer stands for a number of that many words."""
    arguments = [number(x, n) if isinstance(n, int) else n for x, n in zip("abcdefg", inputs)]
    r = Output("r", 8 * output) if isinstance(output, int) else output
    return Exact(users(scope), [r, *arguments], result)


# ---- Bits and masks ----


@routines(rf"kummer_(\w+?)_low(\d+)_of(\d+)_{ON_WORDS}")
def low_bits(scope: str, bits: str, words: str) -> Exact:
    return function(scope, lambda a: a % 2 ** int(bits), word_count(int(bits)), int(words))


@routines(rf"kummer_(\w+?)_bit(\d+)_{ON_WORDS}")
def bit(scope: str, index: str) -> Exact:
    return function(scope, lambda a: a >> int(index) & 1, VERDICT, 1)


@routines(rf"kummer_(\w+?)_is_zero(\d+)_{ON_WORDS}")
def is_zero(scope: str, words: str) -> Exact:
    return function(scope, lambda a: a == 0, VERDICT, int(words))


@routines(rf"kummer_([^_]+)_(and|or|xor)_{ON_WORDS}")
def logic(scope: str, name: str) -> Exact:
    return function(scope, getattr(operator, f"__{name}__"), VERDICT, mask("a"), mask("b"))


@routines(rf"kummer_(\w+?)_select(\d+)_{ON_WORDS}")
def select(scope: str, words: str) -> Exact:
    return function(scope, where, int(words), mask("mask"), int(words), int(words))


def _scalar_bits(group: Group) -> int:
    """A comb takes whole windows."""
    if isinstance(group, Kummer | Montgomery):
        return window_count(group) * CombTable(group.bits).window_bits
    return group.clamp(-1).bit_length() if isinstance(group, Ladder) else 8 * group.private_size


def _scalar_words(scope: str) -> set[int]:
    """Those of a cofactor; and of a scalar, from its own bits up to one above its windows.

    EdDSA's two ladders also spread two scalars as one.
    """
    groups = [GROUPS[name] for name in users(scope)]
    counts = {word_count(_scalar_bits(g) + more) for g in groups for more in range(-3, 2)}
    pairs = {2 * word_count(s.p.bit_length()) for s in EDDSA.values() if s.group in groups}
    return {1, *counts, *pairs}


@routines(rf"kummer_(\w+?)_spread(?:(\d+)x(\d+))?_{ON_WORDS}")
def spread(scope: str, apart: str | None, lanes: str | None) -> Exact:
    """masks[bit][lane] for `count` words of each lane's number, and then eight that are clear."""
    words, width = int(apart or 0), int(lanes or 1)

    def masks(a: Any, count: int) -> list[Any]:
        columns = [
            [a >> 64 * (words * j + i) & 2**64 - 1 for j in range(width)] for i in range(count)
        ]
        return [word >> i & 1 for column in columns for i in range(64) for word in column] + [0] * 8

    size = COUNT * 8 + 8 * words * (width - 1)
    arguments = MaskOutput("masks", COUNT * 64 * width + 8), Input("a", size), COUNT
    counts = [n for n in _scalar_words(scope) if not words or 1 < n <= words]
    return Exact(users(scope), arguments, masks, counts=counts)


@routines(rf"kummer_(\w+?)_spread_windows([48])_{ON_WORDS}")
def spread_windows(scope: str, width: str) -> Exact:
    """masks[row][bit][lane] is bit 4 (lanes row + lane) + bit of a."""
    lanes = int(width)

    def masks(a: Any, count: int) -> list[Any]:
        starts = (row + bit for row in range(0, 64 * count, 4 * lanes) for bit in range(4))
        return [a >> start + 4 * lane & 1 for start in starts for lane in range(lanes)]

    arguments = MaskOutput("masks", COUNT * 64), Input("a", COUNT * 8), COUNT
    return Exact(users(scope), arguments, masks, counts=_scalar_words(scope) - {1})


# ---- Scalars ----


@routines(rf"kummer_(\w+)_clamp_{ON_WORDS}")
def clamp(symbol: str) -> Exact | None:
    if not isinstance(curve := BY_SYMBOL.get(symbol), Ladder):
        return None
    words = word_count(_scalar_bits(curve))
    return function(symbol, curve.clamp, words, word_count(8 * curve.private_size))


@routines(rf"kummer_(\w+)_scalar_(reduce|multiply_add|complement|is_reduced)(\d*)_{ON_WORDS}")
def scalar(symbol: str, job: str, words: str) -> Exact | None:
    if not (group := BY_SYMBOL.get(symbol)):
        return None
    order, n = group.order, word_count(group.order.bit_length())
    digest_size = next((2 * s.size for s in EDDSA.values() if s.group is group), 64)
    wide = max(2 * n, word_count(8 * digest_size))
    if job == "reduce":
        return function(symbol, lambda a: a % order, n, wide)
    if job == "multiply_add":
        return function(symbol, lambda a, b, c: a * b + c, wide, n, n, n)
    if job == "complement":
        return function(symbol, lambda a: (order - a) % 2 ** (64 * n), n, n)
    return function(symbol, lambda a: a < order, VERDICT, int(words))


@routines(rf"kummer_(ed\d+)_encode_{ON_WORDS}")
def encode(symbol: str) -> Exact | None:
    """y, with the low bit of x at the top of the last byte."""
    if not (scheme := next((s for s in EDDSA.values() if s.row.symbol == symbol), None)):
        return None
    top, n = 8 * scheme.size - 1, word_count(scheme.p.bit_length())
    return function(symbol, lambda y, x: y | x % 2 << top, word_count(top + 1), n, n)
